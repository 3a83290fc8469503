"""Gemini CLI logs a tool's result as a list of parts, without the message that they were sent in."""

from typing import Any

from toolresult_files.findings import Place

_RESULT_KEYS = ("functionResponse", "function_response")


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
