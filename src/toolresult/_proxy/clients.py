"""What is known of single clients, by the name in their `clientInfo`."""

from typing import NamedTuple


class KnownClient(NamedTuple):
    message_bytes: int | None = None
    shows_structured: bool = False
    """Whether its model gets `structuredContent` in place of the text."""


CLIENTS = {
    # Claude Desktop refuses a result of over 1,048,576 bytes: github.com/anthropics/claude-code/issues/66519
    "claude-ai": KnownClient(message_bytes=1_000_000),
    # github.com/anthropics/claude-code/issues/55677
    "claude-code": KnownClient(shows_structured=True),
    # github.com/openai/codex/pull/2594
    "codex-mcp-client": KnownClient(shows_structured=True),
}

ANY_CLIENT = KnownClient()
