"""Gives steps to the function that a converted DAG has for them: runtime.py IN.json OUT.json.

It tells which operator each step gets. Airflow is a stand-in here, which only takes notes.
"""

import json
import logging
import runpy
import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock, patch

OPERATORS = {
    "google.cloud.operators.dataproc": "DataprocSubmitJobOperator",
    "apache.livy.operators.livy": "LivyOperator",
    "ssh.operators.ssh": "SSHOperator",
    "apache.spark.operators.spark_submit": "SparkSubmitOperator",
    "standard.operators.bash": "BashOperator",
}


def outcome(function: Any, arguments: dict[str, Any], step: object) -> dict[str, Any]:
    noted: dict[str, Any] = {"Warnings": []}
    made = MagicMock()

    def operator(name: str) -> Any:
        def make(task_id: str, **given: object) -> MagicMock:
            noted.update(Class=name, Arguments=given)
            return made

        return make

    for module, name in OPERATORS.items():
        setattr(sys.modules["airflow.providers." + module], name, operator(name))
    log = logging.getLogger("airflow.task")
    with patch.object(log, "warning", lambda _, name, text: noted["Warnings"].append(text)):
        try:
            function(**arguments | {"steps": repr([step])}, task=made, ti=made)
        except ValueError as refusal:
            return {"Refusal": str(refusal).partition("): ")[2]}
    return noted



def main() -> None:
    for module in ["exceptions", *("providers." + name for name in OPERATORS)]:
        sys.modules["airflow." + module] = MagicMock()
    sys.modules["airflow"] = MagicMock()
    request = json.loads(Path(sys.argv[1]).read_text())
    file = Path(sys.argv[2]).with_name("function.py")
    file.write_text(request["Function"])
    scope = runpy.run_path(str(file))
    results = [outcome(scope["run_steps"], request["Arguments"], step) for step in request["Steps"]]
    Path(sys.argv[2]).write_text(json.dumps(results))


if __name__ == "__main__":
    main()
