"""Runs a DAG in Airflow, then each DAG that its feeds trigger, and prints a table.

Usage: run_dags.py FOLDER SETUP.sql DAG_ID TABLE

The DAGs lie in FOLDER/dags. Airflow's home, its log and the SQLite database of the
connection "warehouse" are made beside them. No server is started: Airflow records
which DAGs an asset triggers, and this script starts those in the scheduler's place.
"""

import json
import os
import sqlite3
import sys
from pathlib import Path
from typing import TextIO


def configure(folder: Path) -> None:
    os.environ.update(
        AIRFLOW_HOME=str(folder / "airflow"),
        AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"sqlite:///{folder}/airflow/airflow.db",
        AIRFLOW__CORE__DAGS_FOLDER=str(folder / "dags"),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION="false",
        AIRFLOW_CONN_WAREHOUSE=json.dumps({"conn_type": "sqlite", "host": str(folder / "warehouse.db")}),
        AIRFLOW_CONN_SPARK_DEFAULT=json.dumps({"conn_type": "spark", "host": "local[1]"}),
    )


def run(first: str, out: TextIO) -> None:
    # Airflow reads its configuration when it is imported.
    from airflow.dag_processing.bundles.manager import DagBundlesManager
    from airflow.dag_processing.dagbag import BundleDagBag, sync_bag_to_db
    from airflow.models.asset import AssetDagRunQueue
    from airflow.utils.db import initdb
    from airflow.utils.session import create_session

    initdb()
    DagBundlesManager().sync_bundles_to_db()
    folder = Path(os.environ["AIRFLOW__CORE__DAGS_FOLDER"])
    bag = BundleDagBag(folder, bundle_path=folder, bundle_name="dags-folder")
    if bag.import_errors:
        raise RuntimeError(bag.import_errors)
    sync_bag_to_db(bag, "dags-folder", None)

    queue = [first]
    for dag_id in queue:
        state = bag.dags[dag_id].test().state
        print(f"{dag_id}: {state}", file=out, flush=True)
        if state != "success":
            raise RuntimeError(f"the run of {dag_id} failed")
        with create_session() as session:
            queue += sorted({row.target_dag_id for row in session.query(AssetDagRunQueue)} - set(queue))


def main(folder: Path, setup: Path, first: str, table: str) -> None:
    warehouse = sqlite3.connect(folder / "warehouse.db")
    warehouse.executescript(setup.read_text())
    configure(folder)

    out = os.fdopen(os.dup(1), "w")
    print(f"Airflow's log is {folder / 'airflow.log'}", file=out, flush=True)
    with open(folder / "airflow.log", "w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    run(first, out)

    rows = warehouse.execute(f"SELECT * FROM {table} ORDER BY 1")
    for row in [[column[0] for column in rows.description], *rows]:
        print(" | ".join("NULL" if value is None else str(value) for value in row), file=out, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
