"""Shorten a text without losing anything that a reader would see."""

import re

import jiter

TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_STRING_OR_SPACE = re.compile(r"""((?:"(?:[^"\\]++|\\.)*+"|[^"\s]++)++)|\s+""")
_FIELD_SEPARATOR = re.compile(r"[,;|\t]\S")
_BYTE_ORDER_MARK = "\ufeff"


def tidied(text: str) -> str:
    text = text.removeprefix(_BYTE_ORDER_MARK)
    if json_in(text) is not None:
        # Writing it again would change the digits of long numbers.
        return _STRING_OR_SPACE.sub(r"\1", text)
    text = TERMINAL_ESCAPE.sub("", text)
    # Without any line feed, carriage returns may be the line ends.
    if "\r" not in text or "\n" not in text:
        return text
    return "\n".join(map(_as_last_drawn, text.split("\n")))


def json_in(text: str) -> list[object] | dict[str, object] | None:
    """The array or the object that the text spells. It may hold NaN, which Python writes."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        data = jiter.from_json(text.encode(), allow_inf_nan=True, cache_mode="keys")
    except ValueError:
        return None
    return data if isinstance(data, list | dict) else None


def _as_last_drawn(line: str) -> str:
    """In a line of fields, as in CSV or HL7, a carriage return is data. A progress bar has a percentage."""
    line = line.rstrip("\r")
    if "%" not in line and _FIELD_SEPARATOR.search(line):
        return line
    return line.rpartition("\r")[2]
