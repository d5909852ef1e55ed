import asyncio
import functools
import inspect
import json
import math
import typing

import pydantic
import pytest
from conftest import PENDING, approve, edit, respond

from taskbay_client import NotAllowedError, Taskbay

DENIED = {**PENDING, "status": "denied", "reason": "Too much."}


@pytest.fixture(params=["sync", "async"])
def run_guarded(request):
    """Runs `work` as the body of a guarded tool of either kind."""

    def run_guarded(taskbay, work, **options):
        def refund(amount):
            return work()

        async def refund_async(amount):
            return work()

        if request.param == "sync":
            return taskbay.guard(**options)(refund)(20)
        return asyncio.run(taskbay.guard("refund", **options)(refund_async)(20))

    return run_guarded


def fail():
    raise KeyError("order")


def test_reports_what_the_tool_returned_or_raised(server, taskbay, run_guarded):
    assert run_guarded(taskbay, lambda: {"paid": True}) == {"paid": True}
    with pytest.raises(KeyError):
        run_guarded(taskbay, fail)
    assert server.others[0].path == "/api/v1/calls/call-1/result"
    assert server.reports == [
        {"ok": True, "output": {"paid": True}},
        {"ok": False, "output": "KeyError: 'order'"},
    ]


@pytest.mark.parametrize("answer", [respond(500), respond(409, {"code": "conflict"})])
def test_a_failure_to_report_hides_neither_result_nor_error(server, run_guarded, answer, caplog):
    server.other_answers = [answer]
    taskbay = Taskbay(server.url, "secret", outage_seconds=0)
    assert run_guarded(taskbay, lambda: "paid") == "paid"
    with pytest.raises(KeyError):
        run_guarded(taskbay, fail)
    assert caplog.text.count("The result of call call-1 was not reported.") == 2
    assert taskbay.report("call-1", ok=True) is False


def test_a_refused_tool_does_not_run(server, taskbay, run_guarded):
    server.answers = [DENIED]
    with pytest.raises(NotAllowedError):
        run_guarded(taskbay, fail)
    assert (
        run_guarded(taskbay, fail, on_refusal=str)
        == "The call to refund was not run. It was denied: Too much."
    )
    assert server.reports == []


def test_on_refusal_does_not_take_a_refusal_inside_the_tool_for_its_own(server, taskbay, run_guarded):
    server.answers = [approve, DENIED]
    with pytest.raises(NotAllowedError, match="notify"):
        run_guarded(taskbay, lambda: taskbay.ask("notify", {}), on_refusal=str)


def test_a_tool_that_is_cancelled_midway_has_no_known_result(server, taskbay):
    @taskbay.guard()
    async def refund():
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(refund())
    assert (len(server.asks), server.reports) == (1, [])


class Unprintable:
    def __str__(self):
        raise RuntimeError


class Account(pydantic.BaseModel):
    name: str
    password: str = pydantic.Field(exclude=True)


@pytest.mark.parametrize(
    ("output", "reported"),
    [
        ([math.nan, 2**64, 1e300, 0.5], ["NaN", "18446744073709551616", "1e+300", 0.5]),
        (Account(name="shop", password="secret"), {"name": "shop"}),
        (Unprintable(), "[This cannot be written as JSON.]"),
        ("\0" * 200_000, "\0" * 150_000 + "\n[Shortened from 200000 characters.]"),
    ],
    ids=["numbers", "model", "unprintable", "long"],
)
def test_any_output_is_returned_as_it_is_and_reported_as_json(server, taskbay, run_guarded, output, reported):
    assert run_guarded(taskbay, lambda: output) is output
    assert server.reports == [{"ok": True, "output": reported}]
    assert len(json.dumps(reported)) <= 1024 * 1024


def test_keeps_what_frameworks_derive_a_schema_from(taskbay):
    async def refund(order: "typing.Annotated[str, 'Its number']", *, amount: float = 1) -> str:
        """Refunds an order."""

    guarded = taskbay.guard("pay_back")(refund)
    assert (guarded.__name__, guarded.__doc__) == ("refund", "Refunds an order.")
    assert inspect.signature(guarded) == inspect.signature(refund)
    assert typing.get_type_hints(guarded) == typing.get_type_hints(refund)
    assert inspect.iscoroutinefunction(guarded)


