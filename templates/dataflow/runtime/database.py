"""One transaction on a connection, and what differs between databases."""

import hashlib
import re
import time
from collections.abc import Callable
from typing import Any

from casts import sqlite_cast, sqlite_instant, standard_type, type_kind

Columns = list[tuple[str, str]]  # each a name and a type

LOCK_WAIT_SECONDS = 3600
ONLY_TABLES = "SET python_enable_replacements = false"  # or DuckDB takes a variable of the DAG file for a missing table


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, (int, float)):
        return f"({value})"  # after a minus sign, a negative number would start a comment
    return "'" + str(value).replace("'", "''") + "'"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:15]


class Database:
    """Any database that takes standard SQL. It keeps no records, so each run computes everything."""

    kind = "other"
    keeps_records = False
    rounds_to_fit = True  # an INSERT converts each value to its column's type
    short_float = ""  # the type of 32 bits, to which a union rounds integers and decimals
    temporary = ""  # the word that makes a table or view last for one session

    def __init__(self, connect: Callable[[], Any], address: str) -> None:
        self.connection = connect()
        self.cursor = self.connection.cursor()
        self.prefix = "dm_tmp_" + digest(address)
        self.scratch: dict[str, str] = {}  # TABLE or VIEW, by name

    def begin(self, writes: str, reads: list[str]) -> None:
        """Starts the transaction, once no other task writes to these tables."""

    def lock(self, table: str, shared: bool = False) -> None:
        """Keeps other tasks from the table until the commit, where the transaction alone does not. Shared, it admits readers."""

    def commit(self) -> None:
        for name in reversed(list(self.scratch)):
            self.drop_scratch(name)
        self.connection.commit()

    def close(self) -> None:
        """Rolls back what is not committed. SQLite would keep its lock for as long as a cursor is open."""
        self.cursor.close()
        self.connection.close()

    def execute(self, sql: str) -> None:
        self.cursor.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self.execute(sql)
        return list(self.cursor.fetchall())

    def count(self, table: str) -> int:
        return self.rows(f"SELECT COUNT(*) FROM {table}")[0][0]

    def exists(self, table: str) -> bool:
        # Only scratch tables are at stake: a task asks before it changes its own table.
        self.connection.commit()
        try:
            self.names(table)
        except Exception:  # noqa: BLE001 - each driver has errors of its own
            self.connection.rollback()
            return False
        return True

    def names(self, relation: str) -> list[str]:
        """Returns the names of the columns of a table, a view or a query in parentheses."""
        self.execute(f"SELECT * FROM {relation} AS t WHERE 1 = 0")
        names = [column[0] for column in self.cursor.description]
        self.cursor.fetchall()
        return names

    def columns(self, table: str) -> Columns:
        return [(name, "") for name in self.names(table)]

    def type_of(self, query: str) -> str:
        """Returns the type of a query's one column, or "" if the database does not tell."""
        if not self.keeps_records:
            return ""
        return self.columns(self.scratch_table("type", f"SELECT * FROM (\n{query}\n) AS t WHERE 1 = 0"))[0][1]

    def change_type(self, table: str, column: str, type_name: str) -> None:
        self.execute(f"ALTER TABLE {table} ALTER COLUMN {identifier(column)} TYPE {type_name}")

    def signature(self, query: str) -> object:
        """Returns what is equal for queries with the same columns and types, or None if only a table would tell."""
        return None

    def scratch_table(self, purpose: str, query: str) -> str:
        """Returns the name of a table with the rows of a query, which is gone after the task."""
        name = f"{self.prefix}_{purpose}"
        if name in self.scratch or not self.temporary:
            self.execute(f"DROP TABLE IF EXISTS {name}")
        self.execute(f"CREATE {self.temporary} TABLE {name} AS\n{query}")
        self.scratch[name] = "TABLE"
        return name

    def scratch_view(self, name: str, query: str) -> None:
        self.execute(f"DROP VIEW IF EXISTS {name}")
        self.execute(f"CREATE {self.temporary} VIEW {name} AS\n{query}")
        self.scratch[name] = "VIEW"

    def drop_scratch(self, name: str) -> None:
        self.execute(f"DROP {self.scratch.pop(name)} {name}")

    def index(self, table: str, column: str) -> None:
        """Makes it quick to read the rows that have one value in the column."""
        self.execute(f"CREATE INDEX dm_index_{digest(table)} ON {table} ({column})")

    def cast(self, value: str, type_name: str) -> str:
        return f"CAST({value} AS {type_name})"

    def text(self, value: str) -> str:
        return f"CAST({value} AS TEXT)"

    def exact(self, value: str, type_name: str) -> str:
        """Returns an expression that can be grouped by, and tells any two values of the type apart."""
        return self.text(value)

    def instant(self, value: str) -> str:
        """Returns an expression that compares as the date or time does."""
        return value

    def can_mix(self, first: str, second: str) -> bool:
        """Tells whether one column can hold values of both types, with their meaning."""
        alike = {type_kind(first), type_kind(second)} in ({"number"}, {"text"})
        return first == second or alike and not self.union_rounds({first, second}) or '"NULL"' in (first, second)

    def union_rounds(self, types: set[str]) -> bool:
        """Tells whether a union of the types has 32 bits for numbers that need more."""
        has_exact = any(type_kind(name) == "number" and name != self.short_float and "double" not in name.lower() for name in types)
        return has_exact and self.short_float != "" and self.short_float in types


