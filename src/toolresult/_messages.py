"""Put a turn's results in front of a model."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from toolresult_types import CallToolResult

from ._content.centre import Content
from ._content.payload import well_formed
from ._content.seen import seen_by_model
from ._content.wrapper import read_wrapper
from ._mcp.read import checked_result, mcp_data, read_result
from ._models import anthropic, bedrock, gemini, openai
from ._models.api import LIMIT_NAMES
from ._models.plan import Planner
from ._models.warning import warn
from ._result import attributes_for

APIS = {
    "anthropic": anthropic.API,
    "openai_chat": openai.CHAT,
    "openai_responses": openai.RESPONSES,
    "gemini": gemini.API,
    "bedrock": bedrock.API,
}


def to_messages(
    api: str,
    results: Iterable[tuple[str | None, str, Any]],
    media: str = "auto",
    limits: Mapping[str, int | None] | None = None,
) -> list[Any]:
    """The messages to append to a conversation for one turn's `(call_id, tool_name, result)` triples.

    `api` is "anthropic", "openai_chat", "openai_responses", "gemini" or "bedrock". A result is anything that
    `ToolResult.of` reads. `media` is "auto", "follow_up" (no media inside a result) or "none" (notes only).
    `limits` overrides the API's size limits by name, and None lifts one. What cannot be sent becomes a note and
    raises a DeliveryWarning.
    """
    _require_known("api", api, APIS)
    _require_known("media", media, ("auto", "follow_up", "none"))
    for name, limit in (limits or {}).items():
        _require_known("limit", name, LIMIT_NAMES)
        if not isinstance(limit, int | float | None):
            raise ValueError(f"the limit {name} must be a number or None, not {limit!r}")
    planner = Planner(APIS[api], media, limits or {})
    calls = []
    for triple in results:
        match triple:
            # Only Gemini has calls without an id.
            case (str() | None as call_id, str(name), result) if call_id or api == "gemini":
                seen = seen_by_model(_content_of(result))
                calls.append(planner.plan(well_formed(call_id or ""), well_formed(name), seen))
            case _:
                raise ValueError(
                    "each result must be a (call_id, tool_name, result) triple that starts with two strings"
                )
    warn(planner.warnings)
    return APIS[api].write(calls) if calls else []


def _content_of(value: Any) -> Content:
    if type(value) is CallToolResult:
        return read_result(value)
    if (data := mcp_data(value)) is not None:
        return read_result(checked_result(data))
    return read_wrapper(attributes_for("null" if value is None else value), with_hidden=False)


def _require_known(what: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise ValueError(f"unknown {what} {value!r}; use one of {', '.join(known)}")
