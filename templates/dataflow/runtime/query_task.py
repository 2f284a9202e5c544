"""Asks a transform's function for a query."""

from collections.abc import Callable
from typing import Any

from database import Database, identifier, literal
from entry import call, load


class Table:
    """An input. As text, it is the name by which SQL reads it."""

    def __init__(self, db: Database, name: str) -> None:
        self._db, self._name = db, name
        self.columns = db.names(name)

    def __str__(self) -> str:
        return self._name

    def __getattr__(self, name: str) -> object:
        raise AttributeError(f"an input has columns and sample, and no {name}. To be given Ibis tables, import ibis at the top of the code")

    def sample(self, column: str) -> object:
        """Returns a value of the column that is not NULL, if it has one."""
        name = "t." + identifier(column)
        rows = self._db.rows(f"SELECT {name} FROM {self} AS t WHERE {name} IS NOT NULL LIMIT 1")
        return rows[0][0] if rows else None


def python_query(db: Database, spec: dict[str, Any]) -> Callable[[list[tuple[str, str]]], str]:
    """Loads the code, and returns what gives its query for inputs that are each an alias and a table."""
    function = load(spec["code"], spec["address"])

    def query(inputs: list[tuple[str, str]]) -> str:
        tables = [(alias, Table(db, name)) for alias, name in inputs]
        text = call(function, tables, spec["parameters"], identifier=identifier, literal=literal)
        if not isinstance(text, str):
            raise TypeError(f"{spec['address']} must return the text of a query, and returned {text!r}")
        return text

    return query
