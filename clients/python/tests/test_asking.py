import asyncio
import pickle
import socket
import threading
import time
from decimal import Decimal

import pytest
from conftest import LIMIT_SECONDS, PENDING, allowed, approve, edit, raw, respond, serving

import taskbay_client
from taskbay_client import NotAllowedError, Taskbay, TaskbayError, WaitingCall

WAITING = WaitingCall("call-1", "request-1", PENDING["url"])


@pytest.fixture(params=["sync", "async"])
def ask(request):
    def ask(taskbay, args=None, **options):
        arguments = ("refund", args or {"amount": 20})
        if request.param == "sync":
            return taskbay.ask(*arguments, **options)
        return asyncio.run(taskbay.ask_async(*arguments, **options))

    return ask


def refusal_of(ask, *args):
    with pytest.raises(NotAllowedError) as raised:
        ask(*args)
    return raised.value


def test_waits_until_allowed_and_says_once_where(server, taskbay, ask):
    server.answers = [PENDING, PENDING, approve]
    waiting = []
    approval = ask(taskbay, key="k", session="s", context={"Due": Decimal("1.50")}, on_waiting=waiting.append)
    assert (approval.id, approval.args, approval.receipt) == ("call-1", {"amount": 20}, "a.b.c")
    assert not approval.edited
    assert waiting == [WAITING]
    sent = {"tool": "refund", "args": {"amount": 20}, "key": "k", "session": "s", "context": {"Due": "1.50"}}
    assert [one.body for one in server.asks] == [{**sent, "waitSeconds": wait} for wait in (0, 25, 25)]


def test_an_edit_comes_in_the_callers_types_and_as_the_json_of_the_receipt(server, taskbay, ask):
    server.answers = [edit(amount=12.5)]
    approval = ask(taskbay, {"amount": Decimal("20.00"), "rate": 1.0})
    assert repr(approval.args) == "{'amount': Decimal('12.5'), 'rate': 1.0}"
    assert repr(approval.json_args) == "{'amount': 12.5, 'rate': 1}"
    assert approval.edited


