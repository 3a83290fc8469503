"""An object's `str` may spell out an MCP object or another library's result, with all that it hides from a model."""

import gc
import inspect
import types
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from .class_names import MCP_PACKAGES
from .markers import ABSENT, Spliced, Unsupported
from .objects import is_record

_PLAIN = (str, bytes, int, float, bool, type(None))
_CONTAINERS = (dict, list, tuple)
_PROGRAM = (type, types.ModuleType, types.FunctionType, types.FrameType, types.TracebackType)
_LARGE_CONTAINER = 100
_START = 20  # So many of a result's first characters show that a text has it in part.


def guarded(owner: object, text: str) -> str | Spliced | Unsupported:
    """The owner's text, with each result in it converted like any other."""
    results = list(objects_in(owner, text, shows_what_it_hides))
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
    signs = {f"{type(result).__name__}(" for result in results}
    signs.update(spelling[:_START] for spelling in by_spelling if len(spelling) > _START)
    if any(sign in rest for sign in signs):
        what = f"an object of type {type(owner).__name__}"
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


def objects_in(owner: object, text: str, is_wanted: Callable[[object], bool]) -> Iterator[object]:
    """Those that its text may spell out. The nearest come first, and the members of large containers last."""
    most_objects = 200 + 4 * len(text)  # A text cannot spell out many more objects than it has characters.
    waiting = deque([owner])
    of_large_containers: deque[object] = deque()
    seen = {id(owner)}
    while most_objects > 0 and (waiting or of_large_containers):
        members = _members((waiting or of_large_containers).popleft())
        unseen = {id(inner): inner for inner in members if id(inner) not in seen and _may_hold(inner)}
        seen.update(unseen)
        # One large cache must not end the search.
        most_objects -= min(len(unseen), _LARGE_CONTAINER)
        queue = waiting if len(unseen) <= _LARGE_CONTAINER else of_large_containers
        for inner in unseen.values():
            if is_wanted(inner):
                yield inner
            else:
                queue.append(inner)


def _may_hold(value: object) -> bool:
    cls = type(value)
    return cls not in _PLAIN and not issubclass(cls, _PROGRAM) and not _prints_as_our_result(cls)


def _prints_as_our_result(cls: type) -> bool:
    """Then it shows only what a model may see."""
    return all(getattr(method, "__module__", None) == "toolresult._result" for method in (cls.__str__, cls.__repr__))


def _members(value: Any) -> list[object]:
    """The collector knows what an object refers to, so none of the object's own code runs. It skips NumPy's arrays."""
    if type(value).__module__ == "numpy" and type(value).__name__ == "ndarray" and value.dtype.kind == "O":
        return list(value.flat)
    return gc.get_referents(value)


def shows_what_it_hides(value: object) -> bool:
    cls = type(value)
    if cls in _CONTAINERS:
        return False
    if str(cls.__module__).partition(".")[0] in MCP_PACKAGES and is_record(value):
        return True
    return inspect.getattr_static(value, "model_output", ABSENT) is not ABSENT
