"""Check a picture, and convert, shrink or tile one that an API would refuse."""

import contextlib
import io
import math
from typing import Any, NamedTuple

from .._apis.limits import Limits
from .._apis.sight import Sight
from .._content.cache import Memory, fingerprint
from .._convert.pictures import is_measurement, portable
from . import tiling
from .backdrop import flattened
from .decoding import Undecodable, decode
from .metadata import only_orientation
from .tiling import Layout, Size

# Never all of Pillow's formats: its EPS reader runs a program.
FORMATS = {
    "image/png": "PNG",
    "image/jpeg": "JPEG",
    "image/gif": "GIF",
    "image/webp": "WEBP",
    "image/bmp": "BMP",
    "image/tiff": "TIFF",
    "image/avif": "AVIF",
    "image/x-icon": "ICO",
}
_PNG, _JPEG = "image/png", "image/jpeg"
_SMALLEST = 16


class Facts(NamedTuple):
    size: Size = (0, 0)
    has_frames: bool = False
    fault: str | None = None

    def broken_limit(self, byte_count: int, limits: Limits) -> str | None:
        amounts = {"image_pixels": max(self.size), "image_patches": tiling.patches(self.size)}
        return limits.broken_by(image_bytes=byte_count, total_bytes=byte_count, **amounts)

    def is_seen_whole(self, sight: Sight) -> bool:
        return tiling.is_within(self.size, sight)


class Redrawn(NamedTuple):
    """`tiles` are (MIME type, bytes), from the top. Both sizes are of the whole picture, upright."""

    tiles: list[tuple[str, bytes]]
    original: Size
    size: Size
    tile_height: int
    is_lossy: bool


_FACTS: Memory[Facts] = Memory(20_000)
_REDRAWN: Memory[Redrawn | None] = Memory(
    128_000_000, lambda made: 1000 + sum(len(raw) for _, raw in (made.tiles if made else ()))
)


class Picture:
    """Bytes of one of the FORMATS. They are decoded at most once, and not at all if they were seen before."""

    def __init__(self, raw: bytes, mime: str) -> None:
        self._raw, self._mime = raw, mime
        self._image: Any = None
        self.facts = _FACTS.recall(fingerprint(raw), self._decode)

    def _decode(self) -> Facts:
        try:
            self._image, has_frames = decode(self._raw, FORMATS[self._mime])
        except Undecodable as why:
            return Facts(fault=str(why))
        return Facts(self._image.size, has_frames)

    def redrawn(self, limits: Limits, *, only_too_heavy: bool, sight: Sight | None = None) -> Redrawn | None:
        """As PNG, or as JPEG where that saves pixels. None if nothing useful is within the limits and the sight."""
        key = fingerprint(self._raw), limits, only_too_heavy, sight
        return _REDRAWN.recall(key, lambda: self._redraw(limits, only_too_heavy, sight))

    def _redraw(self, limits: Limits, only_too_heavy: bool, sight: Sight | None) -> Redrawn | None:
        if self._image is None and self._decode().fault:
            return None
        _set_upright(self._image)
        image = portable(self._image, ("L", "RGB", "RGBA"))
        layout: Layout | None
        if sight is None:
            layout = tiling.layout_within(image.size, limits)
        else:
            layout = tiling.layout_in_sight(image.size, limits, sight)
        if layout is None:
            return None
        # Writing the same pixels as PNG again would save next to nothing.
        stays_too_heavy = only_too_heavy and self._mime == _PNG and layout == Layout(scale=1, tiles=1)
        mimes = [_JPEG] if self._mime == _JPEG or stays_too_heavy else [_PNG, _JPEG]
        redrawn = _within_bytes(image, layout, mimes, limits)
        if redrawn and is_measurement(self._image):
            return redrawn._replace(is_lossy=True)
        return redrawn


def _set_upright(image: Any) -> None:
    from PIL import ImageOps

    with contextlib.suppress(Exception):  # Broken EXIF data leaves the picture as it lies.
        if "exif" in image.info:
            image.info["exif"] = only_orientation(image.info["exif"])
        ImageOps.exif_transpose(image, in_place=True)


def _within_bytes(image: Any, layout: Layout, mimes: list[str], limits: Limits) -> Redrawn | None:
    """Try each type, and then ever smaller JPEGs, until the tiles are light enough."""
    from PIL import Image

    scale = layout.scale
    while True:
        size = tiling.scaled(image.size, scale)
        height = math.ceil(size[1] / layout.tiles)
        scaled = image if size == image.size else image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
        for mime in mimes:
            tiles = _tiles(flattened(scaled) if mime == _JPEG else scaled, height)
            encoded = [_encoded(tile, mime) for tile in tiles]
            heaviest = max(map(len, encoded))
            room = min(limits.image_bytes, limits.total_bytes / len(tiles))
            if heaviest <= room:
                for tile, raw in zip(tiles, encoded, strict=True):
                    _FACTS.remember(fingerprint(raw), Facts(tile.size))
                is_lossy = mime != _PNG or size != image.size
                return Redrawn([(mime, raw) for raw in encoded], image.size, size, height, is_lossy)
        mimes = [_JPEG]
        scale *= min(0.9, 0.95 * math.sqrt(max(room, 0) / heaviest))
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
