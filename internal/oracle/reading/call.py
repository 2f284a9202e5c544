"""Loads each DAG file that is named, and prints what each task's callable returns."""

import json
import os
import runpy
import sys
from typing import Any

from airflow.sdk.definitions._internal.contextmanager import DagContext


def results(path: str) -> dict[str, Any]:
    sys.path.append(os.path.dirname(path))
    DagContext.current_autoregister_module_name = "__main__"
    DagContext.autoregistered_dags.clear()
    runpy.run_path(path)
    ((dag, _),) = DagContext.autoregistered_dags
    return {task.task_id: repr(task.python_callable(*task.op_args, **task.op_kwargs)) for task in dag.tasks}


sys.dont_write_bytecode = True
with open(sys.argv[1], "w") as output:
    json.dump([results(path) for path in sys.argv[2:]], output)
