"""The inputs of a component: their partitions, unions, metadata and filters."""

import functools
import re
from typing import Any, NamedTuple

from casts import type_kind
from database import Database, digest, identifier, literal
from ledger import PARTITION, WHOLE, Ledger, Record, as_json, key_list
from run import Dates, Run
from stage import column_of, require_same_names

Filter = dict[str, Any]

NUMBER = r"\(?-?\d+(\.\d+)?([eE][-+]?\d+)?\)?"
QUOTED_NUMBER = r"'-?\d+(\.\d+)?'"
QUOTED_DATE = r"'\d{4}-\d\d-\d\d([ T][\d:.+Z-]+)?'"
COMPACT_DATE = r"'(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(?:([-+]\d\d)(\d\d))?)?'"  # as ds_nodash and ts_nodash print it
QUOTED_BOOLEAN = r"(?i)'(true|false)'"


def dated_values(spec: Filter) -> list[list[str]]:
    """A filter's value is an SQL literal, or the pieces of text with a date in it."""
    return [value for value in spec.get("values", []) if isinstance(value, list)]


def is_upper_bound(spec: Filter) -> bool:
    return spec["operator"] in ("<", "<=")


def with_dashes(compact_date: str) -> str:
    parts = re.split(COMPACT_DATE, compact_date)[1:-1]
    separators = ["", "-", "-", "T", ":", ":", "", ":"]
    return literal("".join(separator + part for separator, part in zip(separators, parts) if part))


class Source:
    """The table of a component upstream."""

    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> None:
        self.label: str = spec["label"]
        self.table: str = spec["table"]
        self.metadata: dict[str, str] = spec.get("metadata", {})
        if not db.exists(self.table):
            raise LookupError(f"the input {self.label} has no table {self.table} yet. Run its task first")
        columns = db.columns(self.table)
        self.columns = [column for column in columns if column[0] != PARTITION]
        self.names = [name for name, _ in self.columns]
        self.partitioned = columns != self.columns
        if self.partitioned != spec.get("partitioned", False):
            raise ValueError(f"{self.table} was made for other partitions than {self.label} has now. Compile both dataflows, and run its task first")
        if spec.get("by_spark"):
            ledger.write(self.table, {})  # of the time before it was a Spark job
        self.records = ledger.describe(self.table, self.partitioned)

        self.dates: Dates = {} if self.partitioned else self.records[WHOLE].recipe.dates
        if spec.get("by_feed"):  # its ds is that of another dataflow's run, and must not be taken for ours
            self.dates = {f"{code} in {self.table}": value for code, value in self.dates.items()}
        elif self.dates and self.records[WHOLE].run_id != run.id:
            raise RuntimeError(
                f"{self.label} holds the rows of another run, {self.records[WHOLE].run_id}."
                " Clear this task with its upstream tasks, and backfill with --max-active-runs 1"
            )
        if taken := [name for name in self.metadata if column_of(name, self.names)]:
            raise ValueError(f"{self.label} has a column {', '.join(taken)} already, so that cannot be added as metadata")

    def where(self, keys: list[str]) -> str:
        if not keys:
            return " WHERE 1 = 0"
        return "" if len(keys) == len(self.records) else f" WHERE t.{PARTITION} IN {key_list(keys)}"


def require_same_kinds(sources: list[Source]) -> None:
    """Some databases would unite numbers with text or booleans, by converting one to the other."""
    first: dict[str, tuple[str, str]] = {}  # a type and its source, by column
    for source in sources:
        for name, type_name in source.columns:
            if not type_kind(type_name):
                continue
            first_type, label = first.setdefault(name.lower(), (type_name, source.label))
            if type_kind(first_type) != type_kind(type_name):
                raise ValueError(f"the column {name} is {first_type} in {label}, and {type_name} in {source.label}. Give it one type, with a schema or a CAST")


