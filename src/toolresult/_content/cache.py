"""A bounded cache for media that was seen before, since a conversation is fitted again on every turn."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_V = TypeVar("_V")


def fingerprint(raw: bytes) -> Hashable:
    return len(raw), hash(raw)


class Cache(Generic[_V]):
    """Forgets what was used least recently, once the sizes add up to more than `capacity`."""

    def __init__(self, capacity: int, size_of: Callable[[_V], int] = lambda _: 1) -> None:
        self._free = capacity
        self._size_of = size_of
        self._values: OrderedDict[Hashable, _V] = OrderedDict()
        self._locks: dict[int, threading.Lock] = {}

    def _lock(self) -> threading.Lock:
        """One for each process: a forked child would wait for ever for a lock that a thread of its parent held."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def recall(self, key: Hashable, find_out: Callable[[], _V]) -> _V:
        with self._lock():
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = find_out()
        self.remember(key, value)
        return value

    def remember(self, key: Hashable, value: _V) -> None:
        with self._lock():
            if key not in self._values:
                self._values[key] = value
                self._free -= self._size_of(value)
            while self._free < 0 and self._values:
                self._free += self._size_of(self._values.popitem(last=False)[1])
