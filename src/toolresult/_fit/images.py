"""Convert, shrink or tile a picture that a target would refuse."""

import bisect
import contextlib
import io
import math
import struct
from typing import Any, NamedTuple

from .._apis.limits import Limits, Resolution
from .._content.cache import Cache, fingerprint
from .._content.decoding import EXIF, FORMATS, PICTURE_FACTS, Picture, PictureFacts
from .._convert.pictures import is_measurement, portable

PATCH_SIZE = 32
"""The side of the patches that the limit `image_patches` counts."""

_TILE_HEIGHT = 2000  # Models shrink a longer side themselves, until text is unreadable.
_TALL = 2.5  # A phone's screen is not yet a page.
_ROUNDING = 1e-6  # Keeps a scaled side from falling just short of a whole number.

Size = tuple[int, int]
_PNG, _JPEG = "image/png", "image/jpeg"
_SMALLEST = 16

_DARK, _LIGHT = 48, 208
_FAINT = 32
_FEW = 0.01
_ORIENTATION = 0x0112
_LONG = 4


class Tiling(NamedTuple):
    scale: float
    tiles: int


def patches(size: Size, patch_size: int = PATCH_SIZE) -> int:
    return math.ceil(size[0] / patch_size) * math.ceil(size[1] / patch_size)


def is_seen_whole(size: Size, resolution: Resolution) -> bool:
    return max(size) <= resolution.side and patches(size, resolution.patch_size) <= resolution.patches


def scaled(size: Size, scale: float) -> Size:
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


def tiling_within(size: Size, limits: Limits) -> Tiling:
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
    return Tiling(scale, count)


def tiling_for_model(size: Size, limits: Limits, resolution: Resolution) -> Tiling | None:
    """The largest scale at which each tile is seen whole, with as few tiles as that takes. None if there is none."""
    allowed = Resolution(limits.image_pixels, limits.image_patches, PATCH_SIZE)
    longest = max(size)
    most_tiles = 1
    if _is_page(size):
        most_tiles = int(max(1, min(limits.images, longest)))

    def fits(scale: float, count: int) -> bool:
        width, height = scaled(size, scale)
        tile = width, math.ceil(height / count)
        return is_seen_whole(tile, allowed) and is_seen_whole(tile, resolution)

    def scale_for(side: int) -> float:
        return min(1, (side + _ROUNDING) / longest)

    sides = range(1, longest + 1)
    side = bisect.bisect_left(sides, True, key=lambda side: not fits(scale_for(side), most_tiles))
    if side == 0:
        return None
    scale = scale_for(side)
    counts = range(1, most_tiles + 1)
    fewest = bisect.bisect_left(counts, True, key=lambda count: fits(scale, count))
    return Tiling(scale, counts[fewest])


def _is_page(size: Size) -> bool:
    width, height = size
    return height >= _TALL * width


class Redrawn(NamedTuple):
    """`tiles` are (MIME type, bytes), from the top. Both sizes are of the whole picture, upright."""

    tiles: list[tuple[str, bytes]]
    original: Size
    size: Size
    tile_height: int
    is_lossy: bool


_REDRAWN: Cache[Redrawn | None] = Cache(
    128_000_000, lambda made: 1000 + sum(len(raw) for _, raw in (made.tiles if made else ()))
)


def redraw(
    picture: Picture, limits: Limits, *, only_too_heavy: bool, resolution: Resolution | None = None, page: int = 0
) -> Redrawn | None:
    """As PNG, or as JPEG where that saves pixels. None if nothing useful is within the limits and the resolution."""
    key = fingerprint(picture.raw), limits, only_too_heavy, resolution, page
    return _REDRAWN.recall(key, lambda: _redraw(picture, limits, only_too_heavy, resolution, page))


def _redraw(
    picture: Picture, limits: Limits, only_too_heavy: bool, resolution: Resolution | None, page: int
) -> Redrawn | None:
    original = picture.page(page)
    if original is None:
        return None
    _set_upright(original)
    image = portable(original, ("L", "RGB", "RGBA"))
    tiling: Tiling | None
    if resolution is None:
        tiling = tiling_within(image.size, limits)
    else:
        tiling = tiling_for_model(image.size, limits, resolution)
    if tiling is None:
        return None
    # Writing the same pixels as PNG again would save next to nothing.
    stays_too_heavy = only_too_heavy and picture.mime == _PNG and tiling == Tiling(scale=1, tiles=1)
    mimes = [_JPEG] if picture.mime == _JPEG or stays_too_heavy else [_PNG, _JPEG]
    redrawn = _within_bytes(image, tiling, mimes, limits)
    if redrawn and is_measurement(original):
        return redrawn._replace(is_lossy=True)
    return redrawn


