"""A tool of an MCP server that takes the request's context."""

import asyncio

import payments
from mcp.server.fastmcp import Context, FastMCP

from taskbay_client import Taskbay

server = FastMCP()


@server.tool()
@Taskbay().guard(session="thread-1")
async def refund(order: str, amount: float, request: Context) -> str:
    """Refunds an order."""
    assert request.fastmcp is server
    return payments.refund(order, amount)


asyncio.run(server.call_tool("refund", {"order": "A-1001", "amount": 20}))
