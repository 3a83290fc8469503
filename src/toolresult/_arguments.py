"""Refuse an argument that is none of its choices."""

from collections.abc import Collection


def require_known(what: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise ValueError(f"unknown {what} {value!r}; use one of {', '.join(known)}")
