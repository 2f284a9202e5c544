"""Runs DAG files in real Airflow: run.py REQUESTS.json RESULTS.json.

Each request names a file and the step that fails. EMR's operators reach the
stand-in, and SparkSubmitOperator a spark-submit that only logs its job's name.
"""

import gc
import importlib
import json
import os
import re
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

from jobruns import JobRuns
from standin import Emr, Server

HOME = Path(os.environ["AIRFLOW_HOME"])
EVENTS = HOME / "events"

SPARK_SUBMIT = f"""#!/bin/sh
while [ "$1" != --name ]; do shift; done
echo "step $2" >> '{EVENTS}'
# An endless job rings its task's alarm at once, so that no test waits for a clock.
if [ "$2" = endless ]; then kill -ALRM $PPID; exec sleep 600; fi
[ "$2" != "$FAILING" ]
"""


def run_step(name: str) -> bool:
    with EVENTS.open("a") as events:
        print("step", name, file=events)
    return name != os.environ["FAILING"]


def set_up(server: Server) -> None:
    (HOME / "dags").mkdir()
    sys.path.append(str(HOME / "dags"))
    (HOME / "bin").mkdir()
    (HOME / "bin/spark-submit").write_text(SPARK_SUBMIT)
    (HOME / "bin/spark-submit").chmod(0o755)
    os.environ.update(
        PATH=f"{HOME / 'bin'}:{os.environ['PATH']}",
        EVENTS=str(EVENTS),
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{server.server_port}",
        AIRFLOW_CONN_AWS_DEFAULT="aws://",
        AIRFLOW_CONN_EMR_DEFAULT="emr://",
        AIRFLOW_CONN_SPARK_DEFAULT="spark://local",
        AIRFLOW_VAR_LOCAL_STORAGE_ROOT=str(HOME),
        AIRFLOW_VAR_CLUSTER="j-EXISTING",
        AIRFLOW__LOGGING__LOGGING_LEVEL="ERROR",
    )
    from airflow.utils.db import initdb

    initdb()
    save_time()


def save_time() -> None:
    """Spares each task the work that has no bearing on its outcome."""
    import botocore.loaders
    from airflow.providers.amazon.aws.links.base_aws import BaseAwsLink

    loader = botocore.loaders.create_loader()
    patch("botocore.session.create_loader", lambda _: loader).start()
    patch.object(BaseAwsLink, "persist").start()
    for kind in "operators", "sensors":  # the link to the logs, which also asks about the cluster
        patch(f"airflow.providers.amazon.aws.{kind}.emr.get_log_uri").start()
    patch("time.sleep", lambda _: None).start()
    gc.set_threshold(200_000)


def run(server: Server, number: int, path: Path, failing: str) -> dict[str, Any]:
    from airflow.dag_processing.dagbag import DagBag

    # Airflow reads the whole folder for each run, so it holds one DAG at a time.
    folder = HOME / "dags"
    shutil.copytree(path.parent, folder, dirs_exist_ok=True)
    importlib.invalidate_caches()
    bag = DagBag(folder / path.name)
    if bag.import_errors:
        raise SystemExit(bag.import_errors)
    (dag,) = bag.dags.values()

    EVENTS.write_text("")
    os.environ["FAILING"] = failing
    server.emr = Emr(run_step)
    server.job_runs = JobRuns(run_step)
    # The scheduler does not run an EmptyOperator either.
    empty = "|".join(re.escape(task.task_id) for task in dag.tasks if task.task_type == "EmptyOperator")
    day = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)
    dag_run = dag.test(logical_date=day, mark_success_pattern=empty or None)
    server.emr.drain()
    server.job_runs.drain()
    return {
        "Events": EVENTS.read_text().splitlines(),
        "States": {instance.task_id: instance.state for instance in dag_run.get_task_instances()},
        "Failed": dag_run.state == "failed",
    }


def main() -> None:
    server = Server()
    set_up(server)
    requests = json.loads(Path(sys.argv[1]).read_text())
    results = [run(server, number, Path(r["Path"]), r["Failing"]) for number, r in enumerate(requests)]
    Path(sys.argv[2]).write_text(json.dumps(results))


if __name__ == "__main__":
    main()
