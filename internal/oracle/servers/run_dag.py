"""Runs the DAG of a file once.

Usage: run_dag.py FILE RESULT.json. The result holds each task's state and its number of tries.
"""

import json
import runpy
import sys
from pathlib import Path

from airflow.utils import db


def main(file: str, result: str) -> None:
    db.initdb()
    tasks = runpy.run_path(file)["dag"].test().get_task_instances()
    ends = {task.task_id: f"{task.state} on try {task.try_number}" for task in tasks}
    Path(result).write_text(json.dumps(ends))


if __name__ == "__main__":
    main(*sys.argv[1:])
