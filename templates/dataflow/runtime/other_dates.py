"""Guards the partitions of other dates, which this run could not make again."""

import json
from collections.abc import Callable
from typing import Any

from database import Database, identifier
from ledger import PARTITION, key_list
from result import Result
from run import Dates
from stage import column_of


def require_no_orphan(result: Result, spec: dict[str, Any]) -> None:
    """Fails a component that starts empty while the dates of one that is gone lie unused: it may be that one, renamed and edited."""
    if not result.chosen_by:
        return
    db, ledger = result.db, result.ledger
    topic = "dates of " + spec["address"].rpartition("/")[0]
    holders = ledger.notes(topic)
    if not result.exists and result.table not in holders:
        for table, address in holders.items():
            if table not in spec["partitioned_tables"] and db.exists(table):
                raise ValueError(
                    f"{spec['address']} is new, and {address} is gone, whose table holds the partitions of earlier dates."
                    f" If that was its id, keep them: ALTER TABLE {table} RENAME TO {result.table}. If not: DROP TABLE {table}"
                )
    ledger.note(topic, result.copied_from, "")
    ledger.note(topic, result.table, spec["address"])


def keys_with_more(db: Database, table: str, other: str, keys: set[str]) -> set[str]:
    """Returns those of the partitions in which a table has a row that the other lacks, by the columns that both have."""
    types, other_names = dict(db.columns(table)), db.names(other)
    shared = [(name, match) for name in types if name != PARTITION and (match := column_of(name, other_names))]

    def rows(relation: str, names: list[str]) -> str:
        values = [f"{db.exact('t.' + identifier(name), types[shared[i][0]])} AS c{i}" for i, name in enumerate(names)]
        return f"SELECT {', '.join([PARTITION, *values])} FROM {relation} AS t WHERE {PARTITION} IN {key_list(keys)}"

    difference = f"{rows(table, [name for name, _ in shared])} EXCEPT {rows(other, [match for _, match in shared])}"
    return {key for (key,) in db.rows(f"SELECT DISTINCT {PARTITION} FROM ({difference}) AS t")}


def require_whole_partitions(result: Result, keys: list[str], query_for: Callable[[Dates], str] | None) -> None:
    """Fails if the stage would replace rows of another date with only its own share of their partition.

    A query that looks some days back replaces them rightly. It is told apart by asking it
    for the other date: it then has rows of the partition, and none that this run lacks.
    """
    db, stage = result.db, result.stage.table
    taken = {key for key in keys if key in result.records and result.records[key].chosen_by and result.is_of_other_date(key)}
    losing = keys_with_more(db, result.table, stage, taken) if taken else set()
    for chosen_by in sorted({result.records[key].chosen_by for key in losing}):
        dates = json.loads(chosen_by)
        split = {key for key in losing if result.records[key].chosen_by == chosen_by}
        if query_for and not dates.keys() >= result.run.dates.keys():
            continue  # since an edit, it prints a date that was not recorded
        if query_for:
            again = db.scratch_table("again", query_for(dates))
            found = {key for (key,) in db.rows(f"SELECT DISTINCT {PARTITION} FROM {again}")}
            split = (split - found) | keys_with_more(db, again, stage, split)
        if split:
            raise ValueError(
                f"the partition {min(split)} has rows that the run for {', '.join(sorted(set(dates.values())))} read, and this run would lose them."
                " Partition by the column that the run's date selects, or by file"
            )
