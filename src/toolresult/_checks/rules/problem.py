"""What a rule reports, and how that is mended."""

from collections.abc import Iterator
from typing import Any, NamedTuple

DROP: Any = object()


class Mend(NamedTuple):
    """`words` say what was done. `changes` has the object's new values by key, and DROP for a key that goes."""

    words: str
    changes: dict[str, Any]


class Problem(NamedTuple):
    """`path` starts at the object. `mend` is None where the meaning is not clear."""

    path: str
    message: str
    mend: Mend | None = None


Problems = Iterator[Problem]


class Unmendable(Exception):
    """A repair cannot keep this object. The argument says why."""
