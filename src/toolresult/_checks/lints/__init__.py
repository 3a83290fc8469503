"""Warnings on what the schema lets through and readers trip over. A rule yields (path in the object, message)."""

import datetime
import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolresult_types import CallToolResult, TextContent, TextPart, ToolResultContent
from toolresult_types._support import CLASSES, near_miss, pointer, quoted

from ..._content import mime as _mime
from ..._content.payload import first_bytes
from ..nodes import Node, find_scalars

_Problems = Iterator[tuple[str, str]]
_RESULTS = (CallToolResult, ToolResultContent)

# RFC 6838 for the type and subtype, RFC 9110 for the parameters.
_NAME, _TOKEN = r"[A-Za-z0-9][\w!#$&^.+-]*", r"[\w!#$%&'*+.^`|~-]+"
_MIME = re.compile(rf'{_NAME}/{_NAME}(?:[ \t]*;[ \t]*{_TOKEN}=(?:{_TOKEN}|"[^"]*"))*', re.ASCII)
# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)?", re.ASCII)
# A data: URI, or how PNG, JPEG, GIF, WAV or WebP, PDF, MP3, Ogg and FLAC begin in base64.
_BASE64_MEDIA = re.compile(
    r"(?:;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR|JVBERi0|SUQz[AB]|T2dnUw|ZkxhQw)[A-Za-z0-9+/]{32}"
)
_LARGEST_EXACT_INTEGER = 2**53


def _null_field(node: Node) -> _Problems:
    for key, value in node.data.items():
        if value is None and key in node.info.slots:
            yield pointer(key), "null in an optional field, which strict clients refuse; leave the key out"


@functools.lru_cache(maxsize=1024)
def _meant(key: str, class_name: str, cutoff: float) -> str | None:
    return near_miss(key, CLASSES[class_name].slots, cutoff)


def _near_miss_key(node: Node) -> _Problems:
    class_name = type(node.instance).__name__
    for key in getattr(node.instance, "extra", ()):
        meant = _meant(key[:100], class_name, 0.8)
        # Beside the key that it resembles, only another spelling of that key is suspect.
        if meant and (meant not in node.data or _meant(key[:100], class_name, 1)):
            effect = "see a success" if meant == "isError" and not node.data.get(meant) else "ignore it"
            yield pointer(key), f"unknown key, so readers will {effect}; did you mean {quoted(meant)}?"


def _mime_malformed(node: Node) -> _Problems:
    for key, mime in node.values("MimeText"):
        if not _MIME.fullmatch(mime):
            yield pointer(key), f"{quoted(mime)} is not a MIME type; write type/subtype, as in image/png"


def _mime_mismatch(node: Node) -> _Problems:
    for _, data in node.values("Base64"):
        for key, mime in node.values("MimeText"):
            declared = _mime.essence(mime)
            if declared != _mime.UNKNOWN and _MIME.fullmatch(mime) and (start := first_bytes(data)):
                actual = _mime.actual_type(start, mime)
                if actual == _mime.UNKNOWN:
                    yield pointer(key), f"the bytes are not {declared}"
                elif actual != declared:
                    yield pointer(key), f"the bytes are {actual}, not {declared}; write {actual}"


def _base64_wrapped(node: Node) -> _Problems:
    for key, data in node.values("Base64"):
        if "\n" in data or "\r" in data:
            yield pointer(key), "base64 with line breaks, which strict decoders refuse; write it on one line"


def _base64_empty(node: Node) -> _Problems:
    for key, data in node.values("Base64"):
        if not data.strip():
            yield pointer(key), "empty base64, which model APIs refuse; leave the block out"


def _base64_length(node: Node) -> _Problems:
    for key, data in node.values("Base64"):
        bare = data.replace("\r", "").replace("\n", "")
        if len(bare) % 4:
            yield pointer(key), f"base64 cannot be {len(bare):,} characters long; it is cut short or lacks its padding"
        elif "=" in bare[:-2] or (bare[-2:-1] == "=" and bare[-1] != "="):
            yield pointer(key), "base64 with padding before its end; encode the bytes in one piece"


def _uri_scheme(node: Node) -> _Problems:
    for key, uri in node.values("UriText"):
        if isinstance(uri, str) and not _SCHEME.match(uri):
            yield pointer(key), f"{quoted(uri)} has no scheme; begin it with one, such as https: or file:"


