"""Asks a transform's function for an Ibis expression, and compiles that to a query.

Ibis never connects. So it cannot end the task's transaction, and its backend need not know the driver's version.
"""

import re
from collections.abc import Callable
from typing import Any

from database import Database
from entry import call, load

RANDOM_ALIAS = re.compile(r"ibis_\w+_[a-z2-7]{26}")


def ibis_table(db: Database, name: str) -> Any:
    """Returns a table with the columns of one in the database, and no way to fetch its rows."""
    import ibis
    from ibis.backends.sql.datatypes import DuckDBType, PostgresType

    types = DuckDBType if db.kind == "duckdb" else PostgresType
    # Ibis cannot read DuckDB's name for the type of a column that has never had a value.
    return ibis.table({column: types.from_string(type_name.replace('"NULL"', "INTEGER")) for column, type_name in db.columns(name)}, name=name)


def compile_ibis(table: Any, kind: str) -> str:
    """Returns the query of ibis.to_sql, with two changes."""
    from ibis.backends.sql import compilers
    from sqlglot import exp

    compiler = getattr(compilers, kind).compiler
    query = compiler.to_sqlglot(table)
    for function in query.find_all(exp.Lambda):
        function.set("colon", True)  # DuckDB 2 refuses the form with an arrow
    aliases: dict[str, int] = {}
    for name in query.find_all(exp.Identifier):
        if RANDOM_ALIAS.fullmatch(name.name):  # which would make each run's query a new one
            name.set("this", f"ibis_alias_{aliases.setdefault(name.name, len(aliases))}")
    return str(query.sql(dialect=compiler.dialect, pretty=True))


def ibis_query(db: Database, spec: dict[str, Any]) -> Callable[[list[tuple[str, str]]], str]:
    """Loads the code, and returns what gives its query for inputs that are each an alias and a table."""
    address = spec["address"]
    if db.kind not in ("duckdb", "postgres"):
        raise ValueError(f"{address} is written with Ibis, which needs DuckDB or PostgreSQL, and the connection {spec['connection']} is neither")
    import ibis
    from ibis.expr import operations

    if db.kind == "postgres":
        db.execute("SET LOCAL TIME ZONE 'UTC'")  # as Ibis does when it connects
    function = load(spec["code"], address)

    def query(inputs: list[tuple[str, str]]) -> str:
        table = call(function, [(alias, ibis_table(db, name)) for alias, name in inputs], spec["parameters"])
        if not isinstance(table, ibis.Table):
            raise TypeError(f"{address} imports ibis, so it must return an Ibis table, and not {type(table).__name__}")
        if table.op().find((operations.InMemoryTable, operations.DatabaseTable)):
            raise ValueError(f"{address} uses a memtable, or a table of another connection, which the database cannot see. Make it an input")
        if any(udf.__input_type__.name != "BUILTIN" for udf in table.op().find(operations.ScalarUDF)):
            raise ValueError(f"{address} uses a Python UDF, which the database cannot run. Define it there, and use ibis.udf.scalar.builtin")
        return compile_ibis(table, db.kind)

    return query
