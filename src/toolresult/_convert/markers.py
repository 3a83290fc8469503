"""What a converter returns when plain data cannot say it. The OutputConverter resolves them."""

from typing import Any, NamedTuple

ABSENT: Any = object()
"""In place of a value that one side does not have."""


class ShownAndStored(NamedTuple):
    """A value that is one thing to a model, and another when it is stored. Either may be ABSENT."""

    shown: Any
    stored: Any


class Restated(ShownAndStored):
    """The same, where the stored value has another shape, but nothing that is kept from a model."""


class NestedResult(NamedTuple):
    """What a result inside an output consists of."""

    values: list[Any]
    failed: bool = False


class Unsupported(NamedTuple):
    """A value that cannot be carried."""

    what: str
    advice: str


class Unordered(NamedTuple):
    """The members of a set. They are sorted by their data, so that the same set always gives the same text."""

    members: list[Any]


class Spliced(NamedTuple):
    """One text, made of pieces that are converted first."""

    pieces: list[Any]