def _timestamp(node: Node) -> _Problems:
    for key, text in node.values("TimestampText"):
        try:
            # Python takes any character between the date and the time, and ISO 8601 only T.
            is_iso = datetime.datetime.fromisoformat(text) and re.fullmatch(r"[\dW-]+(T\S+)?", text)
        except ValueError:
            is_iso = None
        if not is_iso:
            yield pointer(key), f"{quoted(text)} is not ISO 8601; write it as 2026-01-31T09:30:00Z"


def _meta_key(node: Node) -> _Problems:
    for key in (node.data.get("_meta") or ()) if "_meta" in node.info.slots else ():
        if not _META_KEY.fullmatch(key):
            yield pointer("_meta", key), "this key breaks MCP's naming rule; write it like com.example/trace-id"


def _structured_without_blocks(node: Node) -> _Problems:
    result = node.instance
    if isinstance(result, _RESULTS) and result.structured_content is not None and not result.content:
        yield "/content", "structuredContent with no blocks, so many clients show nothing; add its JSON as a text block"


def _failure_without_text(node: Node) -> _Problems:
    if isinstance(node.instance, _RESULTS) and node.instance.is_error:
        texts = (block.text for block in node.instance.content if isinstance(block, TextContent))
        if not any(text.strip() for text in texts):
            yield "/content", "a failure with no text, which some model APIs refuse; say what went wrong"


def _base64_in_text(node: Node) -> _Problems:
    if isinstance(node.instance, TextContent | TextPart) and _BASE64_MEDIA.search(node.instance.text):
        yield "/text", "base64 media inside text, which a model cannot see; send it as a block of its own"


def _base64_in_structured(node: Node) -> _Problems:
    if isinstance(node.instance, _RESULTS) and node.instance.structured_content is not None:
        holders = (getattr(block, "resource", block) for block in node.instance.content)
        payloads = (getattr(holder, "data", getattr(holder, "blob", "")) for holder in holders)
        sent = {payload for payload in payloads if isinstance(payload, str) and len(payload) >= 16}

        def is_media(value: object) -> object:
            return isinstance(value, str) and (value in sent or _BASE64_MEDIA.search(value))

        for path in find_scalars(node.instance.structured_content, is_media):
            yield f"/structuredContent{path}", "base64 media here reaches some models as text; keep it to a block"


def _is_unsafe_integer(value: object) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER


def _unsafe_integer(node: Node) -> _Problems:
    for path in () if node.path else find_scalars(node.data, _is_unsafe_integer):
        yield path, "an integer that JavaScript would round; write it as a string"


class Lint(NamedTuple):
    """`check` is None for a warning that takes more than one record to see."""

    summary: str
    check: Callable[[Node], _Problems] | None


NULL_FIELD = "null-field"
LINTS = {
    NULL_FIELD: Lint("An optional field is null, which strict clients refuse.", _null_field),
    "near-miss-key": Lint("An unknown key resembles one of the schema's, as `is_error` does.", _near_miss_key),
    "mime-malformed": Lint("A MIME type is not of the form `type/subtype`.", _mime_malformed),
    "mime-mismatch": Lint("A MIME type contradicts the bytes.", _mime_mismatch),
    "base64-wrapped": Lint("Base64 has line breaks.", _base64_wrapped),
    "base64-empty": Lint("Base64 is empty.", _base64_empty),
    "base64-length": Lint("Base64 has an impossible length, or padding before its end.", _base64_length),
    "uri-scheme": Lint("A URI has no scheme.", _uri_scheme),
    "timestamp": Lint("`lastModified` is not ISO 8601.", _timestamp),
    "meta-key": Lint("A `_meta` key breaks MCP's naming rule.", _meta_key),
    "structured-without-blocks": Lint("A result has `structuredContent` and no blocks.", _structured_without_blocks),
    "failure-without-text": Lint("A failure has no text block with words in it.", _failure_without_text),
    "base64-in-text": Lint("A text block holds media as base64.", _base64_in_text),
    "base64-in-structured": Lint("`structuredContent` holds or repeats media as base64.", _base64_in_structured),
    "unsafe-integer": Lint("An integer is beyond 2^53, so JavaScript would round it.", _unsafe_integer),
    "duplicate-key": Lint("A JSON object has the same key twice.", None),
    "tool-use-unanswered": Lint("The next sampling message has no result for a tool use.", None),
    "tool-result-unasked": Lint("The sampling message before has no tool use for a result.", None),
    "tool-results-mixed": Lint("A sampling message mixes tool results with other blocks.", None),
}
