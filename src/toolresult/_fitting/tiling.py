"""The scale, and the number of tiles, that bring a picture within the limits on pixels and a model's sight."""

import bisect
import math
from typing import NamedTuple

from .._apis.limits import Limits
from .._apis.sight import Sight

PATCH_SIZE = 32
"""The side of the patches that the limit `image_patches` counts."""

_TILE_HEIGHT = 2000  # Models shrink a longer side themselves, until text is unreadable.
_TALL = 2.5  # A phone's screen is not yet a page.
_ROUNDING = 1e-6  # Keeps a scaled side from falling just short of a whole number.

Size = tuple[int, int]


class Layout(NamedTuple):
    scale: float
    tiles: int


def patches(size: Size, patch_size: int = PATCH_SIZE) -> int:
    return math.ceil(size[0] / patch_size) * math.ceil(size[1] / patch_size)


def is_within(size: Size, sight: Sight) -> bool:
    return max(size) <= sight.side and patches(size, sight.patch_size) <= sight.patches


def scaled(size: Size, scale: float) -> Size:
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


def layout_within(size: Size, limits: Limits) -> Layout:
    width, height = size
    count = 1
    if _is_page(size) and (height > limits.image_pixels or patches(size) > limits.image_patches):
        tallest = min(_TILE_HEIGHT, limits.image_pixels)
        wanted = math.ceil(height * min(1, limits.image_pixels / width) / max(tallest, 1))
        count = int(max(1, min(wanted, limits.images)))
    tile_height = math.ceil(height / count)
    scale = min(1, (limits.image_pixels + _ROUNDING) / max(width, tile_height))
    while scale > 0.001 and patches((int(width * scale), math.ceil(tile_height * scale))) > limits.image_patches:
        scale *= 0.99
    return Layout(scale, count)


def layout_in_sight(size: Size, limits: Limits, sight: Sight) -> Layout | None:
    """The largest scale at which each tile is seen whole, with as few tiles as that takes. None if there is none."""
    allowed = Sight(limits.image_pixels, limits.image_patches, PATCH_SIZE)
    longest = max(size)
    most_tiles = 1
    if _is_page(size):
        most_tiles = int(max(1, min(limits.images, longest)))

    def fits(scale: float, count: int) -> bool:
        width, height = scaled(size, scale)
        tile = width, math.ceil(height / count)
        return is_within(tile, allowed) and is_within(tile, sight)

    def scale_for(side: int) -> float:
        return min(1, (side + _ROUNDING) / longest)

    sides = range(1, longest + 1)
    side = bisect.bisect_left(sides, True, key=lambda side: not fits(scale_for(side), most_tiles))
    if side == 0:
        return None
    scale = scale_for(side)
    counts = range(1, most_tiles + 1)
    fewest = bisect.bisect_left(counts, True, key=lambda count: fits(scale, count))
    return Layout(scale, counts[fewest])


def _is_page(size: Size) -> bool:
    width, height = size
    return height >= _TALL * width
