"""Warnings on what the schema lets through and readers trip over. A rule gives its repair with each problem."""

import functools

from .._content.blocks import IS_ERROR, STRUCTURED_CONTENT
from .._mcp.faults import REPAIRED_LINTS, Check, Lint, applies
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


@functools.cache
def checks_for(class_name: str) -> list[tuple[str, Check]]:
    return [(rule, lint.check) for rule, lint in LINTS.items() if lint.check and applies(lint.needs, class_name)]
