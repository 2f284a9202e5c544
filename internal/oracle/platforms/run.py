"""Runs the DAG of each file in $AIRFLOW_HOME/scenarios against the stand-ins.

Usage: run.py RESULT.json. The result holds each task's state and what it sent.
"""

import contextlib
import gc
import json
import os
import runpy
import socket
import sys
import time
from pathlib import Path
from typing import Any

import hdinsight
import kube  # noqa: F401
import record
import stores
import web
import workspace  # noqa: F401

HOME = Path(os.environ["AIRFLOW_HOME"])


def confine_to_loopback() -> None:
    """Let a cluster's host names lead to loopback, and no other name anywhere."""
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, *args: Any, **kwargs: Any) -> Any:
        if str(host).endswith("-ssh.azurehdinsight.net"):
            record.note("ssh", {"host": host})
        elif not str(host).endswith(".azurehdinsight.net") and host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(f"{host} is not loopback")
        return resolve("127.0.0.1", *args, **kwargs)

    socket.getaddrinfo = getaddrinfo


def configure(port: int, ssh_port: int) -> None:
    url, login = f"http://127.0.0.1:{port}", {"login": hdinsight.LOGIN, "password": hdinsight.PASSWORD}
    azure = f"AccountName=account;AccountKey=ZHVtbXk=;BlobEndpoint={url}/account;DfsEndpoint={url}/account"
    kube_config = {
        "clusters": [{"name": "c", "cluster": {"server": url}}],
        "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "current-context": "c",
    }
    connections = {
        "hdinsight_livy": {"conn_type": "livy", "host": "http://{cluster}.azurehdinsight.net", "port": port, **login},
        "hdinsight_ssh": {"conn_type": "ssh", "port": ssh_port, "extra": {"no_host_key_check": True}, **login},
        "wasb_default": {"conn_type": "wasb", "extra": {"connection_string": azure}},
        "adls_default": {"conn_type": "adls", "extra": {"connection_string": azure}},
        "google_cloud_default": {"conn_type": "google_cloud_platform", "extra": {"is_anonymous": True, "project": "acme"}},
        "databricks_default": {"conn_type": "databricks", "host": "127.0.0.1", "schema": "http", "port": port, "password": "dummy-token"},
        "kubernetes_default": {"conn_type": "kubernetes", "extra": {"kube_config": json.dumps(kube_config)}},
        "spark_default": {"conn_type": "spark", "host": "local[*]"},
    }
    variables = {
        "hdinsight_resource_group": "data team",
        "azure_storage_account": "account",
        "dataproc_region": "europe-west1",
        "spark_image": "spark:3.5",
        "local_storage_root": str(HOME / "storage"),
    }
    os.environ.update({f"AIRFLOW_CONN_{name.upper()}": json.dumps(value) for name, value in connections.items()})
    os.environ.update({f"AIRFLOW_VAR_{name.upper()}": value for name, value in variables.items()})
    os.environ["STORAGE_EMULATOR_HOST"] = os.environ["AWS_ENDPOINT_URL"] = url


def run_scenarios() -> dict[str, Any]:
    result = {}
    (HOME / "dags").mkdir()
    for source in sorted((HOME / "scenarios").glob("*.py")):
        file = source.rename(HOME / "dags" / source.name)  # alone, since each run parses the whole folder
        dag = runpy.run_path(str(file))["dag"]
        result[dag.dag_id] = {
            task.task_id: {"state": task.state, "calls": record.calls(dag.dag_id, task.task_id)}
            for task in dag.test().get_task_instances()
        }
        file.unlink()
    return result


def main() -> None:
    gc.disable()  # it would only walk the SDKs, again and again
    confine_to_loopback()
    record.install_programs()
    stores.write_files(HOME / "storage")
    port = web.serve()
    configure(port, hdinsight.serve_ssh())

    import dataproc
    from airflow.utils import db

    dataproc.connect(port)
    db.initdb()
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(float(seconds), 0.02))  # operators wait long between polls

    with contextlib.ExitStack() as stack:
        if any((HOME / "scenarios").glob("deferred_*.py")):
            import scheduler

            stack.enter_context(scheduler.running())
        Path(sys.argv[1]).write_text(json.dumps(run_scenarios()))


if __name__ == "__main__":
    main()