def rounded_by_union(db: Database, sources: list[Source]) -> set[str]:
    """Returns the names, in lower case, of the columns that would lose digits."""
    types: dict[str, set[str]] = {}
    for source in sources:
        for name, type_name in source.columns:
            types.setdefault(name.lower(), set()).add(type_name)
    return {name for name in types if db.union_rounds(types[name])}


class Piece(NamedTuple):
    """One partition of a source, or all of a source that has none."""

    source: Source
    key: str
    record: Record
    rows: int  # that pass the filters

    def describe(self) -> list[Any]:
        return [self.key, self.record.version, self.rows]


class Input:
    """The members of a union side by side, less what the filters leave out."""

    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> None:
        self.db, self.run = db, run
        self.alias: str = spec.get("alias", "")
        self.view: str = spec.get("view", "")
        self.sources = [Source(db, run, ledger, source) for source in spec["sources"]]
        first = self.sources[0]
        for other in self.sources[1:]:
            require_same_names(first.label, first.names, other.label, other.names)
        require_same_kinds(self.sources)
        self.widened = rounded_by_union(db, self.sources)
        self.name = self.view or first.table
        self.shape = digest(as_json([source.columns for source in self.sources]))
        filters = spec.get("filters", [])
        self.filters: list[Filter] = filters
        self.filter_dates = run.dates_in(*(value for each in filters for value in dated_values(each)))

        self.all_pieces = {
            self.key_of(source, key): Piece(source, key, record, record.rows) for source in self.sources for key, record in source.records.items()
        }
        self.condition = self.conjunction(filters)
        self.pieces = self.choose(self.condition) if filters and db.keeps_records else self.all_pieces

    def key_of(self, source: Source, key: str) -> str:
        """Returns the key that a piece has in a result."""
        if not source.partitioned:
            return source.label
        return key if len(self.sources) == 1 else f"{source.label}/{key}"

    def conjunction(self, filters: list[Filter]) -> str:
        return " AND ".join(self.comparison(each) for each in filters)

    def comparison(self, spec: Filter) -> str:
        left, operator = "t." + spec["column"], spec["operator"]
        if "other_column" in spec:
            return f"{left} {operator} t.{spec['other_column']}"
        values = [value if isinstance(value, str) else literal(self.run.text(value)) for value in spec["values"]]

        def all_match(form: str) -> bool:
            return all(re.fullmatch(form, value) for value in values)

        if dated_values(spec) and all_match(COMPACT_DATE) and self.holds_dates(left):
            values = [with_dashes(value) for value in values]
        # Left to itself, a database converts the value to the column's type: '1.4' to 1, a time to its day, and 8 to '8'.
        if all_match(QUOTED_DATE) and (dated_values(spec) or self.type_of(left).lower() == "date"):
            left, values = self.db.instant(left), [self.db.instant(value) for value in values]
        elif any(re.fullmatch(QUOTED_NUMBER, value) for value in values) and type_kind(self.type_of(left)) == "number":
            values = [value.strip("'") if re.fullmatch(QUOTED_NUMBER, value) else value for value in values]
        elif all_match(QUOTED_BOOLEAN) and type_kind(self.type_of(left)) == "number":  # as SQLite stores a boolean
            values = [value.strip("'") for value in values]
        elif operator in ("<", "<=", ">", ">=") and all_match(NUMBER) and type_kind(self.type_of(left)) == "text":
            left = self.db.cast(left, "decimal")
        return f"{left} {operator} ({', '.join(values)})"

    def type_of(self, column: str) -> str:
        return self.db.type_of(f"SELECT {column} FROM (\n{self.select(list(self.all_pieces.values()), '')}\n) AS t")

    def holds_dates(self, column: str) -> bool:
        """SQLite has no type for them, so a value tells."""
        if not self.db.keeps_records:
            return False
        rows = self.select(list(self.all_pieces.values()), "")
        found = self.db.rows(f"SELECT {self.db.text(column)} FROM (\n{rows}\n) AS t WHERE {column} IS NOT NULL LIMIT 1")
        return any(re.fullmatch(QUOTED_DATE, literal(value)) for (value,) in found)

    def awaits_backfill(self, key: str, is_edited: bool) -> bool:
        """Tells whether a result's key, from before the union changed its members, stands for a partition that this run leaves out."""
        label, _, rest = key.partition("/")
        is_former = is_edited if len(self.sources) == 1 else all(source.label != label for source in self.sources)
        return is_former and not self.keys_left_out.isdisjoint({key, rest})

    @functools.cached_property
    def keys_left_out(self) -> set[str]:
        """The keys, as the sources have them, of which the filters choose no piece."""
        return {piece.key for piece in self.all_pieces.values() if piece.source.partitioned} - {piece.key for piece in self.pieces.values()}

    def choose(self, condition: str) -> dict[str, Piece]:
        """Returns the pieces that have a row which meets the condition."""
        keyed = self.select(list(self.all_pieces.values()), condition, keyed=True)
        found = self.db.rows(f"SELECT {PARTITION}, COUNT(*) FROM (\n{keyed}\n) AS t GROUP BY {PARTITION}")
        return {key: self.all_pieces[key]._replace(rows=rows) for key, rows in found}

    def cut_by_date(self) -> list[str]:
        """Returns the keys of the pieces with rows that only a run for an earlier or a later date would see.

        "Up to the run's date" cuts nothing off for good, as each later run sees those rows too.
        """
        return self.cut_by([each for each in self.filters if dated_values(each) and not is_upper_bound(each)])

    def stands_at_date(self) -> bool:
        """Tells whether the filters take all rows up to the run's date, and that ends within a piece."""
        dated = [each for each in self.filters if dated_values(each)]
        return all(map(is_upper_bound, dated)) and bool(self.cut_by(dated))

    def cut_by(self, filters: list[Filter]) -> list[str]:
        """Returns the keys of the pieces that would have more rows without those filters."""
        if not filters or all(piece.rows == piece.record.rows for piece in self.pieces.values()):
            return []
        uncut = self.choose(self.conjunction([each for each in self.filters if each not in filters]))
        return sorted(key for key, piece in self.pieces.items() if piece.rows < uncut[key].rows)

    def select(self, pieces: list[Piece], condition: str, keyed: bool = False) -> str:
        """Every source takes part, if only without rows, so that each piece has the types of the whole union."""
        arms = []
        for source in self.sources:
            own_key = f"t.{PARTITION}" if source.partitioned else "''"
            columns = [f"{self.value(source, name)} AS {identifier(name)}" for name in self.sources[0].names]
            late = {"run_id": literal(self.run.id), "processed_at": "CURRENT_TIMESTAMP", "partition": own_key}
            columns += [f"{late.get(name) or literal(value)} AS {identifier(name)}" for name, value in source.metadata.items()]
            if keyed:
                columns.append(f"{literal(self.key_of(source, ''))} || {own_key} AS {PARTITION}")
            keys = [piece.key for piece in pieces if piece.source is source]
            arms.append(f"SELECT {', '.join(columns)} FROM {source.table} AS t{source.where(keys)}")
        union = "\nUNION ALL\n".join(arms)
        return f"SELECT * FROM (\n{union}\n) AS t\nWHERE {condition}" if condition else union

    def value(self, source: Source, name: str) -> str:
        """Returns a column of one member, in a type that rounds none of the others."""
        value = "t." + identifier(column_of(name, source.names) or name)
        return self.db.cast(value, "double") if name.lower() in self.widened else value

    def show(self, pieces: list[Piece]) -> None:
        """Makes these the rows that the code finds under the input's name."""
        if self.view:
            self.db.scratch_view(self.view, self.select(pieces, self.condition))

    def describe(self) -> list[str]:
        """Returns what changes whenever any row of the input does."""
        return [self.shape, digest(as_json(sorted(piece.describe() for piece in self.pieces.values())))]

    def dates(self) -> Dates:
        """Returns the dates that the input as a whole is for."""
        return {code: value for source in self.sources for code, value in source.dates.items()} | self.filter_dates