def _set_upright(image: Any) -> None:
    from PIL import ImageOps

    with contextlib.suppress(Exception):  # Broken EXIF data leaves the picture as it lies.
        if "exif" in image.info:
            image.info["exif"] = only_orientation(image.info["exif"])
        ImageOps.exif_transpose(image, in_place=True)


def _within_bytes(image: Any, tiling: Tiling, mimes: list[str], limits: Limits) -> Redrawn | None:
    """Try each type, and then ever smaller JPEGs, until the tiles are light enough."""
    from PIL import Image

    scale = tiling.scale
    while True:
        size = scaled(image.size, scale)
        height = math.ceil(size[1] / tiling.tiles)
        resized = image if size == image.size else image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
        for mime in mimes:
            tiles = _tiles(flattened(resized) if mime == _JPEG else resized, height)
            encoded = [_encoded(tile, mime) for tile in tiles]
            heaviest = max(map(len, encoded))
            most_bytes = min(limits.image_bytes, limits.total_bytes / len(tiles))
            if heaviest <= most_bytes:
                for tile, raw in zip(tiles, encoded, strict=True):
                    PICTURE_FACTS.remember(fingerprint(raw), PictureFacts(tile.size))
                is_lossy = mime != _PNG or size != image.size
                return Redrawn([(mime, raw) for raw in encoded], image.size, size, height, is_lossy)
        mimes = [_JPEG]
        scale *= min(0.9, 0.95 * math.sqrt(max(most_bytes, 0) / heaviest))
        if max(image.size) * scale < _SMALLEST:
            return None


def _tiles(image: Any, height: int) -> list[Any]:
    from PIL import Image

    tiles = []
    for top in range(0, image.height, height):
        # Not `crop`, which warns about the size in a program that has lowered Pillow's guard.
        tile = Image.new(image.mode, (image.width, min(height, image.height - top)))
        tile.paste(image, (0, -top))
        tiles.append(tile)
    return tiles


def _encoded(image: Any, mime: str) -> bytes:
    image.save(buffer := io.BytesIO(), FORMATS[mime], quality=85)
    return buffer.getvalue()


def flattened(image: Any) -> Any:
    """An RGBA picture as RGB. Any other is returned as it is."""
    from PIL import Image

    if image.mode != "RGBA":
        return image
    backdrop = Image.new("RGBA", image.size, _colour_behind(image))
    return Image.alpha_composite(backdrop, image).convert("RGB")


def _colour_behind(image: Any) -> str:
    """Only outlines meet the background, so they decide, and a large photo does not outvote its caption."""
    from PIL import ImageFilter

    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return "white"
    outlines = alpha.filter(ImageFilter.FIND_EDGES).point(lambda step: 255 if step > _FAINT else 0)
    shades = image.convert("L").histogram(outlines)
    few = _FEW * sum(shades)
    if sum(shades[_LIGHT:]) <= few:
        return "white"
    if sum(shades[:_DARK]) <= few:
        return "black"
    return "gray"


def only_orientation(exif: bytes) -> bytes:
    """Sound EXIF data that says no more than which side is up."""
    from PIL import Image

    sound = Image.Exif()
    if orientation := _orientation(exif.removeprefix(EXIF)):
        sound[_ORIENTATION] = orientation
    return sound.tobytes()


def _orientation(tiff: bytes) -> int | None:
    """Pillow's reader warns about faults in any other tag, and many cameras write some."""
    order = "<" if tiff.startswith(b"II") else ">"
    try:
        (directory,) = struct.unpack_from(f"{order}L", tiff, 4)
        (count,) = struct.unpack_from(f"{order}H", tiff, directory)
        for index in range(count):
            entry = directory + 2 + 12 * index
            tag, kind = struct.unpack_from(f"{order}HH", tiff, entry)
            if tag == _ORIENTATION:
                tiling = "L" if kind == _LONG else "H"
                value: int = struct.unpack_from(order + tiling, tiff, entry + 8)[0]
                return value if value <= 8 else None
    except struct.error:
        pass
    return None
