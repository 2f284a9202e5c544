"""The table dm_partitions, which says how each partition of each table was made."""

import datetime
import json
import uuid
from typing import NamedTuple

from database import Database, literal
from run import Dates

LEDGER = "dm_partitions"
PARTITION = "dm_partition"  # the column of a partitioned table that holds each row's key
WHOLE = ""  # the key of a table without partitions
MAX_PARTITIONS = 100_000  # a task holds a record of each in memory


class Recipe(NamedTuple):
    """All that decides the rows of a partition."""

    fingerprint: str
    inputs: str  # "" if only computing the rows tells whether they have changed
    dates: Dates

    def matches(self, other: "Recipe") -> bool:
        """Under an override an edit may add or remove a date, and that alone changes nothing."""
        same_dates = all(other.dates.get(code, value) == value for code, value in self.dates.items())
        return self.fingerprint == other.fingerprint and same_dates


class Record(NamedTuple):
    recipe: Recipe
    version: str  # changes whenever the rows do
    rows: int
    chosen_by: str = ""  # the dates of the run that last chose the partition, if dates chose it
    run_id: str = ""

    def is_fresh(self, recipe: Recipe) -> bool:
        return recipe.inputs != "" and recipe.inputs == self.recipe.inputs and recipe.matches(self.recipe)


def as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def new_version() -> str:
    return uuid.uuid4().hex[:16]


def unknown_record(rows: int) -> Record:
    """Returns the record of rows that we did not make. It is never fresh, nor is what is made of it."""
    return Record(Recipe("", "", {}), new_version(), rows)


def key_list(keys: list[str] | set[str]) -> str:
    return "(" + ", ".join(literal(key) for key in sorted(keys)) + ")"


class Ledger:
    def __init__(self, db: Database) -> None:
        self.db = db
        if not db.keeps_records or db.exists(LEDGER):
            return
        db.lock(LEDGER)  # IF NOT EXISTS fails if another transaction is at it
        db.execute(
            f"CREATE TABLE IF NOT EXISTS {LEDGER} (target TEXT, partition_key TEXT, fingerprint TEXT, inputs TEXT,"
            " dates TEXT, version TEXT, row_count BIGINT, chosen_by TEXT, run_id TEXT, recorded_at TEXT)"
        )

    def read(self, target: str) -> dict[str, Record]:
        if not self.db.keeps_records:
            return {}
        found = self.db.rows(
            "SELECT partition_key, fingerprint, inputs, dates, version, row_count, chosen_by, run_id"
            f" FROM {LEDGER} WHERE target = {literal(target)}"
        )
        return {key: Record(Recipe(fingerprint, inputs, json.loads(dates)), *rest) for key, fingerprint, inputs, dates, *rest in found}

    def latest_target(self, fingerprint: str) -> str | None:
        """Returns the table that last got a partition with the fingerprint."""
        if not self.db.keeps_records:
            return None
        found = self.db.rows(f"SELECT target FROM {LEDGER} WHERE fingerprint = {literal(fingerprint)} ORDER BY recorded_at DESC LIMIT 1")
        return found[0][0] if found else None

    def describe(self, table: str, partitioned: bool) -> dict[str, Record]:
        """Returns a record for each partition of a table that exists, trusting none whose row count is wrong."""
        records = {key: record for key, record in self.read(table).items() if (key != WHOLE) == partitioned}
        counts = {WHOLE: self.db.count(table)}
        if partitioned and counts[WHOLE] == sum(record.rows for record in records.values()):
            return records
        if partitioned:
            counts = dict.fromkeys(records, 0) | count_partitions(self.db, table)
        return {key: records[key] if key in records and records[key].rows == rows else unknown_record(rows) for key, rows in counts.items()}

    def write(self, target: str, records: dict[str, Record]) -> None:
        """Makes these the records of the target."""
        if not self.db.keeps_records:
            return
        before = self.read(target)
        if outdated := [key for key in before if before[key] != records.get(key)]:
            self.db.execute(f"DELETE FROM {LEDGER} WHERE target = {literal(target)} AND partition_key IN {key_list(outdated)}")
        self.insert(target, {key: record for key, record in records.items() if record != before.get(key)})

    def insert(self, target: str, records: dict[str, Record]) -> None:
        now = datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="microseconds")  # noqa: UP017 - for Python 3.10
        rows = [
            (target, key, r.recipe.fingerprint, r.recipe.inputs, as_json(r.recipe.dates), r.version, r.rows, r.chosen_by, r.run_id, now)
            for key, r in records.items()
        ]
        if rows:
            self.db.execute(f"INSERT INTO {LEDGER} VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows))

    def notes(self, topic: str) -> dict[str, str]:
        """Returns what is noted of each table. A note is a row whose target is its topic, and whose key is the table."""
        return {table: record.recipe.inputs for table, record in self.read(topic).items()}

    def note(self, topic: str, table: str, text: str) -> None:
        """Changes one note, and leaves those that other tasks may be writing. Empty text removes it."""
        if not self.db.keeps_records or self.notes(topic).get(table, "") == text:
            return
        self.db.execute(f"DELETE FROM {LEDGER} WHERE target = {literal(topic)} AND partition_key = {literal(table)}")
        if text:
            self.insert(topic, {table: Record(Recipe("", text, {}), "", 0)})


def count_partitions(db: Database, table: str) -> dict[str, int]:
    found = db.rows(f"SELECT {PARTITION}, COUNT(*) FROM {table} WHERE {PARTITION} IS NOT NULL GROUP BY {PARTITION} LIMIT {MAX_PARTITIONS + 1}")
    if len(found) > MAX_PARTITIONS:
        raise ValueError(f"a table may have {MAX_PARTITIONS:,} partitions, and this has more. Partition by a column with fewer values, such as a day")
    return {key: rows for key, rows in found}
