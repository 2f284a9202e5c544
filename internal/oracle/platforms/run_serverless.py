"""Runs the DAG of each file in $AIRFLOW_HOME/scenarios against moto.

Usage: run_serverless.py RESULT.json. The result holds what came of each, by its name.
"""

import gc
import json
import os
import runpy
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import moto_front

HOME = Path(os.environ["AIRFLOW_HOME"])
DATE = datetime(2026, 1, 1, tzinfo=UTC)


def run(file: Path) -> dict[str, Any]:
    """Return how a DAG's tasks end, what they ask for, and what they leave."""
    moto_front.requests.clear()
    moto_front.BACKEND.applications.clear()
    moto_front.BACKEND.job_runs.clear()
    tasks = runpy.run_path(str(file))["dag"].test(logical_date=DATE).get_task_instances()
    return {
        "tasks": {task.task_id: task.state for task in tasks},
        "requests": list(moto_front.requests),
        "applications": [application.state for application in moto_front.BACKEND.applications.values()],
        "jobs": [f"{job.name} {job.state}" for jobs in moto_front.BACKEND.job_runs.values() for job in jobs],
    }


def parse_each_try(run_task: Callable[..., None]) -> Callable[..., None]:
    """Give each try a new operator, as a worker does. Its idempotency token is made with it."""

    def run_anew(*, ti: Any, task: Any, run_triggerer: bool) -> None:
        if ti.try_number > 1:
            task = runpy.run_path(task.dag.fileloc)["dag"].get_task(task.task_id)
        run_task(ti=ti, task=task, run_triggerer=run_triggerer)

    return run_anew


def main() -> None:
    gc.disable()  # it would only walk the SDKs, again and again
    os.environ["AWS_ENDPOINT_URL"] = moto_front.serve()
    os.environ["AIRFLOW_CONN_PRODUCTION"] = json.dumps({"conn_type": "aws", "login": "production", "password": "dummy"})
    os.environ["AIRFLOW_VAR_EMR_SERVERLESS_EXECUTION_ROLE_ARN"] = "arn:aws:iam::123456789012:role/jobs"

    import scheduler
    from airflow.sdk.definitions import dag
    from airflow.utils import db

    db.initdb()
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(float(seconds), 0.02))  # operators wait long between polls

    result = {}
    (HOME / "dags").mkdir()
    with scheduler.running():
        dag._run_task = parse_each_try(dag._run_task)
        for source in sorted((HOME / "scenarios").glob("*.py")):
            file = source.rename(HOME / "dags" / source.name)  # alone, since each run parses the whole folder
            result[file.stem] = run(file)
            file.unlink()
    Path(sys.argv[1]).write_text(json.dumps(result))


if __name__ == "__main__":
    main()
