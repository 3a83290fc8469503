"""Warnings on what the schema lets through and readers trip over. Those that have a repair stand with it, in `_mcp`."""

import contextlib
import datetime
import functools
import re

from toolresult_types import ValidationError
from toolresult_types._support import pointer, quoted

from .._content.blocks import IS_ERROR, STRUCTURED_CONTENT, TEXT, TOOL_RESULT, TOOL_USE, TOOL_USE_ID
from .._content.payload import read_payload
from .._mcp.faults import REPAIRED_LINTS, Check, Lint, applies, payload_damage
from .._mcp.nodes import Fault, Faults, Node, find_scalars

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?", re.ASCII)
_LARGEST_EXACT_INTEGER = 2**53
# A data: URI, or how PNG, JPEG, GIF, WAV or WebP, PDF, MP3, Ogg and FLAC begin in base64.
_BASE64_MEDIA = re.compile(
    r"(?:;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR|JVBERi0|SUQz[AB]|T2dnUw|ZkxhQw)[A-Za-z0-9+/]{32}"
)
_SENDERS = {TOOL_USE: "assistant", TOOL_RESULT: "user"}


def uri_scheme(node: Node) -> Faults:
    for key, uri in node.texts("UriText"):
        if not _SCHEME.match(uri):
            yield Fault(pointer(key), f"{quoted(uri)} has no scheme; begin it with one, such as https: or file:")


def _moment(text: str) -> datetime.datetime | None:
    try:
        # Python takes any character between the date and the time, and ISO 8601 only T.
        return datetime.datetime.fromisoformat(text) if re.fullmatch(r"[\dW-]+(T\S+)?", text) else None
    except ValueError:
        return None


def timestamp(node: Node) -> Faults:
    for key, text in node.texts("TimestampText"):
        if not _moment(text):
            yield Fault(pointer(key), f"{quoted(text)} is not ISO 8601; write it as 2026-01-31T09:30:00Z")


def timestamp_zone(node: Node) -> Faults:
    for key, text in node.texts("TimestampText"):
        if (moment := _moment(text)) and moment.tzinfo is None:
            effect = "so the TypeScript SDK refuses the whole result; write it as 2026-01-31T09:30:00Z"
            yield Fault(pointer(key), f"{quoted(text)} has no time zone, {effect}")


def meta_key(node: Node) -> Faults:
    for key in node.data.get("_meta") or ():
        if not _META_KEY.fullmatch(key):
            message = "this key breaks MCP's naming rule; write it like com.example/trace-id"
            yield Fault(pointer("_meta", key), message)


def _is_unsafe_integer(value: object) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER


def unsafe_integer(node: Node) -> Faults:
    for path in () if node.path else find_scalars(node.data, _is_unsafe_integer):
        yield Fault(path, "an integer that JavaScript would round; write it as a string")


def base64_wrapped(node: Node) -> Faults:
    for key, data in node.texts("Base64"):
        if "\n" in data or "\r" in data:
            yield Fault(pointer(key), "base64 with line breaks, which strict decoders refuse; write it on one line")


def base64_empty(node: Node) -> Faults:
    for key, data in node.texts("Base64"):
        if not data.strip():
            yield Fault(pointer(key), "empty base64, which model APIs refuse; leave the block out")


def base64_length(node: Node) -> Faults:
    for key, data in node.texts("Base64"):
        bare = data.replace("\r", "").replace("\n", "")
        if len(bare) % 4:
            message = f"base64 cannot be {len(bare):,} characters long; it is cut short or lacks its padding"
            yield Fault(pointer(key), message)
        elif "=" in bare[:-2] or (bare[-2:-1] == "=" and bare[-1] != "="):
            yield Fault(pointer(key), "base64 with padding before its end; encode the bytes in one piece")


def media_damaged(node: Node) -> Faults:
    for key, data in () if any(base64_length(node)) else node.texts("Base64"):
        with contextlib.suppress(ValidationError):
            if fault := payload_damage(read_payload(data)[0]):
                yield Fault(pointer(key), f"{fault}, so a model API would refuse every request that holds it")


def failure_without_text(node: Node) -> Faults:
    if node.data.get(IS_ERROR):
        texts = (block["text"] for _, block in node.objects("content") if block["type"] == TEXT)
        if not any(text.strip() for text in texts):
            yield Fault("/content", "a failure with no text, which some model APIs refuse; say what went wrong")


