"""A Databricks workspace's Jobs API. The SDK's own types read each request."""

import json
from typing import Any

from record import AIRFLOW_3, FAIL, note
from web import Request, require, route

_runs: list[str] = []


def validate(task: dict[str, Any]) -> None:
    from databricks.sdk.service.jobs import SubmitTask

    # The SDK drops what it does not know.
    require(SubmitTask.from_dict(task).as_dict() == task, "unknown field of a task")


@route(r"POST /api/2\.\d/jobs/runs/submit")
def submit(request: Request) -> Any:
    require(set(request.body) == {"run_name", "tasks"}, "unknown field")
    for task in request.body["tasks"]:
        if AIRFLOW_3:
            validate(task)
        require(("new_cluster" in task) != ("existing_cluster_id" in task), "not one cluster")
    note("run", request.body)
    _runs.append("FAILED" if f'"{FAIL}"' in json.dumps(request.body) else "SUCCESS")
    return {"run_id": len(_runs)}


@route(r"GET /api/2\.\d/jobs/runs/get")
def run(request: Request) -> Any:
    state = {"life_cycle_state": "TERMINATED", "result_state": _runs[int(request.query["run_id"]) - 1], "state_message": ""}
    return {"run_page_url": "http://127.0.0.1/run", "state": state, "tasks": []}
