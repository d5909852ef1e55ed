"""An async tool in a graph of its own, with everything that LangGraph can inject."""

from __future__ import annotations

import asyncio
from typing import Annotated

import payments
from langchain.tools import InjectedState, InjectedStore, InjectedToolCallId, ToolRuntime, tool
from langchain_core.runnables import RunnableConfig
from langchain_model import model
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore

from taskbay_client import Taskbay

STORE = InMemoryStore()


@tool
@Taskbay().guard(session=lambda args: args["config"]["configurable"]["thread_id"])
async def refund(
    order: str,
    amount: float,
    runtime: ToolRuntime,
    config: RunnableConfig,
    state: Annotated[dict, InjectedState],
    store: Annotated[object, InjectedStore()],
    call_id: Annotated[str, InjectedToolCallId],
    callbacks=None,
) -> str:
    """Refunds an order."""
    assert (runtime.tool_call_id, call_id, len(state["messages"]), store) == ("call_0", "call_0", 1, STORE)
    return payments.refund(order, amount)


graph = StateGraph(MessagesState).add_node(ToolNode([refund])).add_edge(START, "tools").compile(store=STORE)
asyncio.run(
    graph.ainvoke({"messages": [model.invoke("Refund")]}, {"configurable": {"thread_id": "thread-1"}})
)
