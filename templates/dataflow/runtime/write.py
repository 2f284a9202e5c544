"""Write connectors: they deliver the partitions that have changed since they last did."""

from typing import Any

from database import Database, digest, identifier
from inputs import Source
from ledger import PARTITION, WHOLE, Ledger, Recipe, Record, as_json, key_list
from read import with_schema
from result import Outcome, Result
from run import Run
from target_types import (
    is_as_created,
    note_creation,
    require_no_rounding,
    require_same_order,
    widen_columns,
)


class Delivery:
    """The partitions of a connector's input, or all of it as one."""

    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], by_partition: bool) -> None:
        self.db = db
        self.schema: list[list[str]] = spec.get("schema", [])
        self.source = Source(db, run, ledger, spec["input"])
        self.partitioned = by_partition and self.source.partitioned
        versions = {key: record.version for key, record in self.source.records.items()}
        if not self.partitioned:
            versions = {WHOLE: digest(as_json(versions))}
        shape = digest(as_json(self.source.columns))
        self.recipes = {key: Recipe(spec["fingerprint"], as_json([version, shape]), {}) for key, version in versions.items()}

    def query(self, keys: list[str], keyed: bool = False) -> str:
        """Returns a query for the rows of some partitions, and with keyed for each row's key too."""
        schema = self.schema or ([[identifier(name), ""] for name in self.source.names] if keyed else [])
        rows = with_schema(self.db, [*schema, [PARTITION, ""]] if keyed else schema, self.source.table)
        return rows + (self.source.where(keys) if self.partitioned or not keys else "")


class Target(Result):
    """A table of the user's. With a schema it keeps its own columns and types, unless a task chose them."""

    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], partitioned: bool) -> None:
        exists = db.exists(spec["table"])
        self.listed = [name for name, _ in spec["schema"]]
        self.keeps_columns = bool(self.listed) and exists and not is_as_created(db, ledger, spec["table"])
        if partitioned and exists:
            self.take_over(db, spec["table"], was_replaced=WHOLE in ledger.read(spec["table"]))
        super().__init__(db, run, ledger, spec, partitioned)

    @staticmethod
    def take_over(db: Database, table: str, was_replaced: bool) -> None:
        """Gives the table its column of keys. Rows without a key are not ours, and stay."""
        if PARTITION not in db.names(table):
            if not was_replaced and db.count(table) > 0:
                raise ValueError(
                    f"{table} has rows of no known partition, which replace_partitions might double."
                    f" Empty it, or add a text column {PARTITION} to keep them beside the new rows"
                )
            db.execute(f"ALTER TABLE {table} ADD COLUMN {PARTITION} TEXT")
        if was_replaced:
            db.execute(f"DELETE FROM {table}")

    def inherit(self) -> bool:
        return False  # its name is part of its fingerprint

    def is_reusable(self) -> bool:
        return self.keeps_columns or super().is_reusable()

    def align(self, replaced: set[str]) -> None:
        if not self.keeps_columns:
            super().align(replaced)

    def unchanged(self, built: dict[str, Recipe], counts: dict[str, int]) -> set[str]:
        return set()  # nothing lies downstream

    def swap(self, changed: set[str], removed: set[str]) -> None:
        if not self.keeps_columns:
            super().swap(changed, removed)
            return
        if changed or removed:
            self.db.execute(f"DELETE FROM {self.table}{self.where(changed | removed)}")
        if changed:
            require_no_rounding(self.db, self.table, self.stage.table, by_name=True)
            names = [*self.listed, PARTITION] if self.partitioned else self.listed
            self.db.execute(f"INSERT INTO {self.table} ({', '.join(names)}) SELECT * FROM {self.stage.table}")

    def recreate(self, source: str) -> None:
        super().recreate(source)
        note_creation(self.db, self.ledger, self.table)

    def index(self) -> None:
        """Its indexes are the user's to choose."""


