"""Runs statements and the tasks of compiled dataflows, a JSON request and its answer on each line.

One process serves many runs, without Airflow. Usage: worker.py RUNTIME_FOLDER
"""

import contextlib
import datetime
import decimal
import importlib
import io
import json
import os
import signal
import sqlite3
import sys
import types
from collections.abc import Iterator
from typing import Any

import duckdb
import jinja2
import psycopg

sys.path.insert(0, sys.argv[1])
database, task = importlib.import_module("database"), importlib.import_module("task")
extras = {
    function: getattr(importlib.import_module(module), function)
    for module, function in (("file_reader", "read_files"), ("file_writer", "write_files"), ("ibis_task", "ibis_query"))
}

# DuckDB is slow to open a file, unless the process has it open already.
held: dict[str, Any] = {}


def connect(request: dict[str, Any]) -> Any:
    place = request["place"]
    if request["kind"] == "sqlite":
        connection = sqlite3.connect(place)
        connection.execute("PRAGMA synchronous = OFF")
        return connection
    if request["kind"] == "duckdb":
        if place not in held and not request.get("alone"):
            held[place] = duckdb.connect(place, config={"threads": 1})
        return duckdb.connect(place, config={"threads": 1})
    return psycopg.connect(place)


def text(value: object) -> str:
    if isinstance(value, (bool, float, decimal.Decimal)):
        return f"{float(value):.12g}"
    return "NULL" if value is None else str(value)


def statement(request: dict[str, Any]) -> dict[str, Any]:
    with contextlib.closing(connect(request)) as connection:
        cursor = connection.cursor()
        cursor.execute(request["sql"])
        columns = [column[0] for column in cursor.description or []]
        rows = cursor.fetchall() if columns else []
        connection.commit()
    return {"columns": columns, "rows": sorted(" ".join(map(text, row)) for row in rows)}


@contextlib.contextmanager
def fault(request: dict[str, Any]) -> Iterator[None]:
    """Fails the task or kills the process, after some statements or at the commit if that comes first."""
    left = request.get("fail_after", 0)
    originals = [(owner, name, getattr(owner, name)) for owner, name in ((database.Database, "execute"), (database.SQLite, "execute"), (database.Database, "commit"))]

    def failing(name: str, original: Any) -> Any:
        def method(*arguments: Any) -> None:
            nonlocal left
            left -= 1
            if left == 0 or name == "commit":
                if request.get("kill"):
                    os.kill(os.getpid(), signal.SIGKILL)
                raise RuntimeError("the planned fault")
            original(*arguments)

        return method

    for owner, name, original in originals:
        setattr(owner, name, failing(name, original) if left else original)
    try:
        yield
    finally:
        for owner, name, original in originals:
            setattr(owner, name, original)


def component(request: dict[str, Any]) -> dict[str, Any]:
    start = datetime.datetime.fromisoformat(request["date"] + "T00:00:00+00:00")
    names = {
        "ds": request["date"],
        "ds_nodash": f"{start:%Y%m%d}",
        "ts_nodash": f"{start:%Y%m%dT%H%M%S}",
        "data_interval_start": start,
        "data_interval_end": start + datetime.timedelta(days=1),
        "macros": types.SimpleNamespace(ds_add=lambda ds, days: str(datetime.date.fromisoformat(ds) + datetime.timedelta(days))),
    }
    run = task.Run(request["run_id"], lambda code: jinja2.Template("{{ " + code + " }}", undefined=jinja2.StrictUndefined).render(names))
    with fault(request):
        return task.execute_component(request["task"], run, request["kind"], lambda: connect(request), extras)._asdict()


for line in sys.stdin:
    request, log = json.loads(line), io.StringIO()
    try:
        with contextlib.redirect_stdout(log):
            answer = statement(request) if "sql" in request else component(request)
    except Exception as error:  # noqa: BLE001 - the test judges it
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer | {"log": log.getvalue()}), flush=True)
