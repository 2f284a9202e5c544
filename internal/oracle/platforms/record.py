"""Keeps what each task sends, whether to a server of this process or to a program."""

import os
import shutil
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

FAIL = "FAIL"
# Only this environment has Databricks' and Kubeflow's types. The other has the same providers.
AIRFLOW_3 = version("apache-airflow").startswith("3.")
PROGRAMS = ["az", "beeline", "hadoop", "program", "spark-submit", "sudo"]

_folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
_calls: dict[str, list[dict[str, Any]]] = defaultdict(list)


def note(to: str, body: Any) -> None:
    """Record a request of the running task."""
    task = os.environ["AIRFLOW_CTX_DAG_ID"] + "/" + os.environ["AIRFLOW_CTX_TASK_ID"]
    _calls[task].append({"to": to, "body": body})


def install_programs() -> None:
    """Put the recording program on PATH under each of its names."""
    for name in PROGRAMS:
        shutil.copy(Path(__file__).with_name("program.sh"), _folder / name)
        (_folder / name).chmod(0o755)
    os.environ["PATH"] = f"{_folder}{os.pathsep}{os.environ['PATH']}"
    os.environ["RECORDS"] = str(_folder)
    os.environ["TASK_PID"] = str(os.getpid())


def calls(dag: str, task: str) -> list[dict[str, Any]]:
    """Return a task's requests, and then its runs of programs."""
    found = list(_calls[f"{dag}/{task}"])
    log = _folder / f"{dag}.{task}.calls"
    fields = log.read_bytes().decode().split("\0")[:-1] if log.exists() else []
    while fields:
        count, name, java_options, *fields = fields
        found.append({"to": name, "body": {"args": fields[: int(count)], "java": java_options}})
        fields = fields[int(count) :]
    return found
