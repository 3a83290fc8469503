"""What one model sees of a picture before its vendor shrinks it."""

from typing import NamedTuple


class Sight(NamedTuple):
    side: float
    patches: float
    patch_size: int
