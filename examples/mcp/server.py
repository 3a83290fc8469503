"""An MCP server whose tool returns a ToolResult. client.py starts it."""

from mcp.server.mcpserver import MCPServer
from PIL import Image

from toolresult import ToolResult, image_part
from toolresult.adapters import for_mcp

server = MCPServer("charts")


@server.tool()
@for_mcp
def plot(values: list[int]) -> ToolResult:
    """Draw a bar chart of numbers from 0 to 100."""
    if not values:
        return ToolResult(None, success=False, error="There is nothing to plot.")
    chart = Image.new("L", (20 * len(values), 100), "white")
    for index, value in enumerate(values):
        chart.paste(64, (20 * index, 100 - value, 20 * index + 16, 100))
    return ToolResult({"highest": max(values)}, content=[image_part(chart, name="chart.png")])


if __name__ == "__main__":
    server.run()
