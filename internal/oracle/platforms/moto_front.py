"""EMR Serverless on loopback. botocore's model judges each request, and moto answers it.

What moto lacks is added here: idempotency tokens, states that take time, and faults.
The name of an application or a job says which fault it meets.
"""

import json
import os
import re
import signal
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import botocore.session
from botocore.awsrequest import AWSRequest
from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.botocore_stubber import BotocoreStubber
from moto.emrserverless.models import emrserverless_backends

REGION = "eu-west-1"
MODEL = botocore.session.get_session().get_service_model("emr-serverless")
BACKEND = emrserverless_backends[DEFAULT_ACCOUNT_ID][REGION]

Answer = tuple[int, dict[str, Any]]
requests: list[dict[str, Any]] = []
_answers_by_token: dict[str, Answer] = {}
_polls: Counter[str] = Counter()


def check(value: Any, shape: Any) -> None:
    """Raise if a value breaks its shape. A client checks neither patterns nor upper limits."""
    limits = shape.metadata
    size = value if isinstance(value, int) else len(value)
    if not limits.get("min", size) <= size <= limits.get("max", size):
        raise ValueError(f"{shape.name} has the size {size}")
    if shape.type_name == "structure":
        for key, member in value.items():
            check(member, shape.members[key])
    elif shape.type_name == "map":
        for key, member in value.items():
            check(key, shape.key)
            check(member, shape.value)
    elif shape.type_name == "list":
        for member in value:
            check(member, shape.member)
    elif "pattern" in limits and not re.fullmatch(limits["pattern"], value):
        raise ValueError(f"{shape.name} may not be {value!r}")


def operation_of(method: str, path: str) -> tuple[Any, dict[str, str]]:
    """Return the operation at a path, and the members that the path holds."""
    for name in MODEL.operation_names:
        operation = MODEL.operation_model(name)
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", operation.http["requestUri"])
        if operation.http["method"] == method and (found := re.fullmatch(pattern, path)):
            return operation, found.groupdict()
    raise ValueError(f"there is no {method} {path}")


def error(status: int, code: str, message: str = "") -> Answer:
    return status, {"__type": code, "message": message}


def poll_application(application_id: str) -> Answer | None:
    application = BACKEND.get_application(application_id)
    _polls[application_id] += 1
    if _polls[application_id] == 1 and application.name.startswith("half-made"):
        return error(403, "AccessDeniedException")
    if _polls[application_id] == 3:
        application.state = "CREATED"
    return None


def poll_job(application_id: str, job_id: str) -> Answer | None:
    job = BACKEND.get_job_run(application_id, job_id)
    _polls[job_id] += 1
    if job.name == "flaky" and _polls[job_id] <= 8:  # more than a client tries by default
        return error(500, "InternalServerException")
    if job.name == "killed" and _polls[job_id] == 1:
        os.kill(os.getpid(), signal.SIGTERM)  # the task runs in this process
    if job.name not in ("killed", "endless") and job.state == "RUNNING" and _polls[job_id] > 1:
        job.state = "FAILED" if job.name == "fails" else "SUCCESS"
    return None


def ask_moto(method: str, url: str, headers: dict[str, str], data: bytes) -> Answer:
    """Call moto within this process. The host's name only tells it the service."""
    request = AWSRequest(method, f"https://emr-serverless.{REGION}.amazonaws.com{url}", headers, data).prepare()
    status, _, body = BotocoreStubber().process_request(request)
    return status, json.loads(body or "{}")


def answer(method: str, url: str, headers: dict[str, str], data: bytes) -> Answer:
    operation, members = operation_of(method, url.partition("?")[0])
    members |= json.loads(data or "{}")
    check(members, operation.input_shape)
    if "Credential=production/" not in headers["Authorization"] or f"/{REGION}/" not in headers["Authorization"]:
        raise ValueError("the request is for another account or region")
    requests.append({"operation": operation.name, "body": members, "async": "aiobotocore" in headers["User-Agent"]})
    if members.get("clientToken") in _answers_by_token:
        return _answers_by_token[members["clientToken"]]
    if operation.name == "GetApplication" and (fault := poll_application(members["applicationId"])):
        return fault
    if operation.name == "GetJobRun" and (fault := poll_job(members["applicationId"], members["jobRunId"])):
        return fault

    status, body = ask_moto(method, url, headers, data)
    if status == 200 and operation.name == "CreateApplication":
        BACKEND.get_application(body["applicationId"]).state = "CREATING"
    if status == 200 and operation.name == "StartJobRun":
        BACKEND.get_job_run(body["applicationId"], body["jobRunId"]).state = "RUNNING"
        BACKEND.start_application(body["applicationId"])
    if "clientToken" in members:
        _answers_by_token[members["clientToken"]] = status, body
    return status, body


class _Handler(BaseHTTPRequestHandler):
    def dispatch(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, body = answer(self.command, self.path, dict(self.headers), data)
        except (ValueError, KeyError, TypeError) as problem:
            status, body = error(400, "ValidationException", repr(problem))
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = dispatch

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve() -> str:
    """Start the server and return its URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
