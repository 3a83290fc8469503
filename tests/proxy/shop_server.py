"""A server of the mcp SDK whose tools know nothing of toolresult."""

import base64
import io

from mcp.server.mcpserver import MCPServer
from mcp.types import BlobResourceContents, CallToolResult, EmbeddedResource, ImageContent, TextContent
from PIL import Image

server = MCPServer("shop", log_level="ERROR")


def saved(width, height, format):
    Image.new("RGB", (width, height), "white").save(buffer := io.BytesIO(), format)
    return base64.b64encode(buffer.getvalue()).decode()


def picture(width, height):
    return ImageContent(type="image", data=saved(width, height, "PNG"), mime_type="image/png")


@server.tool()
def orders() -> dict[str, list[dict[str, int | str]]]:
    """List all orders."""
    return {"rows": [{"id": number, "customer": f"C-{number * 7}"} for number in range(9000)]}


@server.tool()
def poster() -> CallToolResult:
    """Draw a poster."""
    return CallToolResult(content=[TextContent(type="text", text="Drawn."), picture(4000, 40)])


@server.tool()
def invoice() -> CallToolResult:
    """Fetch an invoice."""
    body = BlobResourceContents(uri="file:///a.pdf", mime_type="application/octet-stream", blob=saved(9, 9, "PDF"))
    return CallToolResult(content=[EmbeddedResource(type="resource", resource=body)])


@server.tool()
def refund() -> CallToolResult:
    """Refund an order."""
    log = "Declined.\n" + "".join(f"step {number} is done\n" for number in range(9000))
    return CallToolResult(content=[TextContent(type="text", text=log), picture(9, 9)], is_error=True)


server.run()