def test_an_outage_is_ridden_out_under_one_idempotency_key(server, taskbay, ask):
    outages = [
        raw(b""),
        raw(b"HTTP/1.1 200 OK\r\nContent-Le"),
        raw(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"id"'),
        raw(b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{"\r\n'),
        respond(502, b"<h1>Bad gateway</h1>"),
        respond(429, {"code": "rate_limited"}, Retry_After="0"),
        respond(503, Retry_After="Fri, 01 Jan 2027 00:00:00 GMT"),
    ]
    server.answers = [PENDING, *outages, approve]
    ask(taskbay)
    assert len(server.asks) == len(outages) + 2
    assert len({one.headers["Idempotency-Key"] for one in server.asks}) == 1
    ask(taskbay)
    assert len({one.headers["Idempotency-Key"] for one in server.asks}) == 2


def test_reads_an_answer_in_chunks(server, taskbay, ask):
    body = b'{"id":"call-1","status":"allowed","receipt":"a.b.c","args":{"amount":5}}'
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    server.answers = [raw(head + b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body))]
    assert ask(taskbay).args == {"amount": 5}


def test_a_dead_server_is_a_refusal(ask):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        assert refusal_of(ask, Taskbay(url, "secret", outage_seconds=0.05)).code == "unreachable"


def test_does_not_come_back_before_retry_after(server, taskbay, ask):
    server.answers = [respond(429, {"code": "rate_limited"}, Retry_After="3600"), approve]
    assert refusal_of(ask, taskbay).code == "unreachable"
    assert len(server.asks) == 1


def stay_silent(request):
    request.connection.recv(1)


def trickle(request):
    request.connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(LIMIT_SECONDS * 100):
        request.connection.sendall(b" ")
        time.sleep(0.01)


@pytest.mark.parametrize("answer", [stay_silent, trickle])
def test_an_attempt_is_bounded(server, ask, answer, monkeypatch):
    monkeypatch.setattr(taskbay_client, "_ANSWER_SECONDS", 0.2)
    server.answers = [answer]
    refusal = refusal_of(ask, Taskbay(server.url, "secret", outage_seconds=0))
    assert refusal.code == "unreachable"
    assert "no answer within 0.2 seconds" in str(refusal)


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [
        ({**PENDING, "status": "denied", "reason": "Too much."}, "denied", "It was denied: Too much."),
        ({**allowed({}), "status": "spent"}, "spent", "may have run before"),
        (respond(401, {"code": "unauthenticated", "detail": "Bad token."}), "unauthenticated", "Bad token."),
        (respond(429, {"code": "too_many_open_requests"}), "too_many_open_requests", "HTTP 429"),
        (respond(404, b"Not found"), "unexpected_answer", "HTTP 404"),
    ],
)
def test_a_refusal_is_final_and_gives_its_reason(server, taskbay, ask, answer, code, words):
    server.answers = [PENDING, answer, approve]
    refusal = pickle.loads(pickle.dumps(refusal_of(ask, taskbay)))
    assert refusal.code == code
    assert refusal.call.id == "call-1"
    assert str(refusal).startswith("The call to refund was not run. ")
    assert words in str(refusal)


@pytest.mark.parametrize(
    "answer",
    [
        respond(200, b"<h1>Sign in</h1>"),
        respond(200, [allowed({})]),
        respond(200, b'{"id":"1","status":"allowed","receipt":"r","args":{"amount":NaN}}'),
        respond(403, allowed({})),
        *({**allowed({}), "status": status} for status in ("Allowed", "approved", True, ["allowed"], None)),
        *({**allowed({}), "args": args} for args in (None, [], "{}")),
        *({**allowed({}), name: value} for name in ("id", "receipt") for value in (None, "", 1)),
    ],
)
def test_only_a_well_formed_allowed_is_permission(server, taskbay, ask, answer):
    server.answers = [answer]
    assert refusal_of(ask, taskbay).code == "unexpected_answer"


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(server, taskbay, ask, status):
    with serving() as other:
        server.answers = [respond(status, allowed({}), Location=f"{other.url}/api/v1/calls")]
        assert refusal_of(ask, taskbay).code == "redirected"
        assert other.asks == []


def test_many_calls_wait_at_once_and_a_cancelled_one_hangs_up(server, taskbay):
    count = 100
    arrived, hung_up = threading.Semaphore(0), threading.Semaphore(0)

    def hold(request):
        arrived.release()
        if request.connection.recv(1) == b"":
            hung_up.release()

    async def all_have(happened):
        for _ in range(count):
            assert await asyncio.to_thread(happened.acquire, timeout=LIMIT_SECONDS)

    ran = []

    @taskbay.guard(on_refusal=str)
    async def refund(amount):
        ran.append(amount)

    async def main():
        calls = [asyncio.create_task(refund(amount)) for amount in range(count)]
        await all_have(arrived)
        for call in calls:
            call.cancel()
        await all_have(hung_up)
        assert all(call.cancelled() for call in calls)

    server.answers = [hold]
    asyncio.run(main())
    assert (len(server.asks), server.others, ran) == (count, [], [])


def test_a_blocking_ask_works_inside_an_event_loop(taskbay):
    async def notebook_cell():
        return taskbay.ask("refund", {"amount": 1})

    assert asyncio.run(notebook_cell()).args == {"amount": 1}


def test_withdraws_from_an_async_on_waiting(server, taskbay):
    server.answers = [PENDING, {**PENDING, "status": "denied"}]
    with pytest.raises(NotAllowedError):
        asyncio.run(taskbay.ask_async("refund", {}, on_waiting=lambda call: taskbay.withdraw_async(call.id)))
    taskbay.withdraw("../a b")
    assert [one.path for one in server.others] == [
        "/api/v1/calls/call-1/withdraw",
        "/api/v1/calls/..%2Fa%20b/withdraw",
    ]


@pytest.mark.parametrize(("url", "path"), [(" {}/ \n", ""), ("{}//", ""), ("{}/under/", "/under")])
def test_stray_spaces_and_slashes_in_settings_are_ignored(server, monkeypatch, url, path):
    monkeypatch.setenv("TASKBAY_URL", url.format(server.url.upper()))
    monkeypatch.setenv("TASKBAY_TOKEN", " secret/\r\n")
    Taskbay().ask("refund", {})
    assert server.asks[0].path == f"{path}/api/v1/calls"
    assert server.asks[0].headers["Authorization"] == "Bearer secret"


@pytest.mark.parametrize(
    ("url", "token", "words"),
    [
        (" ", "secret", "Set TASKBAY_URL"),
        ("http://127.0.0.1", "", "Set TASKBAY_TOKEN"),
        ("http://127.0.0.1", "secret\r\nX: y", "Copy it again"),
        ("secret", "secret", "must look like"),
        ("localhost:3000", "secret", "must look like"),
        ("http://me:secret@127.0.0.1", "secret", "must look like"),
        ("http://127.0.0.1/?key=secret", "secret", "must look like"),
        ("http://127.0.0.1:secret", "secret", "must look like"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(url, token, words):
    with pytest.raises(TaskbayError, match=words) as raised:
        Taskbay(url, token)
    assert raised.value.code == "invalid_settings"
    assert "secret" not in str(raised.value)