def test_every_kind_of_parameter_is_shown_by_name_and_can_be_edited(server, taskbay):
    @taskbay.guard()
    def send(to, /, subject, *weights: float, urgent=False, **headers: float):
        return to, subject, weights, urgent, headers

    server.answers = [edit(to="b", weights=[3], urgent=True, retries=..., delay=4)]
    assert repr(send("a", "Hi", 1.0, 2.0, retries=3.0)) == "('b', 'Hi', (3.0,), True, {'delay': 4.0})"
    assert server.shown == {"to": "a", "subject": "Hi", "weights": [1, 2], "urgent": False, "retries": 3}
    with pytest.raises(NotAllowedError, match="Two of its arguments are named to"):
        send("a", "Hi", to="c")


def test_an_edit_may_remove_an_argument_whose_default_is_empty(server, taskbay):
    server.answers = [edit(force=..., copy_to=...)]
    push = taskbay.guard("push")(lambda force=False, copy_to=None: (force, copy_to))
    assert push(True, ["all"]) == (False, None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"table": ...}, "args.table is missing"),
        ({"cascade": ...}, "args.cascade is missing"),
        ({"tabel": "x"}, "args.tabel is not one of its arguments"),
        ({"db": "other"}, "args.db is not one of its arguments"),
        ({"cascade": "false"}, "args.cascade is not a valid bool"),
    ],
)
def test_an_edit_that_does_not_fit_runs_nothing_and_is_reported(server, taskbay, changes, words):
    @taskbay.guard(omit=["db"])
    def drop(db, table: str, cascade: bool = True):
        fail()

    server.answers = [edit(**changes)]
    with pytest.raises(NotAllowedError, match=words) as raised:
        drop(object(), "orders")
    assert raised.value.code == "unusable_edit"
    assert server.reports == [{"ok": False, "output": str(raised.value)}]


def test_an_omitted_argument_reaches_the_tool_itself_and_no_edit_can_set_it(server, taskbay):
    drop = taskbay.guard("drop", omit="db")(lambda **options: options)
    db = object()
    assert drop(db=db, table="orders") == {"db": db, "table": "orders"}
    assert server.shown == {"table": "orders"}
    server.answers = [edit(db="other")]
    with pytest.raises(NotAllowedError, match="not one of its arguments"):
        drop(table="orders")


def test_methods_show_their_arguments_and_not_their_object(server, taskbay):
    class Airline:
        host = "main"

        @taskbay.guard(location=lambda args: args["self"].host, session="nightly")
        def cancel(self, flight):
            return self

        @classmethod
        @taskbay.guard()
        def ground(cls, flight):
            return cls

        @staticmethod
        @taskbay.guard()
        def upgrade(cls):
            return cls

        def delay(self, flight):
            return self

    class Subsidiary(Airline):
        pass

    airline = Subsidiary()
    assert airline.cancel(1) is airline
    assert airline.ground(2) is Subsidiary
    assert airline.upgrade("first") == "first"
    assert taskbay.guard()(airline.delay)(3) is airline
    assert [one.body["args"] for one in server.asks] == [
        {"flight": 1},
        {"flight": 2},
        {"cls": "first"},
        {"flight": 3},
    ]
    assert (server.asks[0].body["location"], server.asks[0].body["session"]) == ("main", "nightly")


def test_an_async_tool_is_reported_after_it_ran_whatever_it_looks_like(server, taskbay):
    async def refund(order, amount):
        return amount

    class Refund:
        async def __call__(self, amount):
            return amount

    for tool in (functools.partial(refund, "A-1"), Refund(), lambda amount: refund("A-1", amount)):
        assert asyncio.run(taskbay.guard("refund")(tool)(20)) == 20
    assert server.reports == [{"ok": True, "output": 20}] * 3


def test_a_hint_that_only_a_type_checker_can_read_spoils_no_other(server, taskbay):
    @taskbay.guard()
    def refund(order: "OrderNumber", amount: "float"):  # noqa: F821
        return order, amount

    server.answers = [edit(order="B-2", amount=5)]
    assert repr(refund("A-1", 20)) == "('B-2', 5.0)"


def test_mistakes_in_decorating_are_named(taskbay):
    def lines():
        yield "one"

    for words, decorate in {
        "with the parentheses": lambda: taskbay.guard(fail),
        "directly above the function": lambda: taskbay.guard()(object()),
        "A generator": lambda: taskbay.guard()(lines),
        "omit names db": lambda: taskbay.guard(omit=["db"])(fail),
        "has no name": lambda: taskbay.guard()(functools.partial(fail)),
    }.items():
        with pytest.raises(TypeError, match=words):
            decorate()
