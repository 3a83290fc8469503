"""Find a model API's messages in a file, and report what that API would refuse in them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place, Tally
from toolresult_files.records import Value, records_in
from toolresult_types._support import pointer

from .._apis import api_for, api_of
from .search import search

_KEYS_OF_MESSAGES = ("messages", "input", "contents")
_KEYS_OF_A_SERVERS_HISTORY = ("previous_response_id", "conversation", "cachedContent")


class _Request(NamedTuple):
    """Messages with their places, and what the request around them says. A message that stands alone is not whole."""

    messages: list[tuple[Any, Place]]
    is_whole: bool = True
    model: str | None = None
    starts_on_server: bool = False


def is_chat_message(node: Any) -> bool:
    """Most have a role. The calls and results of OpenAI's Responses have a `call_id` instead."""
    return isinstance(node, dict) and (
        ("role" in node and not node.keys().isdisjoint(("content", "parts", "tool_calls")))
        or ("call_id" in node and "type" in node)
        or (node.get("role") == "tool" and "tool_call_id" in node)
    )


def check_transcripts(
    values: Iterable[Value | Finding], file: str | None, api: str, model: str | None
) -> Iterator[Finding | Tally]:
    """`model` goes before the one that a request names."""
    other_api, has_verdict = None, False
    for found in _requests_in(values, file):
        if isinstance(found, _Request):
            for item in _check(api, model or found.model, found):
                has_verdict = True
                yield item
            if not has_verdict and other_api is None:
                other_api = api_of([message for message, _ in found.messages])
        else:
            has_verdict = has_verdict or (isinstance(found, Finding) and found.severity == "error")
            yield found
    if not has_verdict:
        advice = f"; try --api {other_api}" if other_api else ""
        yield Place(file).error("nothing-to-check", f"found no tool result in the shape of {api}{advice}")


def _requests_in(values: Iterable[Value | Finding], file: str | None) -> Iterator[_Request | Finding | Tally]:
    """A list of messages is a conversation. The messages that stand alone in the file make one more."""
    alone: list[tuple[Any, Place]] = []
    for item in records_in(values, file):
        if isinstance(item, Finding):
            yield item
            continue
        records, is_list = item
        if is_list and any(is_chat_message(data) for data, _ in records):
            yield _Request(records)
            continue
        for data, place in records:
            requests = list(search(data, place, _look))
            if not requests:
                yield Tally.PASSED_OVER
            for request in requests:
                if request.is_whole:
                    yield request
                else:
                    alone += request.messages
    yield _Request(alone)


def _look(node: Any, place: Place) -> list[_Request] | None:
    if _is_conversation(node):
        return [_Request(_placed(node, place))]
    if is_chat_message(node):
        return [_Request([(node, place)], is_whole=False)]
    if not isinstance(node, dict):
        return None
    model = node.get("model", node.get("modelId"))
    starts_on_server = any(node.get(key) for key in _KEYS_OF_A_SERVERS_HISTORY if not isinstance(node.get(key), list))
    keys = [key for key in _KEYS_OF_MESSAGES if _is_conversation(node.get(key))]
    if not keys or not (isinstance(model, str) or starts_on_server):
        return None
    name = model if isinstance(model, str) else None
    return [_Request(_placed(node[key], place.at(pointer(key))), True, name, starts_on_server) for key in keys]


def _is_conversation(node: Any) -> bool:
    return isinstance(node, list) and any(map(is_chat_message, node))


def _placed(messages: list[Any], place: Place) -> list[tuple[Any, Place]]:
    return [(message, place.at(f"/{index}")) for index, message in enumerate(messages)]


def _check(api: str, model: str | None, request: _Request) -> Iterator[Finding | Tally]:
    from .._conversation.history import Conversation
    from .._conversation.mending import problems_in
    from .._conversation.problems import Severity

    target = api_for(api, model)
    messages = [message for message, _ in request.messages]
    conversation = Conversation(target, messages, target.capabilities.limits, request.starts_on_server)
    yield from [Tally.CHECKED] * len(conversation.history.results)
    for problem in problems_in(conversation):
        if problem.severity is Severity.TOLERATED:
            continue
        index, *steps = problem.path
        place = request.messages[int(index)][1].at(pointer(*steps))
        if problem.severity is Severity.REFUSED:
            yield place.error("api-refuses", problem.reason)
        else:
            yield place.warning("tool-use-unanswered", problem.reason)
