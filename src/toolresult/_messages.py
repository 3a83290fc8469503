"""Put a turn's results in front of a model."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from toolresult_types._wording import printable

from ._content.outputs import well_formed
from ._models import anthropic, bedrock, gemini, openai
from ._models.plan import LIMIT_NAMES, Planner
from ._models.view import view_of

APIS = {
    "anthropic": anthropic.API,
    "openai_chat": openai.CHAT,
    "openai_responses": openai.RESPONSES,
    "gemini": gemini.API,
    "bedrock": bedrock.API,
}


class DeliveryWarning(UserWarning):
    """Something in a result could not be sent, and the model got a note in its place."""

    __module__ = "toolresult"


def to_messages(
    api: str,
    results: Iterable[tuple[str | None, str, Any]],
    media: str = "auto",
    limits: Mapping[str, int | None] | None = None,
) -> list[Any]:
    """The messages to append to a conversation for one turn's `(call_id, tool_name, result)` triples.

    `api` is "anthropic", "openai_chat", "openai_responses", "gemini" or "bedrock". A result is a ToolResult, an MCP
    result object or a plain value. `media` is "auto", "follow_up" (no media inside a result) or "none" (notes only).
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
                calls.append(planner.plan(well_formed(call_id or ""), well_formed(name), view_of(result)))
            case _:
                raise ValueError(
                    "each result must be a (call_id, tool_name, result) triple that starts with two strings"
                )
    for warning in planner.warnings:
        warnings.warn(printable(warning, 500), DeliveryWarning, stacklevel=2)
    return APIS[api].spell(calls) if calls else []


def _require_known(what: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise ValueError(f"unknown {what} {value!r}; use one of {', '.join(known)}")
