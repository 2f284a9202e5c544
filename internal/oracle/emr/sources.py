"""Tells what real operators hand to spark-submit: sources.py TASKS.json LINES.json.

A task with a bash_command runs in bash, where spark-submit only prints its words.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator

STAND_IN = """spark-submit() { printf '%s\\0' "$@"; }\n"""


def words(arguments: dict[str, Any]) -> list[str]:
    if command := arguments.get("bash_command"):
        printed = subprocess.run(["bash", "-c", STAND_IN + command], capture_output=True, text=True, check=True)
        return printed.stdout.split("\0")[:-1]
    operator = SparkSubmitOperator(task_id="job", **arguments)
    return list(operator._get_hook()._build_spark_submit_command(operator.application)[1:])


def main() -> None:
    os.environ["AIRFLOW_CONN_SPARK_DEFAULT"] = json.dumps({"conn_type": "spark", "host": "yarn"})
    tasks = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(json.dumps([words(task) for task in tasks]))


if __name__ == "__main__":
    main()
