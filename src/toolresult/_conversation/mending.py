"""Run every check of a conversation. `fit_messages` applies the fixes, and `validate` prints the reasons."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._apis import api_of
from .._apis.api import Api, Speaker
from .._apis.reading import REMOVE, Malformed, message_index
from .edits import Edits
from .history import Conversation
from .pairing import echo_problems, pairing_problems
from .problems import Check, Fix, Problem, Severity, numbers_in
from .results import result_problems
from .turns import order_problems, server_tool_problems, signature_problems
from .window import token_problems


def shape_problems(conversation: Conversation) -> Iterator[Problem]:
    for malformed in conversation.history.malformed:
        severity = Severity.REFUSED if malformed.is_certain else Severity.TOLERATED
        yield Problem(malformed.path, malformed.reason, functools.partial(_mend, malformed), severity=severity)
    if reason := _other_shape(conversation):
        yield Problem((0,), reason, warning=reason, severity=Severity.TOLERATED)


def _mend(malformed: Malformed, edits: Edits) -> list[str]:
    if malformed.new_path is not None:
        edits.set(malformed.path, REMOVE)
    edits.set(malformed.new_path or malformed.path, malformed.mended)
    return [f"a result in message {message_index(malformed.path)} was mended, because {malformed.reason}"]


def _other_shape(conversation: Conversation) -> str | None:
    history, speakers = conversation.history, conversation.speakers
    if not history.results and not history.calls and (other := api_of(conversation.messages)):
        return f"the results are in the shape of {other} and not of this API, so they were not fitted"
    if Speaker.UNKNOWN not in speakers:
        return None
    first = speakers.index(Speaker.UNKNOWN)
    kind = type(conversation.messages[first]).__name__
    count = speakers.count(Speaker.UNKNOWN)
    return (
        f"{count:,} of the messages are not in the shape of this API, and were not fitted; message {first} is a {kind}"
    )


# Each counts on the fixes of those before it.
_CHECKS: tuple[Check, ...] = (
    shape_problems,
    pairing_problems,
    echo_problems,
    result_problems,
    server_tool_problems,
    token_problems,
    signature_problems,
    order_problems,
)


def problems_in(conversation: Conversation) -> list[Problem]:
    """Those of the messages as they stand, in their order."""
    conversation = replace(conversation, is_dry_run=True)
    problems = [problem for check in _CHECKS for problem in check(conversation)]
    return sorted(problems, key=lambda problem: message_index(problem.path))


def fitted(conversation: Conversation, checks: tuple[Check, ...] = _CHECKS) -> tuple[Conversation, list[str]]:
    """A copy that the API takes, and the warnings for the caller."""
    warnings: list[str] = []
    # By their numbers, since a fix may move them. None adds or removes one.
    stale: list[range] = []
    for check in checks:
        edits = Edits()
        applied: set[Fix] = set()
        for problem in check(conversation):
            if problem.fix is not None and problem.fix not in applied:
                applied.add(problem.fix)
                warnings += problem.fix(edits)
            if problem.warning is not None:
                warnings.append(problem.warning)
            stale.append(problem.stale_thinking)
        conversation = _edited(conversation, edits)
    return _without_thinking(conversation, stale), warnings


def in_order(api: Api, messages: list[Any]) -> list[Any]:
    """For the messages of one turn that are being written."""
    conversation, _ = fitted(Conversation(api, messages, api.capabilities.limits), (order_problems,))
    return list(conversation.messages)


def _edited(conversation: Conversation, edits: Edits) -> Conversation:
    if not edits:
        return conversation
    return replace(conversation, messages=edits.applied(conversation.messages))


def _without_thinking(conversation: Conversation, stale: list[range]) -> Conversation:
    """Claude refuses a thinking block if a message before it has changed since it was written."""
    edits = Edits()
    for number in numbers_in(stale):
        edits.replace(conversation.history.thinking[number], [])
    return _edited(conversation, edits)
