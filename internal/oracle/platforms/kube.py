"""A Kubernetes API server with the Spark operator. Kubeflow's models read each application."""

import json
import re
from typing import Any

from course import Job
from record import AIRFLOW_3, FAIL, note
from web import NotFound, Request, require, route

APPLICATIONS = "/apis/sparkoperator.k8s.io/v1beta2/namespaces/default/sparkapplications"
PODS = "/api/v1/namespaces/default/pods"
TIME = "2026-01-01T00:00:00Z"

_pods: dict[str, dict[str, Any]] = {}
_jobs: dict[str, Job] = {}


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
    _jobs[name + "-driver"] = Job(fails=f'"{FAIL}"' in json.dumps(spec))
    _pods[name + "-driver"] = {
        "metadata": {"name": name + "-driver", "namespace": "default", "labels": spec["driver"]["labels"]},
        "spec": {"containers": [{"name": "spark-kubernetes-driver", "image": spec["image"]}]},
    }
    return request.body


def look_at(name: str) -> dict[str, Any]:
    """Return a driver's pod as it is now."""
    if name not in _pods:
        raise NotFound
    pod, phase = _pods[name], _jobs[name].poll().capitalize()
    state: dict[str, Any] = {"terminated": {"exitCode": int(phase == "Failed"), "startedAt": TIME, "finishedAt": TIME}}
    if phase == "Running":
        state = {"running": {"startedAt": TIME}}
    container = {**pod["spec"]["containers"][0], "imageID": "id", "ready": False, "restartCount": 0, "state": state}
    pod["status"] = {"phase": phase, "containerStatuses": [container]}
    return pod


@route(f"GET {APPLICATIONS}/(.*)/status")
def status(request: Request, name: str) -> Any:
    # The application lags behind its pod, so the task must learn of a failure from there.
    return {"status": {"applicationState": {"state": "RUNNING"}}}


@route(f"DELETE {APPLICATIONS}/(.*)")
def delete(request: Request, name: str) -> Any:
    if not _pods.pop(name + "-driver", None):
        raise NotFound
    note("delete", {"name": name})
    _jobs[name + "-driver"].cancel()
    return {}


def meets(pod: dict[str, Any], term: str) -> bool:
    """Tell whether a driver meets one term of a label selector."""
    labels = pod["metadata"]["labels"] | {"spark-role": "driver"}
    if term.startswith("!"):
        return term[1:] not in labels
    key, sign, value = re.split("(!?=)", term, maxsplit=1)
    return (labels.get(key) == value) == (sign == "=")


@route(f"GET {PODS}")
def pods(request: Request) -> Any:
    selector = request.query["labelSelector"].split(",")

    selected = [look_at(name) for name, pod in list(_pods.items()) if all(meets(pod, term) for term in selector)]
    return {"items": [pod for pod in selected if pod["status"]["phase"] != "Failed"]}


@route(f"GET {PODS}/([^/]*)")
def pod(request: Request, name: str) -> Any:
    return look_at(name)


@route(f"PATCH {PODS}/([^/]*)")
def label(request: Request, name: str) -> Any:
    pod = look_at(name)
    pod["metadata"]["labels"] |= request.body["metadata"]["labels"]
    return pod


@route(f"GET {PODS}/.*/log")
def log(request: Request) -> Any:
    return f"{TIME} done\n"


@route("GET /api/v1/namespaces/default/events")
def events(request: Request) -> Any:
    return {"metadata": {}, "items": []}
