"""Read connectors: they copy a source, and find out which of its partitions have changed."""

from collections.abc import Callable
from typing import Any

from database import Database, identifier, literal
from ledger import PARTITION, WHOLE, Ledger, Recipe
from other_dates import require_no_orphan, require_whole_partitions
from result import Outcome, Result
from run import Dates, Run
from sqlscan import nestable


def with_schema(db: Database, schema: list[list[str]], relation: str) -> str:
    """Returns a query for the columns that a schema lists, or else for all but our own."""
    # Unqualified, a quoted name that SQLite does not know would be taken for text.
    columns = [f"{db.cast('t.' + name, type_name)} AS {name}" if type_name else f"t.{name}" for name, type_name in schema]
    if not schema and PARTITION in (names := db.names(relation)):
        columns = [f"t.{identifier(name)}" for name in names if name != PARTITION]
    return f"SELECT {', '.join(columns) or '*'} FROM {relation} AS t"


def read_rows(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    """Reads a table or a query. Nothing but its rows tells whether it has changed."""

    def query_for(dates: Dates) -> str:
        relation = spec.get("source") or f"(\n{nestable(Run(run.id, dates.__getitem__).text(spec['query']))}\n)"
        return with_schema(db, spec["schema"], relation)

    dates = run.dates_in(spec.get("query", ""))
    return read_at_once(db, run, ledger, spec, "", lambda: query_for(dates), query_for)


def read_at_once(
    db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], stamp: str, query: Callable[[], str], query_for: Callable[[Dates], str] | None = None
) -> Outcome:
    """Reads the whole source by one query. If it has one for other dates, query_for gives that."""
    column = spec.get("partition_by_column")
    result = Result(db, run, ledger, spec, partitioned=bool(column))
    if not column:
        return result.refresh({WHOLE: Recipe(spec["fingerprint"], stamp, dict(run.dates))}, lambda _: query())

    name = column.strip('"')
    prefix, null_key = f"{name}=", f"{name} is null"
    key = f"COALESCE({literal(prefix)} || {db.text('t.' + column)}, {literal(null_key)})"

    def keyed(rows: str) -> str:
        return f"SELECT t.*, CAST({key} AS TEXT) AS {PARTITION} FROM (\n{rows}\n) AS t"

    def check(keys: list[str]) -> None:
        require_whole_partitions(result, keys, (lambda dates: keyed(query_for(dates))) if query_for else None)

    result.choose_by(run.dates, lambda key: key.startswith(prefix) or key == null_key)
    require_no_orphan(result, spec)
    return result.refresh_all(Recipe(spec["fingerprint"], stamp, {}), lambda: keyed(query()), check)