class SQLite(Database):
    kind = "sqlite"
    keeps_records = True
    rounds_to_fit = False
    temporary = "TEMPORARY"

    def begin(self, writes: str, reads: list[str]) -> None:
        self.bad_cast = ""
        self.connection.isolation_level = None
        self.connection.create_function("dm_bad_cast", 2, self.fail_cast)
        self.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
        self.execute("BEGIN IMMEDIATE")

    def fail_cast(self, value: object, type_name: str) -> None:
        self.bad_cast = f"{value!r} is no {type_name}"
        raise ValueError(self.bad_cast)

    def execute(self, sql: str) -> None:
        try:
            self.cursor.execute(sql)
        except self.connection.OperationalError:
            if self.bad_cast:  # the driver drops the message of a function's error
                raise ValueError(self.bad_cast) from None
            raise

    def exists(self, table: str) -> bool:
        try:
            self.names(table)
        except self.connection.OperationalError as error:
            if "no such table" not in str(error):
                raise
            return False
        return True

    def columns(self, table: str) -> Columns:
        probe = self.scratch_table("probe", f"SELECT * FROM {table} WHERE 1 = 0")
        return [(row[1], row[2]) for row in self.rows(f"PRAGMA table_info({probe})")]

    def type_of(self, query: str) -> str:
        """A computed column has no type, so the values tell."""
        found = self.rows(f"WITH t (value) AS (\n{query}\n) SELECT DISTINCT typeof(value) FROM t WHERE value IS NOT NULL ORDER BY 1")
        types = [type_name for (type_name,) in found]
        if types == ["integer", "real"]:
            return "real"
        return types[0] if len(types) == 1 else ""

    def change_type(self, table: str, column: str, type_name: str) -> None:
        """A column for numbers holds any number as it is."""

    def cast(self, value: str, type_name: str) -> str:
        return sqlite_cast(value, type_name)

    def exact(self, value: str, type_name: str) -> str:
        return f"quote({value})"

    def instant(self, value: str) -> str:
        return sqlite_instant(value)

    def can_mix(self, first: str, second: str) -> bool:
        return first == second or "TEXT" not in (first, second) or "" in (first, second)


