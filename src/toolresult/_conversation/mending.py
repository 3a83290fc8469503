"""Run every check of a conversation. `fit_messages` applies the fixes, and `validate` prints the reasons."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .._apis import api_of
from .._apis.api import Api, Speaker
from .._apis.reading import Malformed, Path, message_index
from .budgets import token_problems
from .edits import Edits
from .history import Conversation
from .pairing import pairing_problems
from .problems import Check, Fix, Problem, Severity
from .results import result_problems

_BETWEEN = "[the tool results were received]"


def shape_problems(conversation: Conversation) -> Iterator[Problem]:
    for malformed in conversation.history.malformed:
        yield Problem(malformed.path, malformed.reason, functools.partial(_mend, malformed))
    if reason := _other_shape(conversation):
        yield Problem((0,), reason, warning=reason, severity=Severity.TOLERATED)


def _mend(malformed: Malformed, edits: Edits) -> list[str]:
    edits.set(malformed.path, malformed.mended)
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


def _assistant_message() -> dict[str, str]:
    return {"role": "assistant", "content": _BETWEEN}


def _gaps(speakers: list[Speaker]) -> list[int]:
    """The index of each tool's message that a user's follows."""
    pairs = enumerate(itertools.pairwise(speakers))
    return [index for index, pair in pairs if pair == (Speaker.TOOL, Speaker.USER)]


def order_problems(conversation: Conversation) -> Iterator[Problem]:
    if conversation.api.capabilities.needs_assistant_after_results:
        for index in _gaps(conversation.speakers):
            reason = "this model takes no user's message straight after a tool's"
            # Some of its hosts do take it, and the fix does no harm there.
            yield Problem((index + 1,), reason, functools.partial(_put_between, index), severity=Severity.TOLERATED)


def _put_between(index: int, edits: Edits) -> list[str]:
    edits.add_after((index,), [_assistant_message()])
    return [f"an assistant's message was put behind message {index}, since this model wants one before the user's"]


def in_order(api: Api, messages: list[Any]) -> list[Any]:
    """The same fix, for the messages of one turn that are being written."""
    edits = Edits()
    for index in _gaps([api.speaker(message) for message in messages]):
        _put_between(index, edits)
    return edits.applied(messages)


# Each counts on the fixes of those before it.
_CHECKS: tuple[Check, ...] = (shape_problems, pairing_problems, result_problems, token_problems, order_problems)


def problems_in(conversation: Conversation) -> list[Problem]:
    """Those of the messages as they stand, in their order."""
    conversation = replace(conversation, is_dry_run=True)
    problems = [problem for check in _CHECKS for problem in check(conversation)]
    return sorted(problems, key=lambda problem: message_index(problem.path))


def fitted(conversation: Conversation, checks: tuple[Check, ...] = _CHECKS) -> tuple[Conversation, list[str]]:
    """A copy that the API takes, and the warnings for the caller."""
    warnings: list[str] = []
    # By their numbers, since a fix may move them. None adds or removes one.
    stale: set[int] = set()
    for check in checks:
        edits = Edits()
        applied: set[Fix] = set()
        stale_paths: set[Path] = set()
        for problem in check(conversation):
            if problem.fix is not None and problem.fix not in applied:
                applied.add(problem.fix)
                warnings += problem.fix(edits)
            if problem.warning is not None:
                warnings.append(problem.warning)
            stale_paths.update(problem.stale_thinking)
        if stale_paths:
            stale.update(number for number, path in enumerate(conversation.history.thinking) if path in stale_paths)
        conversation = _edited(conversation, edits)
    return _without_thinking(conversation, stale), warnings


def _edited(conversation: Conversation, edits: Edits) -> Conversation:
    if not edits:
        return conversation
    return replace(conversation, messages=edits.applied(conversation.messages))


def _without_thinking(conversation: Conversation, stale: set[int]) -> Conversation:
    """Claude refuses a thinking block if a message before it has changed since it was written."""
    edits = Edits()
    for number in stale:
        edits.replace(conversation.history.thinking[number], [])
    return _edited(conversation, edits)
