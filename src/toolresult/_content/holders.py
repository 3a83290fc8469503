"""An object's `str` may spell out a result that it holds, with all that the result hides from a model."""

import gc
import inspect
import types
from collections import deque
from collections.abc import Iterator
from typing import Any

from .class_names import MCP_PACKAGES
from .markers import ABSENT, Spliced, Unsupported
from .records import is_record

_PLAIN = (str, bytes, int, float, bool, type(None))
_CONTAINERS = (dict, list, tuple)
_PROGRAM = (type, types.ModuleType, types.FunctionType, types.FrameType, types.TracebackType)


def guarded(holder: object, text: str) -> str | Spliced | Unsupported:
    """The holder's text, with each result in it converted like any other."""
    # A text cannot spell out many more objects than it has characters.
    results = list(_results_in(holder, most_objects=200 + 4 * len(text)))
    if not results:
        return text
    by_spelling: dict[str, object] = {}
    for result in results:
        by_spelling.setdefault(repr(result), result)
        by_spelling.setdefault(str(result), result)
    pieces: list[Any] = [text]
    for spelling in sorted(filter(None, by_spelling), key=len, reverse=True):
        pieces = list(_split(pieces, spelling, by_spelling[spelling]))
    rest = "\n".join(piece for piece in pieces if isinstance(piece, str))
    if any(f"{type(result).__name__}(" in rest for result in results):
        what = f"an object of type {type(holder).__name__}"
        return Unsupported(what, "its text may show what a result in it hides; name a converter with register_output")
    return Spliced(pieces)


def _split(pieces: list[Any], spelling: str, result: object) -> Iterator[Any]:
    for piece in pieces:
        if not isinstance(piece, str):
            yield piece
            continue
        first, *others = piece.split(spelling)
        yield first
        for other in others:
            yield result
            yield other


def _results_in(holder: object, most_objects: int) -> Iterator[object]:
    """The nearest first. The collector knows what an object refers to, so none of the object's own code runs."""
    waiting = deque([holder])
    seen = {id(holder)}
    while waiting and len(seen) < most_objects:
        for inner in gc.get_referents(waiting.popleft()):
            if type(inner) in _PLAIN or issubclass(type(inner), _PROGRAM) or id(inner) in seen:
                continue
            seen.add(id(inner))
            if _may_hide(inner):
                yield inner
            else:
                waiting.append(inner)


def _may_hide(value: object) -> bool:
    cls = type(value)
    if cls in _CONTAINERS:
        return False
    if str(cls.__module__).partition(".")[0] in MCP_PACKAGES and is_record(value):
        return True
    return inspect.getattr_static(value, "model_output", ABSENT) is not ABSENT
