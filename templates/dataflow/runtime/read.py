"""Read connectors: they copy a source, and find out which of its partitions have changed."""

from collections.abc import Callable
from typing import Any

from database import Database, identifier, literal
from ledger import PARTITION, WHOLE, Ledger, Recipe
from result import Outcome, Result
from run import Run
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
    relation = spec.get("source") or f"(\n{nestable(run.text(spec['query']))}\n)"
    return read_at_once(db, run, ledger, spec, "", lambda: with_schema(db, spec["schema"], relation))


def read_at_once(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], stamp: str, query: Callable[[], str]) -> Outcome:
    column = spec.get("partition_by_column")
    result = Result(db, run, ledger, spec, partitioned=bool(column))
    if not column:
        return result.refresh({WHOLE: Recipe(spec["fingerprint"], stamp, dict(run.dates))}, lambda _: query())

    name = column.strip('"')
    prefix, null_key = f"{name}=", f"{name} is null"
    key = f"COALESCE({literal(prefix)} || CAST(t.{column} AS TEXT), {literal(null_key)})"
    result.choose_by(run.dates, lambda key: key.startswith(prefix) or key == null_key)
    return result.refresh_all(
        Recipe(spec["fingerprint"], stamp, {}), lambda: f"SELECT t.*, CAST({key} AS TEXT) AS {PARTITION} FROM (\n{query()}\n) AS t"
    )
