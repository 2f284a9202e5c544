"""New rows wait in a scratch table, until all of them are there."""

import re

from database import Columns, Database, identifier, literal
from ledger import PARTITION, WHOLE, count_partitions


def column_of(name: str, names: list[str]) -> str | None:
    """Finds a name in a list, if need be in another letter case."""
    return name if name in names else next((other for other in names if other.lower() == name.lower()), None)


def selection(wanted: list[str], names: list[str]) -> str:
    """Returns the wanted columns of a table t that has the names, with NULL for those that it lacks."""
    found = [column_of(name, names) for name in wanted]
    return ", ".join(f"{'NULL' if own is None else 't.' + identifier(own)} AS {identifier(name)}" for name, own in zip(wanted, found))


def require_same_names(
    first: str, first_names: list[str], second: str, second_names: list[str], remedy: str = "Select the same from both, or list them in a schema"
) -> None:
    sides = [(first, first_names, second_names), (second, second_names, first_names)]
    extras = [(side, [name for name in names if column_of(name, others) is None]) for side, names, others in sides]
    if differences := [f"only {side} has {', '.join(names)}" for side, names in extras if names]:
        raise ValueError(f"the columns of {first} and {second} differ: {'; '.join(differences)}. {remedy}")


class Stage:
    def __init__(self, db: Database, partitioned: bool) -> None:
        self.db = db
        self.partitioned = partitioned
        self.table = ""
        self.columns: Columns = []
        self.signature: object = None  # of a query that has the stage's very columns
        self.copies = 0

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.columns]

    def has_rows(self) -> bool:
        return self.table != "" and bool(self.db.rows(f"SELECT 1 WHERE EXISTS (SELECT 1 FROM {self.table})"))

    def add(self, key: str, query: str) -> None:
        """Adds the rows of one partition."""
        if not self.partitioned:
            self.fill(query)
            return
        rows = f"SELECT t.*, CAST({literal(key)} AS TEXT) AS {PARTITION} FROM (\n{query}\n) AS t"
        signature = self.db.signature(rows)
        if signature is not None and signature == self.signature:
            self.db.execute(f"INSERT INTO {self.table}\n{rows}")
        elif not self.has_rows():  # an empty file says little of its columns
            self.fill(rows)
            self.signature = signature
        else:
            piece = self.db.scratch_table("piece", rows)
            if self.db.count(piece) > 0:
                self.make_room(piece, f"the partition {key}", by_name=True)
                self.insert(piece)

    def fill(self, query: str) -> None:
        """Starts anew, with rows that have their keys already."""
        previous = self.table
        self.copies += 1
        self.table = self.db.scratch_table(f"stage{self.copies}", query)
        if previous:
            self.db.drop_scratch(previous)
        self.columns = self.db.columns(self.table)
        self.signature = None
        # SQLite and DuckDB number the second of two columns with one name.
        reserved = [name for name in self.names if re.fullmatch(PARTITION + r"([:_]\d+)?", name.lower())]
        if reserved != ([PARTITION] if self.partitioned else []):
            raise ValueError(f"no column of yours may have the name {PARTITION}")

    def row_counts(self) -> dict[str, int]:
        if not self.table:
            return {}
        return count_partitions(self.db, self.table) if self.partitioned else {WHOLE: self.db.count(self.table)}

    def make_room(self, table: str, label: str, by_name: bool) -> None:
        """Gives the stage the columns and types that hold the rows of a table too. With by_name, the names must match."""
        columns = self.db.columns(table)
        if columns == self.columns:
            return
        names = [name for name, _ in columns]
        if by_name:
            require_same_names(label, names, "the other partitions", self.names)
        for name, own_type in self.columns:
            other_type = dict(columns).get(column_of(name, names) or "", own_type)
            if not self.db.can_mix(own_type, other_type):
                raise ValueError(f"the column {name} is {other_type} in {label}, and {own_type} in the others. Give it one type, with a schema or a CAST")
        wanted = [name for name in names if name != PARTITION] + [name for name in self.names if column_of(name, names) is None] + [PARTITION]
        both = "SELECT {} FROM {} AS t UNION ALL SELECT {} FROM {} AS t WHERE 1 = 0"
        arms = [selection(wanted, self.names), self.table, selection(wanted, names), table]
        probe = self.db.scratch_table("union", f"SELECT * FROM ({both.format(*arms)}) AS t WHERE 1 = 0")
        if self.db.columns(probe) != self.columns:
            self.fill(both.format(*arms))

    def insert(self, table: str, condition: str = "1 = 1") -> None:
        self.db.execute(f"INSERT INTO {self.table} SELECT {selection(self.names, self.db.names(table))} FROM {table} AS t WHERE {condition}")
