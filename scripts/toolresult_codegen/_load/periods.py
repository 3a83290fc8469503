"""Bounds on dates and times."""

import re

from .._logic import moment

PERIOD_KEYS = ("minimum_value", "maximum_value")
TIME_FORMATS = ("date", "date-time", "time")

_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:[0-5]\d)?"
_SPELLINGS = {"date": _DATE, "date-time": f"{_DATE}[T ]{_TIME}", "time": _TIME}


def format_of(bound: object) -> str | None:
    """Whether a bound is a date, a time or both. None if it is anything else."""
    if not isinstance(bound, str):
        return None
    try:
        moment(bound)
    except ValueError:
        return None
    for format_, spelling in _SPELLINGS.items():
        if re.fullmatch(spelling, bound, re.ASCII | re.IGNORECASE):
            return format_
    return None


def in_format(bound: object, format_: str | None, *, is_maximum: bool = False) -> str | None:
    """The bound as RFC 3339 text of that format, or None if it says nothing of such values."""
    text = str(bound)
    match format_of(bound), format_:
        case "date" | "date-time", "date":
            return text[:10]
        case "date", "date-time":
            # The whole day is within the bounds.
            return f"{text}T23:59:59.999999Z" if is_maximum else f"{text}T00:00:00Z"
        case "date-time", "date-time":
            return moment(text).isoformat().replace("+00:00", "Z")
        case "time", "time":
            return moment(text).timetz().isoformat().replace("+00:00", "Z")
    return None
