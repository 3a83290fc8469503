"""One search through a record of any shape, and through the JSON in its strings."""

import base64
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from toolresult_files.findings import Place
from toolresult_files.logs import json_in
from toolresult_files.positions import Piece
from toolresult_types import ValidationError
from toolresult_types._support import MAX_DEPTH, parse, pointer

_T = TypeVar("_T")
Look = Callable[[Any, Place], Iterable[_T] | None]
"""Gives what a list or an object holds, or None if the search is to go on inside it."""

LOG_KEYS = frozenset({"jsonrpc", "content"})
"""Damaged JSON in a log may be a result if it has one of these."""

_STRINGS_IN_STRINGS = 4
# What a model passed to a tool is no result, whatever it looks like.
_NEVER_ENTERED = ("arguments", "inputSchema", "outputSchema")
# Where VCR cassettes keep a body, which they write as base64 unless it is plain ASCII.
_BODY_STEPS = ("/string", "/base64_string", "/body")

_RESULT_KEYS = ("functionResponse", "function_response")


def search(data: Any, place: Place, look: Look[_T]) -> Iterator[_T]:
    """In the order of the file. A path runs on into the JSON of a string, as if that stood there unquoted."""
    stack = [(iter([("", data)]), place, 0)]
    while stack:
        children, parent, quoting = stack[-1]
        for step, node in children:
            if step in _BODY_STEPS and isinstance(node, str):
                node = _decoded(node)
            if isinstance(node, str) and "{" in node and quoting < _STRINGS_IN_STRINGS:
                stack.append((_held_by(node), parent.at(step), quoting + 1))
                break
            if isinstance(node, dict | list) and node and len(stack) <= 2 * MAX_DEPTH:
                here = parent.at(step)
                found = look(node, here)
                if found is None and are_bare_parts(node):
                    found = look(*as_message(node, here))
                if found is None:
                    stack.append((_children(node), here, quoting))
                    break
                yield from found
        else:
            stack.pop()


def _decoded(body: str) -> str:
    """The text that a body holds as base64, or else the body."""
    if "{" in body:
        return body
    try:
        return base64.b64decode("".join(body.split()), validate=True).decode()
    except ValueError:
        return body


def _children(node: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    pairs = node.items() if isinstance(node, dict) else enumerate(node)
    return ((pointer(k), v) for k, v in pairs if isinstance(v, dict | list | str) and k not in _NEVER_ENTERED)


def _held_by(text: str) -> Iterator[tuple[str, Any]]:
    """Where a string holds several values, as a stream of events does, the step to each is its line."""
    values = _parsed([Piece(text)]) or _parsed(json_in(enumerate(text.split("\n"), 1), LOG_KEYS))
    return iter([("" if len(values) == 1 else f"/{line}", value) for line, value in values])


def _parsed(pieces: Iterable[Piece]) -> list[tuple[int, Any]]:
    values = []
    for piece in pieces:
        try:
            values.append((piece.line, parse(piece.text)))
        except ValidationError:
            continue
    return values


class _PlaceOfParts(Place):
    """The place of a message of which only the parts are in the file."""

    def at(self, path: str) -> Place:
        return Place(*self).at(path.removeprefix("/parts"))


def are_bare_parts(node: Any) -> bool:
    return isinstance(node, list) and any(map(_is_result, node))


def _is_result(part: Any) -> bool:
    return isinstance(part, dict) and not part.keys().isdisjoint(_RESULT_KEYS)


def as_message(parts: Any, place: Place) -> tuple[dict[str, Any], Place]:
    return {"role": "user", "parts": parts}, _PlaceOfParts(*place)
