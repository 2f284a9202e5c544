"""A Kubernetes API server with the Spark operator. Kubeflow's models read each application."""

import json
import re
from typing import Any

from record import AIRFLOW_3, FAIL, note
from web import NotFound, Request, require, route

APPLICATIONS = "/apis/sparkoperator.k8s.io/v1beta2/namespaces/default/sparkapplications"
PODS = "/api/v1/namespaces/default/pods"
TIME = "2026-01-01T00:00:00Z"

_pods: dict[str, dict[str, Any]] = {}


def validate(application: dict[str, Any]) -> None:
    from kubeflow_spark_api.models import SparkV1beta2SparkApplication

    # The models drop what they do not know, as the API server does with the operator's spec.labels.
    wanted = {**application, "spec": {key: value for key, value in application["spec"].items() if key != "labels"}}
    known = SparkV1beta2SparkApplication.model_validate(wanted).model_dump(by_alias=True, exclude_unset=True)
    require(known == wanted, f"unknown field: {known} != {wanted}")


def expand(text: str, env: dict[str, str]) -> str:
    """Return an argument as the kubelet hands it to a container."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[0] == "$$" else env.get(m[1], m[0]), text)


@route(f"POST {APPLICATIONS}", status=201)
def create(request: Request) -> Any:
    name, spec = request.body["metadata"]["name"], request.body["spec"]
    require(re.fullmatch(r"[a-z][-a-z0-9]{0,62}", name + "-driver"), "bad name")
    if AIRFLOW_3:
        validate(request.body)
    received = [expand(argument, {"HOME": "/root"}) for argument in spec.get("arguments", [])]
    note("application", {**request.body, "received": received})
    failed = f'"{FAIL}"' in json.dumps(spec)
    container = {"name": "spark-kubernetes-driver", "image": spec["image"]}
    ended = {"terminated": {"exitCode": int(failed), "startedAt": TIME, "finishedAt": TIME}}
    _pods[name + "-driver"] = {
        "metadata": {"name": name + "-driver", "namespace": "default", "labels": spec["driver"]["labels"]},
        "spec": {"containers": [container]},
        "status": {
            "phase": "Failed" if failed else "Succeeded",
            "containerStatuses": [{**container, "imageID": "id", "ready": False, "restartCount": 0, "state": ended}],
        },
    }
    return request.body


@route(f"GET {APPLICATIONS}/(.*)/status")
def status(request: Request, name: str) -> Any:
    # The application lags behind its pod, so the task must learn of a failure from there.
    return {"status": {"applicationState": {"state": "RUNNING"}}}


@route(f"DELETE {APPLICATIONS}/(.*)")
def delete(request: Request, name: str) -> Any:
    if not _pods.pop(name + "-driver", None):
        raise NotFound
    note("delete", {"name": name})
    return {}


@route(f"GET {PODS}")
def pods(request: Request) -> Any:
    task = re.findall(r"task_id=([^,]*)", request.query["labelSelector"])
    running = [pod for pod in _pods.values() if pod["status"]["phase"] != "Failed"]
    return {"items": [pod for pod in running if pod["metadata"]["labels"]["task_id"] in task]}


@route(f"(?:GET|PATCH) {PODS}/([^/]*)")
def pod(request: Request, name: str) -> Any:
    return _pods[name]


@route(f"GET {PODS}/.*/log")
def log(request: Request) -> Any:
    return f"{TIME} done\n"


@route("GET /api/v1/namespaces/default/events")
def events(request: Request) -> Any:
    return {"metadata": {}, "items": []}
