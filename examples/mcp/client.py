"""Call server.py over stdio, and turn its answers into messages for a model.

Any arguments go before the server's command, so that a proxy can stand between the two.
"""

import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from toolresult import ToolResult, to_messages


async def main() -> None:
    command, *arguments = [*sys.argv[1:], sys.executable, str(Path(__file__).with_name("server.py"))]
    server = StdioServerParameters(command=command, args=arguments)
    async with Client(server) as client:
        chart = await client.call_tool("plot", {"values": [30, 80, 55]})
        failure = await client.call_tool("plot", {"values": []})
    print(ToolResult.from_mcp(chart), ToolResult.from_mcp(failure), sep="\n")
    (message,) = to_messages("anthropic", [("call_1", "plot", chart), ("call_2", "plot", failure)])
    for result in message["content"]:
        print(result["tool_use_id"], [block["type"] for block in result["content"]], result.get("is_error", False))


if __name__ == "__main__":
    asyncio.run(main())
