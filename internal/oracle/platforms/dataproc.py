"""Dataproc's REST API. Its own protos parse each request."""

import asyncio
import functools
import json
import re
import subprocess
from types import SimpleNamespace
from typing import Any

import course
from airflow.providers.google.cloud.hooks.dataproc import (
    DataprocAsyncHook,
    DataprocHook,
)
from google.auth.credentials import AnonymousCredentials
from google.cloud import dataproc_v1
from google.cloud.dataproc_v1.services.cluster_controller.transports import (
    ClusterControllerRestTransport,
)
from google.cloud.dataproc_v1.services.job_controller.transports import (
    JobControllerRestTransport,
)
from record import FAIL, note
from web import NotFound, Request, require, route

REGION = "/v1/projects/acme/regions/europe-west1"

STATES = {"running": "RUNNING", "succeeded": "DONE", "failed": "ERROR", "cancelled": "CANCELLED"}

_clusters = {"standing": "RUNNING"}
_tried: set[str] = set()
_jobs: list[course.Job] = []


def connect(port: int) -> None:
    """Give the hook clients that speak to loopback; a connection cannot name an endpoint."""
    options = {"host": f"127.0.0.1:{port}", "url_scheme": "http", "credentials": AnonymousCredentials()}
    clusters = dataproc_v1.ClusterControllerClient(transport=ClusterControllerRestTransport(**options))
    jobs = dataproc_v1.JobControllerClient(transport=JobControllerRestTransport(**options))
    DataprocHook.get_cluster_client = lambda self, region=None: clusters
    DataprocHook.get_job_client = lambda self, region=None: jobs

    async def get_job_client(self: Any, region: str) -> Any:
        return SimpleNamespace(get_job=functools.partial(asyncio.to_thread, jobs.get_job))

    DataprocAsyncHook.get_job_client = get_job_client  # the SDK's own speaks only gRPC


def _plain(message: Any) -> Any:
    options = {"preserving_proto_field_name": True, "use_integers_for_enums": False}
    return json.loads(type(message).to_json(message, always_print_fields_with_no_presence=False, **options))


def _done(kind: str) -> Any:
    return {"name": "operation", "done": True, "response": {"@type": "type.googleapis.com/" + kind}}


@route(f"POST {REGION}/clusters")
def create(request: Request) -> Any:
    cluster = dataproc_v1.Cluster.from_json(json.dumps(request.body))
    require(re.fullmatch(r"[a-z]([-a-z0-9]{0,49}[a-z0-9])?", cluster.cluster_name), "bad name")
    note("create", _plain(cluster))
    if course.task() == course.HALF_MADE and cluster.cluster_name not in _tried:
        _tried.add(cluster.cluster_name)
        _clusters[cluster.cluster_name] = "ERROR"
        return {"name": "operation", "done": True, "error": {"code": 13, "message": "a worker did not start"}}
    _clusters[cluster.cluster_name] = "RUNNING"
    return _done("google.cloud.dataproc.v1.Cluster")


@route(f"GET {REGION}/clusters/(.*)")
def describe(request: Request, name: str) -> Any:
    if name not in _clusters:
        raise NotFound
    return {"clusterName": name, "status": {"state": _clusters[name]}}


@route(f"DELETE {REGION}/clusters/(.*)")
def delete(request: Request, name: str) -> Any:
    describe(request, name)
    note("delete", {"cluster_name": name})
    del _clusters[name]
    return _done("google.protobuf.Empty")


def pig_sh(query: str) -> bool:
    """Run `sh WORD 'STRING'` as Pig 0.17 does, and tell whether it succeeded."""
    query = re.sub(r"(\\\\)|\\u([0-9a-f]{4})", lambda m: m[1] or chr(int(m[2], 16)), query)
    require(not re.search(r"(?<!\\)\$", query), "Pig would look for a parameter")
    query = query.replace("\\$", "$")
    statement = re.fullmatch(r"sh (\w+) '((?:[^'\\\n\r]|\\[ntbrf\\'])*)'", query)
    if not statement:
        raise ValueError("not a statement of Pig")
    escapes = {"n": "\n", "t": "\t", "b": "\b", "r": "\n", "f": "\f"}
    script = re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), statement[2])
    return subprocess.run(["sh", "-c", f" {statement[1]} {script}"], stdin=subprocess.DEVNULL, check=False).returncode == 0


@route(f"POST {REGION}/jobs:submit")
def submit(request: Request) -> Any:
    job = dataproc_v1.SubmitJobRequest.from_json(json.dumps(request.body)).job
    describe(request, job.placement.cluster_name)
    note("job", _plain(job))
    succeeds = f'"{FAIL}"' not in json.dumps(request.body) and all(map(pig_sh, job.pig_job.query_list.queries))
    _jobs.append(course.Job(fails=not succeeds))
    return {"reference": {"jobId": str(len(_jobs) - 1)}, "status": {"state": "PENDING"}}


@route(rf"GET {REGION}/jobs/(\d+)")
def job(request: Request, number: str) -> Any:
    return {"status": {"state": STATES[_jobs[int(number)].poll()]}}


@route(rf"POST {REGION}/jobs/(\d+):cancel")
def cancel(request: Request, number: str) -> Any:
    _jobs[int(number)].cancel()
    return {}
