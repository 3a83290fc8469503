"""Choose which media of a conversation to give up, in batches.

Each drop changes an old message, which spoils the API's prompt cache from there on. So the history is replayed from
its start, and a limit that is passed is cleared down to half. A longer history then makes the same drops, until its
next batch.
"""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

from .._apis.api import Terms
from .._apis.history import fields
from .._apis.limits import Limits
from .._content.payload import BYTES

REQUEST = "the size of a request"


@dataclass(slots=True)
class Load:
    """What one piece of a tool's media takes of each limit, from the `step`th message on."""

    step: int
    shares: Counter[str]
    dropped_for: str | None = None


def drop_oldest(fixed: list[Counter[str]], loads: list[Load], caps: dict[str, float]) -> list[str]:
    """Mark the loads to drop, and name the limits that the `fixed` shares of the messages pass by themselves."""
    used: Counter[str] = Counter()
    waiting, kept = deque(loads), list[Load]()
    for step, shares in enumerate(fixed):
        used.update(shares)
        while waiting and waiting[0].step <= step:
            kept.append(waiting.popleft())
            used.update(kept[-1].shares)
        for name, cap in caps.items():
            if used[name] <= cap:
                continue
            for load in kept:
                # The newest turn has not been seen yet, so it gives way only to the limit itself.
                if load.shares[name] and used[name] > (cap if load.step == step else cap / 2):
                    load.dropped_for = name
                    used.subtract(load.shares)
            kept = [load for load in kept if not load.dropped_for]
    return [name for name, cap in caps.items() if used[name] > cap]


def request_cap(terms: Terms, limits: Limits) -> float:
    """The most bytes of a request, in which media is base64. A caller who lowers `total_bytes` means media alone."""
    return max(terms.limits.total_bytes, limits.total_bytes) * 4 / 3


def weight(node: Any) -> int:
    """About the bytes that a part of a conversation takes as JSON."""
    if isinstance(node, str):
        return len(node) if node.isascii() else len(node.encode(errors="replace"))
    if isinstance(node, BYTES):
        return len(node) * 4 // 3
    if isinstance(node, list | tuple):
        return sum(map(weight, node))
    return 8 + sum(weight(key) + weight(value) for key, value in fields(node).items())
