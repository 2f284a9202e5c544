"""HDInsight's gateway to Livy, and its head node's SSH server."""

import base64
import socket
import subprocess
import threading
from typing import Any

import jsonschema
import paramiko
from course import Job
from record import FAIL, note
from web import Request, require, route

LOGIN, PASSWORD = "admin", "pa$$ 'w0rd\" of-the-cluster"

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_TEXTS = {"type": "array", "items": _TEXT}

# The body of POST /batches, after Livy's REST reference and its list of forbidden properties.
BATCH = {
    "type": "object",
    "required": ["file"],
    "additionalProperties": False,
    "properties": {
        **dict.fromkeys(["file", "proxyUser", "className", "driverMemory", "executorMemory", "queue", "name"], _TEXT),
        **dict.fromkeys(["args", "jars", "pyFiles", "files", "archives"], _TEXTS),
        **dict.fromkeys(["driverCores", "executorCores", "numExecutors"], _NUMBER),
        "conf": {
            "type": "object",
            "additionalProperties": _TEXT,
            "propertyNames": {"not": {"enum": ["spark.master", "spark.submit.deployMode"]}},
        },
    },
}

STATES = {"running": "running", "succeeded": "success", "failed": "dead", "cancelled": "killed"}

_batches: list[Job] = []
_started: set[str] = set()


@route("POST /livy/batches", status=201)
def submit(request: Request) -> Any:
    login = base64.b64encode(f"{LOGIN}:{PASSWORD}".encode()).decode()
    require(request.headers["Authorization"] == "Basic " + login, "wrong login")
    require(request.headers["X-Requested-By"], "no X-Requested-By")
    jsonschema.validate(request.body, BATCH)
    note("livy", {**request.body, "host": request.headers["Host"].partition(":")[0]})
    _batches.append(Job(fails=FAIL in request.body.get("args", [])))
    return {"id": len(_batches) - 1}


@route(r"GET /livy/batches/(\d+)(?:/state|/log)?")
def batch(request: Request, number: str) -> Any:
    job, started = _batches[int(number)], number in _started
    _started.add(number)
    return {"state": STATES[job.poll()] if started else "starting", "appId": "app", "total": 0, "log": []}


@route(r"DELETE /livy/batches/(\d+)")
def cancel(request: Request, number: str) -> Any:
    _batches[int(number)].cancel()
    return {"msg": "deleted"}


class _HeadNode(paramiko.ServerInterface):
    """Runs each command in a real shell."""

    def check_auth_password(self, username: str, password: str) -> int:
        return paramiko.AUTH_SUCCESSFUL if (username, password) == (LOGIN, PASSWORD) else paramiko.AUTH_FAILED

    def check_channel_request(self, kind: str, chanid: int) -> int:
        return paramiko.OPEN_SUCCEEDED

    def check_channel_pty_request(self, *terminal: Any) -> bool:
        return True

    def check_channel_exec_request(self, channel: paramiko.Channel, command: bytes) -> bool:
        def run() -> None:
            channel.recv(1)  # the client ends its input once it has the answer to this request
            channel.send_exit_status(subprocess.run([b"bash", b"-c", command], stdin=subprocess.DEVNULL, check=False).returncode)
            channel.close()

        threading.Thread(target=run, daemon=True).start()
        return True


def serve_ssh() -> int:
    """Start the SSH server and return its port."""
    listener, key = socket.create_server(("127.0.0.1", 0)), paramiko.ECDSAKey.generate()

    def accept() -> None:
        while True:
            transport = paramiko.Transport(listener.accept()[0])
            transport.add_server_key(key)
            transport.start_server(threading.Event(), _HeadNode())

    threading.Thread(target=accept, daemon=True).start()
    return listener.getsockname()[1]
