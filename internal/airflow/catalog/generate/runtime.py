"""Runs a task in the Airflow that this Python has, and describes what the task is given.

Usage: runtime.py OUT, with an empty AIRFLOW_HOME. It writes a Runtime there, as JSON.
Airflow loads this same file as the DAG file.
"""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

# By the kind of each object, its public attributes. Those of the context are its keys.
Runtime = dict[str, list[str]]


def attributes(value: object) -> list[str]:
    return [name for name in dir(value) if not name.startswith("_")]


def describe(**context: Any) -> None:
    home = "airflow.sdk" if hasattr(context["dag"], "fail_fast") else "airflow.models"
    found: Runtime = {kind: attributes(context[kind]) for kind in ("ti", "dag_run", "dag", "task")}
    found["Variable"] = attributes(importlib.import_module(home).Variable)
    found["context"] = sorted(context)
    Path(os.environ["RUNTIME_OUT"]).write_text(json.dumps(found), encoding="ascii")


def main(out: str) -> None:
    settings = {"RUNTIME_OUT": out, "AIRFLOW__CORE__DAGS_FOLDER": __file__, "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
    for arguments in ["db", "migrate"], ["dags", "test", "runtime", "2024-01-02"]:
        command = [sys.executable, "-B", "-m", "airflow", *arguments]
        subprocess.run(command, env=os.environ | settings, stdout=sys.stderr, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
elif "RUNTIME_OUT" in os.environ:
    from airflow import DAG
    from airflow.decorators import task

    with DAG("runtime", start_date=datetime(2024, 1, 1, tzinfo=UTC), schedule="@daily"):
        task(describe)()