def replace_rows(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    delivery = Delivery(db, run, ledger, spec, by_partition=spec["mode"] == "replace_partitions")
    target = Target(db, run, ledger, spec, delivery.partitioned)
    stale = [key for key, recipe in delivery.recipes.items() if not target.is_fresh(key, recipe)]
    if stale or not delivery.recipes:
        target.stage.fill(delivery.query(stale, keyed=delivery.partitioned))
    return target.finish(delivery.recipes, stale)


def append_rows(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any]) -> Outcome:
    """Appends each version of each partition once. An input without partitions has one for each date."""
    table, account = spec["table"], f"{spec['table']} from {spec['address']}"
    delivery = Delivery(db, run, ledger, spec, by_partition=True)
    source, exists = delivery.source, db.exists(table)
    records = ledger.read(account) if exists else {}
    entries = {key: as_json(source.dates) if source.dates else key for key in delivery.recipes}
    due = [key for key, recipe in delivery.recipes.items() if not (entries[key] in records and records[entries[key]].is_fresh(recipe))]
    is_back_to_old_id = bool(due and records) and ledger.latest_target(spec["fingerprint"]) not in (None, account)

    def may_be_there(key: str) -> bool:
        """Tells whether an earlier run may have appended the same rows, as another version."""
        if is_back_to_old_id or entries[key] in records and entries[key] != WHOLE:
            return True
        is_unknown = source.records[key].recipe.fingerprint == ""
        is_redefined = all(record.recipe.fingerprint != spec["fingerprint"] for record in records.values())
        is_new_date = bool(source.dates and records)
        return is_unknown or is_redefined and not is_new_date

    if not exists:
        db.execute(f"CREATE TABLE {table} AS\n{delivery.query([])}")
        note_creation(db, ledger, table)
    elif due:
        prepare_append(db, ledger, table, delivery, due)
    listed = [name for name, _ in delivery.schema]
    doubtful = [key for key in due if may_be_there(key)] if exists and db.keeps_records else []
    present = already_in(db, table, listed, delivery, doubtful) if doubtful else set()
    missing = [key for key in due if key not in present and source.records[key].rows > 0]
    if missing:
        columns = f" ({', '.join(listed)})" if listed else ""
        db.execute(f"INSERT INTO {table}{columns}\n{delivery.query(missing)}")
    for key in due:
        records[entries[key]] = Record(delivery.recipes[key], "", source.records[key].rows, run_id=run.id)
    ledger.write(account, records)
    ledger.write(table, {})  # of a connector that replaced its rows
    return Outcome(len(missing), 0, len(delivery.recipes) - len(missing))


def prepare_append(db: Database, ledger: Ledger, table: str, delivery: Delivery, keys: list[str]) -> None:
    """Makes sure that the table takes the values of some partitions as they are."""
    by_name = bool(delivery.schema)
    if not by_name:
        require_same_order(table, db.names(table), delivery.source.names)
    if not db.keeps_records:
        return
    rows = f"{db.prefix}_due"
    db.scratch_view(rows, delivery.query(keys))
    if is_as_created(db, ledger, table):
        widen_columns(db, table, rows, by_name)
        note_creation(db, ledger, table)
    else:
        require_no_rounding(db, table, rows, by_name)


def already_in(db: Database, table: str, listed: list[str], delivery: Delivery, keys: list[str]) -> set[str]:
    """Returns the partitions of which the table has every row. They are compared in the table's types."""
    names = listed or [identifier(name) for name in db.names(table)[: len(delivery.source.names)]]
    columns = ", ".join(f"t.{name}" for name in names)
    offered = db.scratch_table("offered", f"SELECT {columns}, CAST('' AS TEXT) AS {PARTITION} FROM {table} AS t WHERE 1 = 0")
    rows = delivery.query(keys, keyed=delivery.partitioned)
    db.execute(f"INSERT INTO {offered} " + (rows if delivery.partitioned else f"SELECT t.*, '' FROM ({rows}) AS t"))
    types = [type_name for _, type_name in db.columns(offered)]
    values = ", ".join(f"{db.exact('t.' + name, types[i])} AS c{i}" for i, name in enumerate(names))
    same_row = ", ".join(f"c{i}" for i in range(len(names)))
    lacking = db.rows(
        f"SELECT DISTINCT k FROM (SELECT k, MAX(is_old) OVER (PARTITION BY {same_row}) AS seen FROM ("
        f"SELECT {PARTITION} AS k, 0 AS is_old, {values} FROM {offered} AS t UNION ALL SELECT NULL, 1, {values} FROM {table} AS t"
        f") AS t) AS t WHERE seen = 0 AND k IN {key_list(keys)}"
    )
    return set(keys) - {key for (key,) in lacking}
