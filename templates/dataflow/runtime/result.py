"""Brings a table up to date: builds the partitions that are missing or stale, then swaps them in."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from database import Database, identifier
from ledger import (
    PARTITION,
    WHOLE,
    Ledger,
    Recipe,
    Record,
    as_json,
    key_list,
    new_version,
)
from run import Dates, Run
from stage import Stage


class Outcome(NamedTuple):
    """Numbers of partitions."""

    computed: int
    removed: int
    kept: int
    outdated: int = 0  # of those kept: the stale ones, which only a run for another date can compute


class Result:
    """The table of a component."""

    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], partitioned: bool) -> None:
        self.db, self.run, self.ledger, self.partitioned = db, run, ledger, partitioned
        self.kind: str = spec["kind"]
        self.table: str = spec["table"]
        self.fingerprint: str = spec["fingerprint"]
        self.override: bool = spec.get("override", False)
        self.stage = Stage(db, partitioned)
        self.chosen_by = ""
        self.copied_from = ""
        self.has_source: Callable[[str], bool] = lambda key: True
        self.exists = db.exists(self.table)
        if not self.exists and not spec.get("shares_fingerprint"):  # two samples by random() are not to be one
            self.exists = self.inherit()
        self.reusable = self.exists and self.is_reusable()
        self.records = ledger.describe(self.table, partitioned) if self.reusable else {}

    def inherit(self) -> bool:
        """Starts a new table as a copy of one with the same fingerprint, if there is one.

        So a component with a new id keeps the partitions of other dates, and nothing downstream has to follow.
        """
        earlier = self.ledger.latest_target(self.fingerprint)
        was_dropped = bool(self.ledger.read(self.table))
        if earlier is None or was_dropped:
            return False
        self.db.lock(earlier, shared=True)
        if not self.db.exists(earlier):
            return False
        print(f"{self.table} starts as a copy of {earlier}, which has the same fingerprint")
        self.copied_from = earlier
        self.recreate(earlier)
        self.ledger.write(self.table, self.ledger.read(earlier))
        return True

    def is_reusable(self) -> bool:
        """What a table holds is of no use once it gains or loses its partitions."""
        return (PARTITION in self.db.names(self.table)) == self.partitioned

    def choose_by(self, dates: Dates, has_source: Callable[[str], bool]) -> None:
        """Says that dates chose this run's partitions, so that those of other dates stay while they have a source."""
        self.chosen_by = as_json(dates) if dates and self.partitioned else ""
        self.has_source = has_source

    def is_of_other_date(self, key: str) -> bool:
        """An edit may spell a date in another way, so only the values count."""
        own, recorded = (set(json.loads(dates or "{}").values()) for dates in (self.chosen_by, self.records[key].chosen_by))
        return bool(own) and own != recorded and self.has_source(key)

    def is_fresh(self, key: str, recipe: Recipe) -> bool:
        return key in self.records and self.records[key].is_fresh(recipe)

    def refresh(self, wanted: dict[str, Recipe], query: Callable[[str | None], str]) -> Outcome:
        """Computes each stale partition by its query. That of None has the columns, for a table without partitions."""
        stale = [key for key in sorted(wanted) if not self.is_fresh(key, wanted[key])]
        for key in stale:
            self.stage.add(key, query(key))
        if not wanted and not any(map(self.is_of_other_date, self.records)):
            self.stage.add(WHOLE, f"SELECT * FROM (\n{query(None)}\n) AS t WHERE 1 = 0")
        return self.finish(wanted, stale)

    def refresh_all(self, recipe: Recipe, query: Callable[[], str], check: Callable[[list[str]], None]) -> Outcome:
        """Computes all partitions by one query, which gives each row its key. The check gets the keys before the swap."""
        current = [key for key in self.records if not self.is_of_other_date(key)]
        if current and all(self.is_fresh(key, recipe) for key in current):
            return self.finish(dict.fromkeys(current, recipe), [])
        self.stage.fill(query())
        keys = list(self.stage.row_counts())
        check(keys)
        return self.finish(dict.fromkeys(keys, recipe), keys)

    def finish(self, wanted: dict[str, Recipe], built: list[str]) -> Outcome:
        counts = self.stage.row_counts()
        records = {key: record for key, record in self.records.items() if key in wanted or self.is_of_other_date(key)}
        removed = self.records.keys() - records.keys()
        self.align({*built, *removed})
        same = self.unchanged({key: wanted[key] for key in built}, counts)
        for key in built:
            records[key] = Record(wanted[key], records[key].version if key in same else new_version(), counts.get(key, 0), run_id=self.run.id)
        for key in wanted:
            # What reads a table of one date checks that it is its own run's.
            run_id = self.run.id if key == WHOLE and records[key].recipe.dates else records[key].run_id
            records[key] = records[key]._replace(chosen_by=self.chosen_by, run_id=run_id)
        changed = set(built) - same
        self.swap(changed, removed)
        self.ledger.write(self.table, records)

        computed = len(changed if self.kind == "read_connector" else built)  # to find a source as it was is not to compute
        outdated = [key for key, record in records.items() if record.recipe.fingerprint != self.fingerprint]
        return Outcome(computed, len(removed), len(records) - computed, len(outdated))

    def align(self, replaced: set[str]) -> None:
        """Makes the new rows fit beside those that stay."""
        if self.has_other_rows(replaced) and self.stage.has_rows():
            # Partitions of other dates, or under an override, may come from code with other columns.
            by_name = not self.override and not self.chosen_by
            self.stage.make_room(self.table, "the existing table", by_name)

    def has_other_rows(self, keys: set[str]) -> bool:
        if not self.partitioned or not self.reusable:
            return False
        return self.db.count(self.table) > sum(self.records[key].rows for key in keys if key in self.records)

    def unchanged(self, built: dict[str, Recipe], counts: dict[str, int]) -> set[str]:
        """Returns the partitions that came out as they were, so that nothing downstream has to follow."""
        candidates = {
            key
            for key, recipe in built.items()
            if key in self.records and self.records[key].rows == counts.get(key, 0) and recipe.matches(self.records[key].recipe)
        }
        if not candidates or self.db.columns(self.table) != self.stage.columns:
            return set()
        key = PARTITION if self.partitioned else "''"
        condition = f"{PARTITION} IN {key_list(candidates)}" if self.partitioned else "1 = 1"
        values = ", ".join(f"{self.db.exact('t.' + identifier(name), type_name)} AS c{i}" for i, (name, type_name) in enumerate(self.stage.columns))
        different = self.db.rows(
            f"SELECT DISTINCT k FROM (SELECT {key} AS k, 1 AS side, {values} FROM {self.stage.table} AS t WHERE {condition}"
            f" UNION ALL SELECT {key}, -1, {values} FROM {self.table} AS t WHERE {condition}) AS t"
            f" GROUP BY k, {', '.join(f'c{i}' for i in range(len(self.stage.names)))} HAVING SUM(side) <> 0"
        )
        return candidates - {key for (key,) in different}

    def swap(self, changed: set[str], removed: set[str]) -> None:
        """Changes rows in place while the columns stay, which keeps the table's indexes, grants and views."""
        db, stage, gone = self.db, self.stage, changed | removed
        has_new_columns = stage.table != "" and not (self.reusable and db.keeps_records and db.columns(self.table) == stage.columns)
        if has_new_columns and not self.has_other_rows(gone):
            self.recreate(stage.table)
        elif has_new_columns and stage.has_rows():
            stage.insert(self.table, f"{PARTITION} IS NULL OR {PARTITION} NOT IN {key_list(gone)}")
            self.recreate(stage.table)
        elif gone:
            db.execute(f"DELETE FROM {self.table}{self.where(gone)}")
            if changed and stage.has_rows():
                db.execute(f"INSERT INTO {self.table} SELECT * FROM {stage.table}{self.where(changed)}")

    def where(self, keys: set[str]) -> str:
        return f" WHERE {PARTITION} IN {key_list(keys)}" if self.partitioned else ""

    def recreate(self, source: str) -> None:
        self.db.execute(f"DROP TABLE IF EXISTS {self.table}")
        self.db.execute(f"CREATE TABLE {self.table} AS SELECT * FROM {source}")
        if PARTITION in self.db.names(self.table):
            self.index()

    def index(self) -> None:
        self.db.index(self.table, PARTITION)
