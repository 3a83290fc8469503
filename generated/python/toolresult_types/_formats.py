"""The string formats that LinkML's validator checks: RFC 3339 dates and times, and RFC 3986 URIs."""

import datetime
import functools
import re

_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)", re.ASCII | re.IGNORECASE)

_PLAIN = r"\w.~!$&'()*+,;=\-"
_ESCAPE = "%[0-9A-Fa-f]{2}"
_AUTHORITY = rf"(?:(?:[{_PLAIN}:]|{_ESCAPE})*+@)?(?:\[[{_PLAIN}:]+\]|(?:[{_PLAIN}]|{_ESCAPE})*+)(?::\d*)?"
_TAIL = rf"(?:[{_PLAIN}:@/?]|{_ESCAPE})*+"
_URI = re.compile(rf"[A-Za-z][A-Za-z\d+.-]*:(?://{_AUTHORITY}(?![^/?#])|(?!//)){_TAIL}(?:#{_TAIL})?", re.ASCII)


def is_date(text: str) -> bool:
    return len(text) == 10 and _is_day(text)


@functools.lru_cache(4096)  # A dataset has few different days.
def _is_day(text: str) -> bool:
    try:
        return bool(_DATE.fullmatch(text) and datetime.date.fromisoformat(text))
    except ValueError:
        return False


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))


def is_datetime(text: str) -> bool:
    return is_date(text[:10]) and text[10:11] in ("T", "t") and is_time(text[11:])


def is_uri(text: str) -> bool:
    return bool(_URI.fullmatch(text))


def as_date(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def as_time(text: str) -> datetime.time:
    return datetime.time.fromisoformat(text.upper())


def as_datetime(text: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(text.upper())
