"""Warnings on what the schema lets through and readers trip over. A rule gives its repair with each problem."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from toolresult_types._support import CLASSES

from .._mcp import audience
from .._mcp.faults import mime_malformed, mime_mismatch, near_miss_key, null_field, structured_without_blocks
from .._mcp.nodes import Faults, Node
from .checks import (
    base64_empty,
    base64_in_structured,
    base64_in_text,
    base64_length,
    base64_wrapped,
    failure_without_text,
    media_damaged,
    meta_key,
    timestamp,
    timestamp_zone,
    tool_result_repeated,
    tool_role,
    unsafe_integer,
    uri_scheme,
)

Check = Callable[[Node], Faults]


class Lint(NamedTuple):
    """`check` is None for a warning that takes more than one record to see.

    It runs on the classes that have a slot with the key or range `needs`, or else on all.
    """

    summary: str
    check: Check | None = None
    needs: str | None = None
    is_about_key: bool = False


NULL_FIELD = "null-field"
LINTS = {
    NULL_FIELD: Lint("An optional field is null, which strict clients refuse.", null_field),
    "near-miss-key": Lint(
        "An unknown key resembles one of the schema's, as `is_error` does.", near_miss_key, is_about_key=True
    ),
    "audience-misplaced": Lint("An `audience` is not in its block's `annotations`.", audience.misplaced_audience),
    "mime-malformed": Lint("A MIME type is not of the form `type/subtype`.", mime_malformed, "MimeText"),
    "mime-mismatch": Lint("A MIME type contradicts the bytes.", mime_mismatch, "Base64"),
    "base64-wrapped": Lint("Base64 has line breaks.", base64_wrapped, "Base64"),
    "base64-empty": Lint("Base64 is empty.", base64_empty, "Base64"),
    "base64-length": Lint("Base64 has an impossible length, or padding before its end.", base64_length, "Base64"),
    "media-damaged": Lint("A picture or a PDF is damaged, encrypted or too large to open.", media_damaged, "Base64"),
    "uri-scheme": Lint("A URI has no scheme.", uri_scheme, "UriText"),
    "timestamp": Lint("`lastModified` is not ISO 8601.", timestamp, "TimestampText"),
    "timestamp-zone": Lint("`lastModified` has no time zone.", timestamp_zone, "TimestampText"),
    "meta-key": Lint("A `_meta` key breaks MCP's naming rule.", meta_key, "_meta", is_about_key=True),
    "structured-without-blocks": Lint(
        "A result has `structuredContent` and no blocks.", structured_without_blocks, "structuredContent"
    ),
    "failure-without-text": Lint("A failure has no text block with words in it.", failure_without_text, "isError"),
    "base64-in-text": Lint("A text block holds media as base64.", base64_in_text, "text"),
    "base64-in-structured": Lint(
        "`structuredContent` holds or repeats media as base64.", base64_in_structured, "structuredContent"
    ),
    "unsafe-integer": Lint("An integer is beyond 2^53, so JavaScript would round it.", unsafe_integer),
    "duplicate-key": Lint("A JSON object has the same key twice, or a table the same column."),
    "extra-cell": Lint("A row of a table has more cells than there are columns."),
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


def applies(needs: str | None, class_name: str) -> bool:
    return needs is None or any(needs in (key, *slot.ranges) for key, slot in CLASSES[class_name].slots.items())


@functools.cache
def checks_for(class_name: str) -> list[tuple[str, Check]]:
    return [(rule, lint.check) for rule, lint in LINTS.items() if lint.check and applies(lint.needs, class_name)]
