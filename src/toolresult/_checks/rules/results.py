"""Rules on a result or a sampling message as a whole, and on media in the wrong place."""

import re

from toolresult_types import TextContent, ToolResultContent, ToolUseContent
from toolresult_types._support import quoted

from ..._content.blocks import tag_of
from ..._content.items import to_text
from ..nodes import Node, find_scalars
from .problem import Mend, Problem, Problems

TEXT, TOOL_USE, TOOL_RESULT = map(tag_of, (TextContent, ToolUseContent, ToolResultContent))
# A data: URI, or how PNG, JPEG, GIF, WAV or WebP, PDF, MP3, Ogg and FLAC begin in base64.
_BASE64_MEDIA = re.compile(
    r"(?:;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR|JVBERi0|SUQz[AB]|T2dnUw|ZkxhQw)[A-Za-z0-9+/]{32}"
)
_SENDERS = {TOOL_USE: "assistant", TOOL_RESULT: "user"}


def text_block(value: object) -> dict[str, object]:
    return {"type": TEXT, "text": to_text(value)}


def structured_without_blocks(node: Node) -> Problems:
    if not node.data.get("content") and (data := node.data.get("structuredContent")) is not None:
        message = "structuredContent with no blocks, so many clients show nothing; add its JSON as a text block"
        yield Problem("/content", message, Mend("added structuredContent as text", {"content": [text_block(data)]}))


def failure_without_text(node: Node) -> Problems:
    if node.data.get("isError"):
        texts = (block["text"] for _, block in node.objects("content") if block["type"] == TEXT)
        if not any(text.strip() for text in texts):
            yield Problem("/content", "a failure with no text, which some model APIs refuse; say what went wrong")


def base64_in_text(node: Node) -> Problems:
    if node.data.get("type") == TEXT and _BASE64_MEDIA.search(node.data["text"]):
        yield Problem("/text", "base64 media inside text, which a model cannot see; send it as a block of its own")


def base64_in_structured(node: Node) -> Problems:
    if (structured := node.data.get("structuredContent")) is not None:
        holders = (body if isinstance(body := block.get("resource"), dict) else block for block in node.data["content"])
        payloads = (holder.get("data", holder.get("blob")) for holder in holders)
        sent = {payload for payload in payloads if isinstance(payload, str) and len(payload) >= 16}

        def is_media(value: object) -> object:
            return isinstance(value, str) and (value in sent or _BASE64_MEDIA.search(value))

        for path in find_scalars(structured, is_media):
            message = "base64 media here reaches some models as text; keep it to a block"
            yield Problem(f"/structuredContent{path}", message)


def tool_role(node: Node) -> Problems:
    for tag in dict.fromkeys(block["type"] for _, block in node.objects("content")):
        if _SENDERS.get(tag, node.data["role"]) != node.data["role"]:
            yield Problem("/role", f"only the {_SENDERS[tag]} sends a {tag} block, so model APIs refuse this message")


def tool_result_repeated(node: Node) -> Problems:
    answered = set()
    for path, block in node.objects("content"):
        if block["type"] == TOOL_RESULT:
            if (use_id := block["toolUseId"]) in answered:
                yield Problem(f"{path}/toolUseId", f"a second result for {quoted(use_id)}; join the two into one")
            answered.add(use_id)
