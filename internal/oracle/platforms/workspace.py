"""A Databricks workspace's Jobs API. The SDK's own types read each request."""

import json
from typing import Any

from course import Job
from record import AIRFLOW_3, FAIL, note
from web import Request, require, route

RESULTS = {"succeeded": "SUCCESS", "failed": "FAILED", "cancelled": "CANCELED"}

_runs: list[Job] = []
_tokens: dict[str, int] = {}


def validate(task: dict[str, Any]) -> None:
    from databricks.sdk.service.jobs import SubmitTask

    # The SDK drops what it does not know.
    require(SubmitTask.from_dict(task).as_dict() == task, "unknown field of a task")


@route(r"POST /api/2\.\d/jobs/runs/submit")
def submit(request: Request) -> Any:
    token = request.body.pop("idempotency_token")
    require(len(token) <= 64, "the token is too long")
    if token in _tokens:
        return {"run_id": _tokens[token]}
    require(set(request.body) == {"run_name", "tasks"}, "unknown field")
    for task in request.body["tasks"]:
        if AIRFLOW_3:
            validate(task)
        require(("new_cluster" in task) != ("existing_cluster_id" in task), "not one cluster")
    note("run", request.body)
    _runs.append(Job(fails=f'"{FAIL}"' in json.dumps(request.body)))
    _tokens[token] = len(_runs)
    return {"run_id": len(_runs)}


@route(r"GET /api/2\.\d/jobs/runs/get")
def run(request: Request) -> Any:
    fields = request.query or request.body  # the trigger sends a body
    result = RESULTS.get(_runs[int(fields["run_id"]) - 1].poll())
    state = {"life_cycle_state": "TERMINATED", "result_state": result} if result else {"life_cycle_state": "RUNNING"}
    return {"job_id": 1, "run_page_url": "http://127.0.0.1/run", "state": state | {"state_message": ""}, "tasks": []}


@route(r"POST /api/2\.\d/jobs/runs/cancel")
def cancel(request: Request) -> Any:
    _runs[int(request.body["run_id"]) - 1].cancel()
    return {}
