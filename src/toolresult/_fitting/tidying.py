"""Shorten a text without losing anything that a reader would see."""

import re

from toolresult_types import ValidationError
from toolresult_types._support import parse

_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_STRING_OR_SPACE = re.compile(r"""((?:"(?:[^"\\]++|\\.)*+"|[^"\s]++)++)|\s+""")


def tidied(text: str) -> str:
    if json_in(text) is not None:
        # Writing it again would change the digits of long numbers.
        return _STRING_OR_SPACE.sub(r"\1", text)
    text = _TERMINAL_ESCAPE.sub("", text)
    # Without any line feed, carriage returns may be the line ends.
    if "\r" not in text or "\n" not in text:
        return text
    return "\n".join(map(_as_last_drawn, text.split("\n")))


def json_in(text: str) -> list[object] | dict[str, object] | None:
    """The array or the object that the text spells."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        data = parse(text)
    except ValidationError:
        return None
    return data if isinstance(data, list | dict) else None


def _as_last_drawn(line: str) -> str:
    return line.rstrip("\r").rpartition("\r")[2]
