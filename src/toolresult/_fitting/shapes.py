"""Problems of shape: values in a result that the API refuses, and messages that are not the API's at all."""

import functools
from collections.abc import Iterator

from .._apis import api_of
from .._apis.api import Speaker
from .._apis.edits import Edits
from .._apis.history import Malformed, message_index
from .problem import Conversation, Gravity, Problem


def shape_problems(conversation: Conversation) -> Iterator[Problem]:
    for malformed in conversation.history.malformed:
        yield Problem(malformed.path, malformed.reason, functools.partial(_mend, malformed))
    if reason := _other_shape(conversation):
        yield Problem((0,), reason, warning=reason, gravity=Gravity.TOLERATED)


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
