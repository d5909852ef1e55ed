"""A stand-in for Taskbay on loopback, which answers as each test tells it to."""

import contextlib
import dataclasses
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import taskbay_client
from taskbay_client import Taskbay

# This bounds a test that hangs. No test measures speed.
LIMIT_SECONDS = 30
PENDING = {
    "id": "call-1",
    "status": "pending",
    "approvalId": "request-1",
    "url": "http://127.0.0.1/request-1",
}


def allowed(args):
    return {"id": "call-1", "status": "allowed", "args": args, "receipt": "a.b.c"}


def as_javascript_reads(content):
    """1.0 becomes 1, as it does in the real server."""
    return json.loads(content, parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)


def raw(content):
    return lambda request: request.connection.sendall(content)


def respond(status, body=b"", **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    lines = "".join(
        f"{name}: {value}\r\n" for name, value in {"Content-Length": len(content), **named}.items()
    )
    return raw(f"HTTP/1.1 {status} X\r\n{lines}\r\n".encode() + content)


def approve(request):
    respond(200, allowed(request.body["args"]))(request)


def edit(**changes):
    """Approves with these arguments changed. One that is given as ... is removed."""

    def answer(request):
        args = {**request.body["args"], **changes}
        respond(200, allowed({name: value for name, value in args.items() if value is not ...}))(request)

    return answer


@dataclasses.dataclass
class Request:
    path: str
    headers: object
    body: object
    connection: object


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.connection.settimeout(LIMIT_SECONDS)
        request = Request(self.path, self.headers, as_javascript_reads(content or "null"), self.connection)
        is_ask = self.path.endswith("/calls")
        (self.server.asks if is_ask else self.server.others).append(request)
        answers = self.server.answers if is_ask else self.server.other_answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        with contextlib.suppress(ConnectionError):
            (respond(200, answer) if isinstance(answer, dict) else answer)(request)


class Server(ThreadingHTTPServer):
    """Gives its `answers` to asks in turn, and repeats the last. `other_answers` are for other routes."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.other_answers = [approve], [{}]
        self.asks, self.others = [], []

    @property
    def shown(self):
        return self.asks[0].body["args"]

    @property
    def reports(self):
        return [request.body for request in self.others]


@contextlib.contextmanager
def serving():
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(taskbay_client, "_FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(taskbay_client, "_POLL_GAP_SECONDS", 0.001)


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def taskbay(server):
    return Taskbay(server.url, "secret", outage_seconds=LIMIT_SECONDS)
