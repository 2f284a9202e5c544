"""Asks a transform's function for a query, and fills the transform's table with its rows."""

from typing import Any

from entry import call, load


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, (int, float)):
        return f"({value})"  # after a minus sign, a negative number would start a comment
    return "'" + str(value).replace("'", "''") + "'"


class Table:
    """An input. As text, it is the name by which SQL reads it."""

    def __init__(self, cursor: Any, name: str) -> None:
        self._cursor, self._name = cursor, name
        cursor.execute(f"SELECT * FROM {name} WHERE 1 = 0")
        self.columns: list[str] = [column[0] for column in cursor.description]
        cursor.fetchall()

    def __str__(self) -> str:
        return self._name

    def sample(self, column: str) -> object:
        """Returns a value of the column that is not NULL, if it has one."""
        name = "t." + identifier(column)
        self._cursor.execute(f"SELECT {name} FROM {self} AS t WHERE {name} IS NOT NULL LIMIT 1")
        rows = self._cursor.fetchall()
        return rows[0][0] if rows else None


def main(conn_id: str, table: str, inputs: list[list[str]], before: list[str], after: list[str], **spec: Any) -> None:
    from airflow.providers.common.compat.sdk import BaseHook

    function = load(spec["code"], spec["address"])
    connection = BaseHook.get_hook(conn_id).get_conn()
    try:
        cursor = connection.cursor()
        for statement in before:
            cursor.execute(statement)
        tables = [(alias, Table(cursor, name)) for alias, name in inputs]
        query = call(function, tables, spec["parameters"], identifier=identifier, literal=literal)
        if not isinstance(query, str):
            raise TypeError(f"{spec['address']} must return the text of a query, and returned {query!r}")
        for statement in [f"DROP TABLE IF EXISTS {table}", f"CREATE TABLE {table} AS\n{query}", *after]:
            print(statement)
            cursor.execute(statement)
        connection.commit()
    finally:
        connection.close()
