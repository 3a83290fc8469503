"""Find a model API's messages in a file, and report what that API would refuse in them."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolresult_types._support import pointer

from .._apis import APIS, api_named
from .finding import Finding, Place, Tally
from .reading.search import search
from .reading.values import Value, records_in

_Message = tuple[Any, Place]


def is_chat_message(node: Any) -> bool:
    """Most have a role. The calls and results of OpenAI's Responses have a `call_id` instead."""
    return isinstance(node, dict) and (
        ("role" in node and not node.keys().isdisjoint(("content", "parts", "tool_calls")))
        or ("call_id" in node and "type" in node)
    )


def api_of(messages: list[Any]) -> str | None:
    """The API whose tool results are among these messages."""
    from .._apis.history import Found

    return next(
        (name for name in APIS if any(isinstance(each, Found) for each in api_named(name).read(messages))), None
    )


def check_transcripts(values: Iterable[Value | Finding], file: str | None, api: str) -> Iterator[Finding | Tally]:
    """A list of messages is a conversation. The messages that stand alone in the file make one more."""
    alone: list[_Message] = []
    other_api, has_verdict = None, False

    def checked(messages: list[_Message]) -> Iterator[Finding | Tally]:
        nonlocal other_api, has_verdict
        for item in _check(api, messages):
            has_verdict = True
            yield item
        other_api = other_api or (None if has_verdict else api_of([message for message, _ in messages]))

    for item in records_in(values, file):
        if isinstance(item, Finding):
            has_verdict = has_verdict or item.severity == "error"
            yield item
            continue
        records, is_list = item
        if is_list and any(is_chat_message(data) for data, _ in records):
            yield from checked(records)
            continue
        for data, place in records:
            groups = list(search(data, place, _look))
            for messages, is_whole in groups:
                yield from checked(messages) if is_whole else ()
                alone += () if is_whole else messages
            yield from () if groups else [Tally.PASSED_OVER]
    yield from checked(alone)
    if not has_verdict:
        advice = f"; try --api {other_api}" if other_api else ""
        yield Place(file).error("nothing-to-check", f"found no tool result in the shape of {api}{advice}")


def _look(node: Any, place: Place) -> list[tuple[list[_Message], bool]] | None:
    if isinstance(node, list) and any(map(is_chat_message, node)):
        return [([(message, place.at(f"/{index}")) for index, message in enumerate(node)], True)]
    return [([(node, place)], False)] if is_chat_message(node) else None


def _check(api: str, messages: list[_Message]) -> Iterator[Finding | Tally]:
    from .._apis.history import history_of
    from .._fitting.faults import faults_of

    target, data = api_named(api), [message for message, _ in messages]
    history = history_of(target.read(data))
    yield from [Tally.CHECKED] * len(history.results)
    for (index, *steps), why in faults_of(target.terms, data, history):
        yield messages[int(index)][1].at(pointer(*steps)).error("api-refuses", why)
