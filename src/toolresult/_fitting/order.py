"""The problem of a model that takes no user's message straight after a tool's."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from .._apis.api import Api, Speaker
from .._apis.edits import Edits
from .problem import Conversation, Gravity, Problem

_BETWEEN = "[the tool results were received]"


def _assistant_message() -> dict[str, str]:
    return {"role": "assistant", "content": _BETWEEN}


def _gaps(speakers: list[Speaker]) -> list[int]:
    """The index of each tool's message that a user's follows."""
    pairs = enumerate(itertools.pairwise(speakers))
    return [index for index, pair in pairs if pair == (Speaker.TOOL, Speaker.USER)]


def order_problems(conversation: Conversation) -> Iterator[Problem]:
    if conversation.api.terms.needs_assistant_after_results:
        for index in _gaps(conversation.speakers):
            reason = "this model takes no user's message straight after a tool's"
            # Some of its hosts do take it, and the cure does no harm there.
            yield Problem((index + 1,), reason, functools.partial(_put_between, index), gravity=Gravity.TOLERATED)


def _put_between(index: int, edits: Edits) -> list[str]:
    edits.add_after((index,), [_assistant_message()])
    return [f"an assistant's message was put behind message {index}, since this model wants one before the user's"]


def in_order(api: Api, messages: list[Any]) -> list[Any]:
    """The same cure, for the messages of one turn that are being written."""
    edits = Edits()
    for index in _gaps([api.speaker(message) for message in messages]):
        _put_between(index, edits)
    return edits.applied(messages)
