"""Put results in front of a model, keep a conversation within its API's limits, and read results back out of one."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, get_args

from ._apis import ApiName, api_for
from ._apis.api import Answer, Capabilities, id_fault, items_after
from ._content.items import Note
from ._content.visible import seen_by_model, sendable
from ._content.warning import warn
from ._conversation.recovery import attributes_holding
from ._convert.values import read_value
from ._fit.defaults import limits_for
from ._fit.loop import fit_answers
from ._fit.types import TEXT_ONLY, Target
from ._requirements import require_known
from ._result import ToolResult, result_with

_Media = Literal["auto", "follow_up", "none"]
_Structured = Literal["auto", "always"]
_MEDIA, _STRUCTURED = get_args(_Media), get_args(_Structured)


def to_messages(
    api: ApiName | str,
    results: Iterable[tuple[str | None, str, Any]],
    media: _Media | str = "auto",
    limits: Mapping[str, int | None] | None = None,
    *,
    spill: Callable[[str, str], object] | None = None,
    structured: _Structured | str = "auto",
    model: str | None = None,
) -> list[Any]:
    """The messages to append to a conversation for one turn's `(call_id, tool_name, result)` triples.

    `api` is "anthropic", "openai_chat", "openai_responses", "gemini", "bedrock" or "ollama". A result is anything that
    `ToolResult.of` reads. `media` is "auto", "follow_up" (no media inside a result) or "none" (notes only).
    `limits` overrides the API's limits by name, and None lifts one. `spill(text, call_id)` gets the whole of a text
    that is cut, and returns where it went. If it is a `Store`, the limit `tokens` is 15,000 by default.
    With `structured="always"`, an MCP result's `structuredContent` is sent beside its blocks. Whatever is changed or
    left out gives the model a note. The caller gets a DeliveryWarning, unless a `Store` has kept all of it.
    With `model`, the name that the API knows it by, only what that model takes is sent, at the size that it sees.
    """
    if structured not in _STRUCTURED or media not in _MEDIA:
        require_known("media", media, _MEDIA)
        require_known("structured", structured, _STRUCTURED)
    chosen = api_for(api, model)
    capabilities = chosen.capabilities
    target = _target_for(api, model, media)
    if limits or spill is not None:
        target = target._replace(limits=limits_for(capabilities, limits, spill))
    answers = []
    warnings = []
    ids: set[str] = set()
    for triple in results:
        answer = _answer_in(triple, capabilities, structured == "always")
        answers.append(answer)
        if fault := id_fault(capabilities, answer.id, ids):
            warnings.append(f"{answer.title}: {fault}")
    warnings += fit_answers(answers, target, spill)
    if warnings:
        warn(warnings)
    messages = chosen.write(answers) if answers else []
    if capabilities.kinds_beside_results is not None and items_after(answers):
        from ._conversation.mending import in_order

        return in_order(chosen, messages)
    return messages


@functools.lru_cache(maxsize=256)
def _target_for(api: str, model: str | None, media: str) -> Target:
    capabilities = api_for(api, model).capabilities
    return Target(
        capabilities,
        capabilities.limits,
        capabilities.resolution,
        text_only_because=TEXT_ONLY if media == "none" else None,
        media_follows=media == "follow_up",
        trusts_types=True,
    )


def _answer_in(triple: Any, capabilities: Capabilities, with_structured: bool) -> Answer:
    match triple:
        case (call_id, name, value) if isinstance(name, str) and _is_call_id(call_id, capabilities):
            content = seen_by_model(read_value(value).for_model(with_structured))
            return Answer(sendable(call_id or ""), sendable(name), content)
    raise ValueError("each result must be a (call_id, tool_name, result) triple that starts with two strings")


def _is_call_id(call_id: object, capabilities: Capabilities) -> bool:
    if call_id is None or call_id == "":
        return not capabilities.needs_call_id
    return isinstance(call_id, str)


def fit_messages(
    api: ApiName | str,
    messages: Iterable[Any],
    limits: Mapping[str, int | None] | None = None,
    *,
    model: str | None = None,
    spill: Callable[[str, str], object] | None = None,
) -> list[Any]:
    """A whole conversation in the API's own shape, mended and brought within its limits. Call it before every request.

    Calls and results are paired, and each result is fitted as `to_messages` would fit it. Then the oldest media of
    tools becomes notes, in batches, until the request fits. With `model`, what that model refuses is mended too.
    With the limit `total_tokens`, the oldest results become notes in the same way, and `spill` gets their text. With a
    `model` whose window is known and a `Store` as `spill`, that limit is set by default.

    The input is never changed, nor is anything that the user said. What the assistant said changes only where the API
    would refuse it. Each mended fault, each loss and each limit that is still passed draws a DeliveryWarning.
    """
    from ._conversation.history import conversation_for
    from ._conversation.mending import fitted

    conversation, warnings = fitted(conversation_for(api_for(api, model), _listed(messages), limits or {}, spill))
    warn(warnings)
    return list(conversation.messages)


def from_messages(api: ApiName | str, messages: Iterable[Any]) -> list[tuple[str | None, str, ToolResult]]:
    """The `(call_id, tool_name, result)` of every tool result in a conversation, in order.

    The name is "" if the call is not in the conversation, and the id is None for a call that has none. What
    only that API can read, such as an uploaded file, becomes a note and draws a DeliveryWarning.
    """
    from ._conversation.history import Conversation
    from ._conversation.mending import fitted, shape_problems
    from ._conversation.recovery import recovered

    target = api_for(api, None)
    conversation, _ = fitted(Conversation(target, _listed(messages), target.capabilities.limits), (shape_problems,))
    answers = [
        Answer(each.id, each.name, recovered(target.capabilities, each)) for each in conversation.history.results
    ]
    warn(
        f"{answer.title}: {item.words}" for answer in answers for item in answer.content.items if isinstance(item, Note)
    )
    return [
        (answer.id or None, answer.name, result_with(ToolResult, attributes_holding(answer.content)))
        for answer in answers
    ]


def _listed(messages: Iterable[Any]) -> list[Any]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise ValueError(f"expected the list of a conversation's messages, found a {type(messages).__name__}")
    return list(messages)
