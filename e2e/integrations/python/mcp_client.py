"""Makes the calls in its arguments through an MCP gateway, in turn, and prints what each returned."""

import asyncio
import json
import sys

import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(url: str, token: str, calls: str) -> None:
    told = []
    http = httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=300)
    async with (
        http,
        streamable_http_client(url, http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        for call in json.loads(calls):
            while True:
                result = await session.call_tool(call["name"], call["args"])
                told.append(result.model_dump_json())
                if call.get("until", "") in told[-1]:
                    break
    print(json.dumps(told))


asyncio.run(main(*sys.argv[1:]))
