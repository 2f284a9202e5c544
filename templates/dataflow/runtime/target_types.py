"""The types of a write connector's table, which must not change the values that go into it."""

import re

from casts import type_kind
from database import Columns, Database, identifier
from ledger import PARTITION, Ledger, as_json
from stage import column_of

CREATED = "created with the columns"  # a topic of the ledger's notes


def data_columns(db: Database, table: str) -> Columns:
    return [column for column in db.columns(table) if column[0] != PARTITION]


def note_creation(db: Database, ledger: Ledger, table: str) -> None:
    ledger.note(CREATED, table, as_json(data_columns(db, table)))


def is_as_created(db: Database, ledger: Ledger, table: str) -> bool:
    """Tells whether a task chose the table's columns. Their types were then only those of its first rows."""
    return ledger.notes(CREATED).get(table) == as_json(data_columns(db, table))


def differing_types(db: Database, table: str, rows: str, by_name: bool) -> list[tuple[str, str, str, str]]:
    """Returns the name and type of a column of the table, then those in the new rows, wherever the types differ."""
    own, offered = data_columns(db, table), data_columns(db, rows)
    if by_name:
        types = dict(own)
        matches = [(column_of(name, list(types)), name, type_name) for name, type_name in offered]
        pairs = [(match, types[match], name, type_name) for match, name, type_name in matches if match]
    else:
        pairs = [(*first, *second) for first, second in zip(own, offered)]
    return [pair for pair in pairs if pair[1] != pair[3]]


def widen_columns(db: Database, table: str, rows: str, by_name: bool) -> None:
    for name, own_type, offered, offered_type in differing_types(db, table, rows, by_name):
        if offered_type == "" and own_type in ("INT", "REAL"):  # SQLite would make a number of computed text
            offered_type = db.type_of(f"SELECT t.{identifier(offered)} FROM {rows} AS t").upper()
        if not db.can_mix(own_type, offered_type):
            raise ValueError(
                f"the column {name} is {own_type} in {table}, and {offered_type} in the new rows. Give it one type, with a schema or by ALTER TABLE"
            )
        both = f"SELECT t.{identifier(name)} FROM {table} AS t UNION ALL SELECT t.{identifier(offered)} FROM {rows} AS t"
        common_type = db.type_of(both)
        if common_type != own_type:
            db.change_type(table, name, common_type)


def require_no_rounding(db: Database, table: str, rows: str, by_name: bool) -> None:
    """A database rounds 1.5 to fit a column of integers, without a word."""
    for name, own_type, offered, offered_type in differing_types(db, table, rows, by_name):
        holds_integers = re.fullmatch(r"(?i)u?(tiny|small|big|huge)?int(eger)?", own_type)
        if not db.rounds_to_fit or not holds_integers or type_kind(offered_type) != "number":
            continue
        value = "t." + identifier(offered)
        if found := db.rows(f"SELECT {value} FROM {rows} AS t WHERE {value} <> round({value}) LIMIT 1"):
            raise ValueError(
                f"the column {name} of {table} is {own_type}, and would round {found[0][0]}."
                " Change its type, or give it the type integer in the connector's schema to have it rounded"
            )


def require_same_order(table: str, own: list[str], offered: list[str]) -> None:
    """Rows that go in by position may have other names, but not those of other columns."""
    for name, receiver in zip(offered, own):
        if column_of(name, own) not in (None, receiver):
            raise ValueError(f"by its position, the column {name} would go into {receiver} of {table}. List the columns under records.schema")
