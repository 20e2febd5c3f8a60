"""An MCP server for the tests, over standard input and output."""

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

server, runs = FastMCP("tests", log_level="ERROR"), []


def flaky(name: str) -> str:
    runs.append(name)
    if runs.count(name) == 1:
        raise ValueError("busy")
    return f"{name} ran {runs.count(name)} times"


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def look() -> str:
    return flaky("look")


@server.tool(annotations=ToolAnnotations(idempotentHint=True))
def put() -> str:
    return flaky("put")


@server.tool(annotations=ToolAnnotations(readOnlyHint=False))
def send() -> str:
    return flaky("send")


@server.tool()
def rows() -> str:
    return "".join(f"row {number}\n" for number in range(9000))


server.run()
