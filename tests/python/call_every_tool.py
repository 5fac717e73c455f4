"""Lists and calls every tool with the official MCP client. `tests/suite/mcp.rs` runs this.

Usage: call_every_tool.py MODE PROJECT (URL | COMMAND...), with any token in REVIEWDB_TOKEN.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

FINDING = {"severity": "critical", "file": "a.py", "line": 4, "title": "SQL injection"}


def transport(where):
    if not where[0].startswith("http"):
        return StdioServerParameters(command=where[0], args=where[1:], env=dict(os.environ))
    headers = {"Authorization": f"Bearer {os.environ['REVIEWDB_TOKEN']}"}
    http = httpx2.AsyncClient(headers=headers, trust_env=False)
    return streamable_http_client(where[0], http_client=http)


async def call_every_tool(client, project):
    called = set()

    async def call(name, **arguments):
        result = await client.call_tool(name, {"project": project, "review": "7", **arguments})
        assert not result.is_error, result
        called.add(name)
        return result.structured_content or result.content[0].text

    assert "How to answer" in await call("get_brief")
    output = json.dumps({"verdict": "BLOCKING", "findings": [FINDING]})
    assert (await call("submit_review", agent="ada", output=output))["findings_read"] == 1
    assert (await call("review_status"))["may_merge"] is False
    [finding] = (await call("list_findings"))["findings"]
    assert finding["quoted"]["title"] == "SQL injection"
    await call("comment", id=finding["id"], comment="It is a constant.")
    assert "It is a constant." in json.dumps(await call("get_finding", id=finding["id"]))
    await call("triage", id=finding["id"], status="dismissed", reason="false_positive")
    assert (await call("review_status"))["may_merge"] is True

    assert (await client.call_tool("review_status", {"project": project})).is_error
    assert {tool.name for tool in (await client.list_tools()).tools} == called
    print(f"Called {len(called)} tools in version {client.protocol_version}")


async def main(mode, project, *where):
    async with Client(transport(where), mode=mode, read_timeout_seconds=60) as client:
        await call_every_tool(client, project)


asyncio.run(main(*sys.argv[1:]))
