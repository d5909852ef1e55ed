"""What runs is what reviewers saw. Values are compared by repr, which tells 1.0 from 1."""

import dataclasses
import enum
import math
import threading
from collections.abc import Sequence
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, NamedTuple, Optional, TypedDict, Union
from uuid import UUID

import pydantic
import pytest
from conftest import approve, edit

from taskbay_client import NotAllowedError


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclasses.dataclass(frozen=True)
class Line:
    price: Decimal
    currency: str = "EUR"
    note: Optional[str] = None


class Point(NamedTuple):
    x: float
    y: float


class Limits(TypedDict):
    most: Decimal


class Order(pydantic.BaseModel):
    code: str = pydantic.Field(alias="orderCode")
    lines: list[Line] = []
    wipe: bool = pydantic.Field(default=False, exclude=True)

    @pydantic.field_validator("code")
    @classmethod
    def in_capitals(cls, code):
        return code.upper()


ORDER = Order(orderCode="A", wipe=True)
ORDER_JSON = {"code": "A", "lines": [], "wipe": True}


@pytest.fixture
def run(taskbay):
    def run(value, hint=Any):
        def tool(value: hint):
            return value

        return taskbay.guard()(tool)(value)

    return run


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (1.0, 1),
        (Decimal("20.10"), "20.10"),
        ([2**53 - 1, -(2**53), 1e300], [2**53 - 1, "-9007199254740992", "1e+300"]),
        ([math.nan, -math.inf], ["NaN", "-Infinity"]),
        ("é😀\ud800", "é😀\ud800"),
        (Speed.FAST, "fast"),
        ((date(2030, 1, 2), PurePosixPath("/a")), ["2030-01-02", "/a"]),
        ({1: UUID(int=1), Speed.SLOW: None}, {"1": "00000000-0000-0000-0000-000000000001", "slow": None}),
        (Line(Decimal(1)), {"price": "1", "currency": "EUR", "note": None}),
        (Point(1.0, 2.5), {"x": 1, "y": 2.5}),
        (ORDER, ORDER_JSON),
        (pydantic.HttpUrl("http://127.0.0.1/a"), "http://127.0.0.1/a"),
    ],
    ids=ascii,
)
def test_is_shown_in_full_and_runs_in_its_own_type(server, run, value, shown):
    assert repr(run(value)) == repr(value)
    assert repr(server.shown["value"]) == repr(shown)


def test_a_set_is_shown_in_the_same_order_by_every_process(server, run):
    assert run(set("dacbe")) == set("abcde")
    assert server.shown == {"value": list("abcde")}


def contains_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"lock": threading.Lock()}, "args.value.lock is of type lock"),
        ([pydantic.SecretStr("x")], r"args.value\[0\] is of type SecretStr"),
        (iter([1]), "list_iterator"),
        (b"x", "bytes"),
        ({1: "a", "1": "b"}, "two keys"),
        (contains_itself(), "recursion"),
    ],
)
def test_what_cannot_be_shown_is_refused_without_asking(server, run, value, words):
    with pytest.raises(NotAllowedError, match=words) as raised:
        run(value)
    assert (raised.value.code, server.asks) == ("invalid_arguments", [])


def test_a_change_during_the_wait_does_not_run(server, run):
    order = Order(orderCode="A")

    def change_and_approve(request):
        order.lines.append(Line(Decimal(999)))
        approve(request)

    server.answers = [change_and_approve]
    assert run([order]) == [Order(orderCode="A")]


@pytest.mark.parametrize(
    ("value", "hint", "edited", "expected"),
    [
        (20.5, Any, 5, 5.0),
        (20, float, 5, 5.0),
        (20, Any, 2.5, 2.5),
        (1, Any, True, True),
        (["a"], Any, "a", "a"),
        (1, Union[int, str], "5", "5"),
        (2**64, int, "18446744073709551617", 2**64 + 1),
        (math.inf, float, 30, 30.0),
        (Decimal(20), Any, "12.50", Decimal("12.50")),
        (Decimal(20), Decimal, 0.1, Decimal("0.1")),
        (None, Annotated[Optional[Decimal], "Tip"], "1", Decimal(1)),
        (Decimal(20), Optional[Decimal], None, None),
        (Speed.FAST, Speed, "slow", Speed.SLOW),
        ("a", Literal["a", "b"], "b", "b"),
        (None, Optional[datetime], "2030-01-02T03:04:05Z", datetime(2030, 1, 2, 3, 4, 5, 0, timezone.utc)),
        ([Decimal(1)], Any, ["1", 2], [Decimal(1), Decimal(2)]),
        ((), Sequence[float], [1], (1.0,)),
        ((1, 2.0), tuple[int, float], [3, 4], (3, 4.0)),
        ({1}, set[int], [2], {2}),
        ({1: 1.0}, dict[int, float], {"2": 2, "1": 1}, {1: 1.0, 2: 2.0}),
        ({"a": 1.0, "b": "x"}, dict[str, Any], {"b": [1], "a": 1}, {"a": 1.0, "b": [1]}),
        ({}, Limits, {"most": 3}, {"most": Decimal(3)}),
        (Point(1.0, 2.0), Any, {"x": 1, "y": 3}, Point(1.0, 3.0)),
        (
            ORDER,
            pydantic.BaseModel,
            {"code": "B", "lines": [{"price": 2, "currency": "USD"}]},
            Order(orderCode="B", lines=[Line(Decimal(2), "USD")]),
        ),
    ],
)
def test_an_edit_runs_in_the_type_that_the_tool_expects(server, run, value, hint, edited, expected):
    server.answers = [edit(value=edited)]
    assert repr(run(value, hint)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "hint", "edited", "words"),
    [
        (20, int, 2.5, "args.value is not a valid int"),
        (20, int, "5", "not a valid int"),
        (1, int, True, "not a valid int"),
        (1.0, float, None, "not a valid float"),
        ("a", str, 5, "not a valid str"),
        (["a"], list[str], "abc", "not a valid list"),
        ([Decimal(1)], Any, ["lots"], r"args.value\[0\] is not a valid Decimal"),
        (Speed.FAST, Any, "warp", "not a valid Speed"),
        ("a", Literal["a", "b"], "c", "not a valid"),
        ((1, 2), tuple[int, int], [1], "must have 2 items"),
        (Line(Decimal(1)), Line, {"price": "2"}, "args.value.currency is missing"),
        (ORDER, Order, {**ORDER_JSON, "code": "b"}, "Order would change or drop args.value.code"),
        (ORDER, Order, {**ORDER_JSON, "dry_run": True}, "Order would change or drop args.value.dry_run"),
    ],
)
def test_an_edit_that_would_run_as_something_else_is_refused(server, run, value, hint, edited, words):
    server.answers = [edit(value=edited)]
    with pytest.raises(NotAllowedError, match=words) as raised:
        run(value, hint)
    assert raised.value.code == "unusable_edit"
