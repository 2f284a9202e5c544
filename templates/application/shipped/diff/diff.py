"""Compares two tables key by key. The database does the work, in one pass over each."""

from decimal import Decimal
from typing import Any

from dagmorph import (
    application_subcomponent_name,
    application_subcomponent_ref,
    transform,
)


@transform(
    name=application_subcomponent_name("diff"),
    inputs=[application_subcomponent_ref("a"), application_subcomponent_ref("b")],
)
def diff(a: Any, b: Any, context: Any) -> str:
    parameters, name, text = context.parameters, context.identifier, context.literal
    left, right = alias(parameters["a"], "a"), alias(parameters["b"], "b")
    if left.lower() == right.lower():
        raise ValueError(f"both tables have the alias {left}")
    excluded = {column.lower() for column in listed(parameters.get("exclude_columns"))}
    columns = [column for column in a.columns if column.lower() not in excluded]
    unmatched = {column.lower() for column in a.columns} ^ {column.lower() for column in b.columns}
    if unmatched - excluded:
        raise ValueError(f"only one of the tables has the columns {sorted(unmatched - excluded)}")

    in_b = {column.lower(): column for column in b.columns}
    samples = {column: first(a.sample(column), b.sample(in_b[column.lower()])) for column in columns}
    keys = choose_keys(samples, listed(parameters.get("keys")))
    values = [column for column in columns if column not in keys]

    # Grouping both tables together is a full outer join that matches NULL keys too.
    sides = [
        f"SELECT {side} AS side, "
        + ", ".join(f"{operand(name(spell(c)), samples[c])} AS c{i}" for i, c in enumerate(keys + values))
        + f" FROM {table}"
        for side, table, spell in ((0, a, str), (1, b, lambda c: in_b[c.lower()]))
    ]
    grouped = [f"c{i}" for i in range(len(keys))]
    totals = [f"SUM(CASE WHEN side = {side} THEN 1 ELSE 0 END) AS rows{side}" for side in (0, 1)]
    shown, scores, changed = [], [], []
    threshold = text(float(parameters.get("value_threshold") or 0))
    for i, column in enumerate(values, len(keys)):
        x, y, numeric = f"v0_{i}", f"v1_{i}", is_number(samples[column])
        totals += [f"{'SUM' if numeric else 'MAX'}(CASE WHEN side = {side} THEN c{i} END) AS v{side}_{i}" for side in (0, 1)]
        shown += [f"{x} AS {name(f'{column}_{left}')}", f"{y} AS {name(f'{column}_{right}')}"]
        differs, score = f"{x} <> {y}", "1"
        if numeric:
            differs += f" AND ABS({x} - {y}) >= {threshold}"
            score = f"2.0 * ABS({x} - {y}) / (ABS({x}) + ABS({y}))"
            shown.append(f"COALESCE({x}, 0) - COALESCE({y}, 0) AS {name(f'{column}_diff')}")
        one_null = f"({x} IS NULL) <> ({y} IS NULL)"
        scores.append(f"CASE WHEN {one_null} THEN 1 WHEN {differs} THEN {score} ELSE 0 END")
        changed.append(f"CASE WHEN {one_null} OR {differs} THEN {text(',' + column)} ELSE '' END")

    selected = [
        *(f"c{i} AS {name(key)}" for i, key in enumerate(keys)),
        f"CASE WHEN rows0 <> rows1 THEN 1 ELSE {' + '.join(scores) or 0} END AS diff_score",
        f"CASE WHEN rows0 = 0 THEN {text(left)} WHEN rows1 = 0 THEN {text(right)} END AS missing_from",
        f"SUBSTR({' || '.join(changed) or text('')}, 2) AS diff_columns",
        *shown,
    ]
    return (
        f"SELECT {', '.join(selected)} FROM (SELECT {', '.join(grouped + totals)}"
        f" FROM ({' UNION ALL '.join(sides)}) AS sides GROUP BY {', '.join(grouped)}) AS pairs"
    )


def alias(table: object, default: str) -> str:
    return str(table.get("alias", default)) if isinstance(table, dict) else default


def listed(value: Any) -> list[str]:
    return [str(item) for item in ([value] if isinstance(value, str) else value or [])]


def first(value: object, otherwise: object) -> object:
    return otherwise if value is None else value


def is_number(value: object) -> bool:
    return isinstance(value, (int, float, Decimal)) and not isinstance(value, bool)


def operand(column: str, sample: object) -> str:
    """Returns a column as something that has a MAX, which a boolean need not."""
    return f"CASE WHEN {column} THEN 1 WHEN NOT {column} THEN 0 END" if isinstance(sample, bool) else column


def choose_keys(samples: dict[str, object], wanted: list[str]) -> list[str]:
    """Returns the wanted columns, or else all that hold text, dates or times."""
    spelling = {column.lower(): column for column in samples}
    if unknown := [key for key in wanted if key.lower() not in spelling]:
        raise ValueError(f"the keys {unknown} are not among the compared columns")
    keys = [spelling[key.lower()] for key in wanted]
    keys = keys or [column for column, value in samples.items() if not is_number(value) and not isinstance(value, bool)]
    if not keys:
        raise ValueError("no column holds text, dates or times; name the columns to join on as keys")
    return keys
