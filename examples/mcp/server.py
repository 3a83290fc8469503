"""An MCP server whose tools return a ToolResult. client.py starts it."""

import struct
import zlib

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult

from toolresult import ToolResult, image_part

server = MCPServer("charts")


def bar_chart(heights: list[int]) -> bytes:
    """A greyscale PNG with one bar, up to 100 pixels high, for each number."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = (
        b"\0" + b"".join((b"\x40" if h >= y else b"\xff") * 16 + b"\xff" * 4 for h in heights)
        for y in range(100, 0, -1)
    )
    header = struct.pack(">IIBBBBB", 20 * len(heights), 100, 8, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(b"".join(rows)))
        + chunk(b"IEND", b"")
    )


@server.tool()
def plot(values: list[int]) -> CallToolResult:
    """Draw a bar chart."""
    if not values:
        return ToolResult(None, success=False, error="There is nothing to plot.").to_mcp_sdk()
    return ToolResult({"highest": max(values)}, content=[image_part(bar_chart(values), name="chart.png")]).to_mcp_sdk()


if __name__ == "__main__":
    server.run()
