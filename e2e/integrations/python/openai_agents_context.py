"""A plain function that takes the run's context."""

from __future__ import annotations

import payments
from agents import Agent, Runner, function_tool
from agents.tool_context import ToolContext
from openai_agents_model import model

from taskbay_client import Taskbay


@function_tool
@Taskbay().guard(session=lambda args: args["run"].context)
def refund(run: ToolContext[str], order: str, amount: float) -> str:
    """Refunds an order."""
    assert run.tool_call_id == "call_0"
    return payments.refund(order, amount)


Runner.run_sync(Agent(name="Support", model=model, tools=[refund]), "Refund", context="thread-1")
