"""One HTTP server on loopback, which hands each request to the stand-in of its path."""

import json
import re
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import course


@dataclass
class Request:
    headers: Message
    query: dict[str, str]
    body: Any


class NotFound(Exception):
    pass


Handler = Callable[..., Any]
_routes: list[tuple[str, int, Handler]] = []


def route(pattern: str, status: int = 200) -> Callable[[Handler], Handler]:
    """Serve "METHOD /path" by a function of the request and the pattern's groups.

    It returns JSON, or text. Any exception but NotFound refuses the request.
    """

    def register(handler: Handler) -> Handler:
        _routes.append((pattern, status, handler))
        return handler

    return register


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


class _Dispatcher(BaseHTTPRequestHandler):
    def dispatch(self) -> None:
        url = urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.headers, dict(parse_qsl(url.query)), json.loads(data) if data else None)
        status = 404
        answer: Any = {"error": {"code": 404, "message": "not found"}}
        for pattern, success, handler in _routes:
            if match := re.fullmatch(pattern, f"{self.command} {unquote(url.path)}"):
                if self.command == "GET" and course.falters(url.path):
                    status, answer = 502, "Bad Gateway"
                    break
                try:
                    status, answer = success, handler(request, *match.groups())
                except NotFound:
                    pass
                except Exception as error:  # noqa: BLE001
                    traceback.print_exc()
                    status, answer = 400, {"error": {"code": 400, "message": str(error)}}
                break
        is_text = isinstance(answer, str)
        data = (str(answer) if is_text else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/xml" if is_text else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("x-ms-blob-type", "BlockBlob")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PATCH = do_DELETE = dispatch

    def log_message(self, format: str, *args: Any) -> None:
        pass


def serve() -> int:
    """Start the server and return its port."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Dispatcher)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