def base64_in_text(node: Node) -> Faults:
    if node.data.get("type") == TEXT and _BASE64_MEDIA.search(node.data["text"]):
        yield Fault("/text", "base64 media inside text, which a model cannot see; send it as a block of its own")


def base64_in_structured(node: Node) -> Faults:
    if (structured := node.data.get(STRUCTURED_CONTENT)) is not None:
        sent = set()
        for block in node.data["content"]:
            body = block["resource"] if isinstance(block.get("resource"), dict) else block
            payload = body.get("data", body.get("blob"))
            if isinstance(payload, str) and len(payload) >= 16:
                sent.add(payload)

        def is_media(value: object) -> object:
            return isinstance(value, str) and (value in sent or _BASE64_MEDIA.search(value))

        for path in find_scalars(structured, is_media):
            message = "base64 media here reaches some models as text; keep it to a block"
            yield Fault(f"/structuredContent{path}", message)


def tool_role(node: Node) -> Faults:
    for tag in dict.fromkeys(block["type"] for _, block in node.objects("content")):
        if _SENDERS.get(tag, node.data["role"]) != node.data["role"]:
            yield Fault("/role", f"only the {_SENDERS[tag]} sends a {tag} block, so model APIs refuse this message")


def tool_result_repeated(node: Node) -> Faults:
    answered = set()
    for path, block in node.objects("content"):
        if block["type"] == TOOL_RESULT:
            if (use_id := block[TOOL_USE_ID]) in answered:
                yield Fault(f"{path}/toolUseId", f"a second result for {quoted(use_id)}; join the two into one")
            answered.add(use_id)


LINTS = REPAIRED_LINTS | {
    "base64-wrapped": Lint("Base64 has line breaks.", base64_wrapped, "Base64"),
    "base64-empty": Lint("Base64 is empty.", base64_empty, "Base64"),
    "base64-length": Lint("Base64 has an impossible length, or padding before its end.", base64_length, "Base64"),
    "media-damaged": Lint("A picture or a PDF is damaged, encrypted or too large to open.", media_damaged, "Base64"),
    "uri-scheme": Lint("A URI has no scheme.", uri_scheme, "UriText"),
    "timestamp": Lint("`lastModified` is not ISO 8601.", timestamp, "TimestampText"),
    "timestamp-zone": Lint("`lastModified` has no time zone.", timestamp_zone, "TimestampText"),
    "meta-key": Lint("A `_meta` key breaks MCP's naming rule.", meta_key, "_meta", is_about_key=True),
    "failure-without-text": Lint("A failure has no text block with words in it.", failure_without_text, IS_ERROR),
    "base64-in-text": Lint("A text block holds media as base64.", base64_in_text, "text"),
    "base64-in-structured": Lint(
        "`structuredContent` holds or repeats media as base64.", base64_in_structured, STRUCTURED_CONTENT
    ),
    "unsafe-integer": Lint("An integer is beyond 2^53, so JavaScript would round it.", unsafe_integer),
    "duplicate-key": Lint("A JSON object has the same key twice, or a table the same column."),
    "deprecated": Lint("With `-s`, a valid record uses a class, a slot or an enum value that is deprecated."),
    "structured-missing": Lint("A success has no `structuredContent`, though its tool lists an `outputSchema`."),
    "output-schema": Lint("`structuredContent` breaks the tool's `outputSchema`, or that schema cannot be used."),
    "tool-role": Lint("A tool use comes from the user, or a tool result from the assistant.", tool_role, "role"),
    "tool-result-repeated": Lint("A sampling message has two results for one tool use.", tool_result_repeated, "role"),
    "tool-use-unanswered": Lint(
        "The next sampling message has no result for a tool use. With --api, the last call has none yet."
    ),
    "tool-result-unasked": Lint("The sampling message before has no tool use for a result."),
    "tool-results-mixed": Lint("A sampling message mixes tool results with other blocks."),
}


@functools.cache
def checks_for(class_name: str) -> list[tuple[str, Check]]:
    return [(rule, lint.check) for rule, lint in LINTS.items() if lint.check and applies(lint.needs, class_name)]
