"""Choose what is given up to meet a limit on a whole request.

Each drop changes an old message, which spoils the API's prompt cache from there on. So the history is replayed from
its start, and a limit that is passed is cleared down to half. A longer history then makes the same drops, until its
next batch.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from .._fit.types import Usage

_Key = TypeVar("_Key", bound=Hashable)


class Droppable(NamedTuple, Generic[_Key]):
    """What dropping it frees, and the first steps at which it may go and at which the model has seen it.

    A step is the index of a message. Until the model has seen it, it gives way only to the limit itself.
    """

    key: _Key
    frees: Mapping[str, int]
    may_go_from: float
    is_seen_from: float


class Drop(NamedTuple):
    """The limit for which something was given up, once the message `step` had come."""

    limit: str
    step: int


class Replay(NamedTuple, Generic[_Key]):
    drops: dict[_Key, Drop]
    used: Usage


def replay(
    added: Iterable[Mapping[str, int]], oldest_first: list[Droppable[_Key]], caps: dict[str, float]
) -> Replay[_Key]:
    """`added` is what each message takes of the limits."""
    used = Usage(dict.fromkeys(caps, 0))  # A Counter is slow to find that it lacks a key.
    drops: dict[_Key, Drop] = {}
    queues = {name: deque(each for each in oldest_first if each.frees.get(name, 0) > 0) for name in caps}
    for step, usage in enumerate(added):
        for name, amount in usage.items():
            used[name] += amount
        for name, cap in caps.items():
            if used[name] <= cap:
                continue
            queue = queues[name]
            while queue and _must_go(queue[0], step, used[name], cap):
                each = queue.popleft()
                if each.key not in drops:
                    drops[each.key] = Drop(name, step)
                    used.subtract(each.frees)
    return Replay(drops, used)


def _must_go(oldest: Droppable[Any], step: int, used: int, cap: float) -> bool:
    goal = cap / 2 if step >= oldest.is_seen_from else cap
    return step >= oldest.may_go_from and used > goal
