"""Runs each DAG of the DAG folder once, as if triggered by hand.

Usage: run.py OUT. It writes there, as JSON, the state and the XComs of each task by "DAG.TASK".
"""

from __future__ import annotations

import functools
import importlib
import json
import os
import sqlite3
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import airflow
from airflow.utils import db

IS_3 = airflow.__version__.startswith("3.")
DAY = datetime(2024, 3, 5, tzinfo=UTC)


def load() -> list[Any]:
    if IS_3:
        return list(importlib.import_module("airflow.dag_processing.dagbag").DagBag().dags.values())
    # Airflow 3 marks the run of a test as triggered by hand, and Airflow 2 does not.
    models = importlib.import_module("airflow.models")
    models.DAG.create_dagrun = functools.partialmethod(models.DAG.create_dagrun, external_trigger=True)
    return list(models.DagBag().dags.values())


def main(out: str) -> None:
    db.initdb()
    for dag in load():
        dag.test(**{"logical_date" if IS_3 else "execution_date": DAY})
    database = sqlite3.connect(Path(os.environ["AIRFLOW_HOME"], "airflow.db"))
    states = database.execute("SELECT dag_id || '.' || task_id, state FROM task_instance")
    tasks: dict[str, dict[str, Any]] = {task: {"state": state, "xcoms": {}} for task, state in states}
    for task, key, value in database.execute("SELECT dag_id || '.' || task_id, key, value FROM xcom"):
        tasks[task]["xcoms"][key] = json.loads(value) if isinstance(value, str | bytes) else value
    Path(out).write_text(json.dumps(tasks), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
