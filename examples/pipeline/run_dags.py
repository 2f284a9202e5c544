"""Runs a DAG in Airflow, then each DAG that its feeds trigger, and prints what each task computed.

Usage: run_dags.py FOLDER DAG_ID

The DAGs lie in FOLDER/dags. Airflow's home and its log are made beside them, and so is the
DuckDB database of the connection "warehouse", unless AIRFLOW_CONN_WAREHOUSE names another.
No server is started: Airflow records which DAGs an asset triggers, and this script starts
those in the scheduler's place.
"""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any, TextIO


def configure(folder: Path) -> None:
    os.environ.update(
        AIRFLOW_HOME=str(folder / "airflow"),
        AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"sqlite:///{folder}/airflow/airflow.db",
        AIRFLOW__CORE__DAGS_FOLDER=str(folder / "dags"),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION="false",
        AIRFLOW_CONN_SPARK_DEFAULT=json.dumps({"conn_type": "spark", "host": "local[1]"}),
    )
    os.environ.setdefault("AIRFLOW_CONN_WAREHOUSE", json.dumps({"conn_type": "duckdb", "host": str(folder / "warehouse.duckdb")}))


def divert_output(log: Path) -> TextIO:
    """Sends all that Airflow prints to a file, and returns the real standard output. An uncaught error is still shown."""
    out = os.fdopen(os.dup(1), "w", buffering=1)
    errors = os.fdopen(os.dup(2), "w", buffering=1)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.excepthook = lambda kind, error, trace: traceback.print_exception(kind, error, trace, file=errors)
    return out


def load_dags(folder: Path) -> dict[str, Any]:
    configure(folder)  # Airflow reads its configuration when it is imported
    from airflow.dag_processing.bundles.manager import DagBundlesManager
    from airflow.dag_processing.dagbag import BundleDagBag, sync_bag_to_db
    from airflow.utils.db import initdb

    if not (folder / "airflow" / "airflow.db").exists():
        initdb()
    DagBundlesManager().sync_bundles_to_db()
    bag = BundleDagBag(folder / "dags", bundle_path=folder / "dags", bundle_name="dags-folder")
    if bag.import_errors:
        raise RuntimeError(bag.import_errors)
    sync_bag_to_db(bag, "dags-folder", None)
    return bag.dags


def run(dag: Any) -> Any:
    dag_run = dag.test()
    if dag_run.state != "success":
        raise RuntimeError(f"the run of {dag.dag_id} failed")
    return dag_run


def outcomes(dag: Any, dag_run: Any) -> dict[str, dict[str, int]]:
    """Returns the numbers of partitions that each task reports."""
    instances = {instance.task_id: instance for instance in dag_run.get_task_instances()}
    returned = {task.task_id: instances[task.task_id].xcom_pull(task.task_id) for task in dag.topological_sort()}
    return {task_id: outcome for task_id, outcome in returned.items() if outcome}


def triggered() -> set[str]:
    from airflow.models.asset import AssetDagRunQueue
    from airflow.utils.session import create_session

    with create_session() as session:
        return {row.target_dag_id for row in session.query(AssetDagRunQueue)}


def main(folder: Path, first: str) -> None:
    print(f"Airflow's log is {folder / 'airflow.log'}", flush=True)
    out = divert_output(folder / "airflow.log")
    dags = load_dags(folder)
    queue = [first]
    for dag_id in queue:
        dag_run = run(dags[dag_id])
        print(f"{dag_id}: {dag_run.state}", file=out)
        for task_id, outcome in outcomes(dags[dag_id], dag_run).items():
            print(f"  {task_id}: computed {outcome['computed']}, kept {outcome['kept']}", file=out)
        queue += sorted(triggered() - set(queue))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