class DuckDB(Database):
    kind = "duckdb"
    keeps_records = True
    short_float = "FLOAT"
    temporary = "TEMPORARY"

    def __init__(self, connect: Callable[[], Any], address: str) -> None:
        super().__init__(lambda: self.wait_for_file(connect), address)
        self.has_to_date = False

    @staticmethod
    def wait_for_file(connect: Callable[[], Any]) -> Any:
        """Connects once no other process has the file open."""
        import duckdb

        deadline, waiting = time.monotonic() + LOCK_WAIT_SECONDS, False
        while True:
            try:
                return connect()
            except duckdb.IOException as error:
                if "Could not set lock" not in str(error) or time.monotonic() > deadline:
                    raise
                if not waiting:
                    print(f"Waiting for another process to close the database. {error}")
                waiting = True
                time.sleep(0.5)

    def begin(self, writes: str, reads: list[str]) -> None:
        self.cursor.close()
        self.cursor = self.connection  # a cursor would have a transaction of its own
        self.execute("SET TimeZone = 'UTC'")
        self.execute(ONLY_TABLES)
        self.execute("BEGIN")

    def execute(self, sql: str) -> None:
        if not self.has_to_date and re.search(r"(?i)\bto_date\s*\(", sql):
            self.define_to_date()
        super().execute(sql)

    def define_to_date(self) -> None:
        """DuckDB lacks the TO_DATE of Spark and Snowflake. A macro of the user's own comes first."""
        self.has_to_date = True
        if not self.rows("SELECT 1 FROM duckdb_functions() WHERE lower(function_name) = 'to_date'"):
            self.execute("CREATE TEMPORARY MACRO to_date(value) AS CAST(value AS DATE)")

    def exists(self, table: str) -> bool:
        # Any error ends the transaction, so a second one takes the risk.
        import duckdb

        with self.connection.cursor() as other:
            other.execute(ONLY_TABLES)
            try:
                other.execute(f"DESCRIBE {table}")
            except duckdb.CatalogException:
                return False
        return True

    def columns(self, table: str) -> Columns:
        return [(row[0], row[1]) for row in self.rows(f"DESCRIBE SELECT * FROM {table}")]

    def index(self, table: str, column: str) -> None:
        """DuckDB skips the blocks that lack a value without one."""

    def cast(self, value: str, type_name: str) -> str:
        bare_decimal = type_name.strip().lower() in ("decimal", "numeric")  # which would keep three places
        return super().cast(value, "DECIMAL(38, 12)" if bare_decimal else standard_type(type_name))

    def text(self, value: str) -> str:
        """A column keeps its collation through a CAST."""
        return f'(CAST({value} AS TEXT) COLLATE "C")'

    def exact(self, value: str, type_name: str) -> str:
        """Under NOCASE "a" equals "A", and a month equals 30 days."""
        return self.text(value) if re.search(r"\b(VARCHAR|INTERVAL)\b", type_name) else value

    def instant(self, value: str) -> str:
        return f"CAST({value} AS TIMESTAMPTZ)"


class PostgreSQL(Database):
    kind = "postgres"
    keeps_records = True
    short_float = "real"
    temporary = "TEMPORARY"

    def begin(self, writes: str, reads: list[str]) -> None:
        for table in sorted({writes, *reads}):  # in one order, so that no two tasks wait for each other
            self.lock(table, shared=table != writes)

    def lock(self, table: str, shared: bool = False) -> None:
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        self.rows(f"SELECT {function}({int(digest(table), 16)})")

    def exists(self, table: str) -> bool:
        return self.rows(f"SELECT to_regclass({literal(table)}) IS NOT NULL")[0][0]

    def columns(self, table: str) -> Columns:
        found = self.rows(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
            f" WHERE attrelid = CAST({literal(table)} AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        )
        return [(name, type_name) for name, type_name in found]

    # Whatever is dropped holds a lock until the commit, and a server has only some thousands.
    # So no partition gets a table or a view of its own.

    def signature(self, query: str) -> object:
        self.rows(f"SELECT * FROM (\n{query}\n) AS t WHERE 1 = 0")
        return [tuple(column) for column in self.cursor.description]

    def scratch_view(self, name: str, query: str) -> None:
        self.execute(f"CREATE OR REPLACE TEMPORARY VIEW {name} AS\n{query}")
        self.scratch[name] = "VIEW"

    def cast(self, value: str, type_name: str) -> str:
        return super().cast(value, standard_type(type_name))

    def instant(self, value: str) -> str:
        """What names no zone is in UTC, whichever zone the session has."""
        has_zone = f"CAST({value} AS TEXT) ~ ':[0-9.]+ ?[-+A-Za-z]'"
        return f"CASE WHEN {has_zone} THEN CAST({value} AS TIMESTAMPTZ) ELSE CAST({value} AS TIMESTAMP) AT TIME ZONE 'UTC' END"


def open_database(conn_type: str, connect: Callable[[], Any], address: str) -> Database:
    known: dict[str, type[Database]] = {"sqlite": SQLite, "duckdb": DuckDB, "postgres": PostgreSQL}
    return known.get(conn_type, Database)(connect, address)
