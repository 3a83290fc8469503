"""Check a picture, and convert, shrink or tile one that an API would refuse."""

import contextlib
import io
import math
import threading
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._apis.limits import Limits
from .._content.pictures import portable
from .memory import Memory, fingerprint

MAX_PIXELS = 89_478_485
"""Pillow's own default guard. Decoded, so many take up to 358 MB."""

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
_TILE_HEIGHT = 2000  # Models shrink a longer side themselves, until text is unreadable.
_TALL = 2.5  # A phone's screen is not yet a page.
_PATCH = 32
_SMALLEST = 16

Size = tuple[int, int]


class Facts(NamedTuple):
    size: Size = (0, 0)
    has_frames: bool = False
    fault: str | None = None

    def broken_limit(self, byte_count: int, limits: Limits) -> str | None:
        amounts = {"image_pixels": max(self.size), "image_patches": _patches(self.size)}
        return limits.broken_by(image_bytes=byte_count, total_bytes=byte_count, **amounts)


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
_STRICT = threading.Lock()


class Picture:
    """Bytes of one of the FORMATS. They are decoded at most once, and not at all if they were seen before."""

    def __init__(self, raw: bytes, mime: str) -> None:
        self._raw, self._mime = raw, mime
        self._image: Any = None
        self.facts = _FACTS.recall(fingerprint(raw), self._decode)

    def _decode(self) -> Facts:
        from PIL import Image

        bomb = Facts(fault=f"it has more than {MAX_PIXELS:,} pixels, which is too many to decode")
        try:
            with _strict_pillow():
                image = Image.open(io.BytesIO(self._raw), formats=[FORMATS[self._mime]])
                if image.width * image.height > MAX_PIXELS:
                    return bomb
                image.load()
                facts = Facts(image.size, image.format != "MPO" and getattr(image, "is_animated", False))
                self._image = image.copy() if facts.has_frames else image
                for frame in range(1, MAX_PIXELS // math.prod(image.size) if facts.has_frames else 0):
                    if frame >= getattr(image, "n_frames", 1):
                        break
                    image.seek(frame)
                    image.load()
        except Image.DecompressionBombError:
            return bomb
        except Exception:  # Pillow's readers raise all kinds on bad bytes.
            return Facts(fault="it is damaged or cut short")
        # Pillow stops at the last pixel, and other readers at the last chunk.
        return Facts(fault="it is cut short") if image.format == "PNG" and self._raw.rfind(b"IEND") < 0 else facts

    def redrawn(self, limits: Limits, *, only_too_heavy: bool) -> Redrawn | None:
        """As PNG, or as JPEG where that saves pixels. None if nothing useful is within the limits."""
        return _REDRAWN.recall((fingerprint(self._raw), limits), lambda: self._redraw(limits, only_too_heavy))

    def _redraw(self, limits: Limits, only_too_heavy: bool) -> Redrawn | None:
        from PIL import Image, ImageOps

        if self._image is None:
            self._decode()
        with _strict_pillow(), contextlib.suppress(Exception):  # Broken EXIF data leaves the picture as it lies.
            ImageOps.exif_transpose(self._image, in_place=True)
        image = portable(self._image, ("L", "RGB", "RGBA"))
        scale, count = _layout(image.size, limits)
        as_png = self._mime != "image/jpeg" and not (only_too_heavy and self._mime == "image/png")
        while True:
            size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
            height = math.ceil(size[1] / count)
            scaled = image if size == image.size else image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
            tiles = [scaled.crop((0, top, size[0], min(top + height, size[1]))) for top in range(0, size[1], height)]
            room = min(limits.image_bytes, limits.total_bytes / len(tiles))
            for mime in ("image/png", "image/jpeg")[not as_png :]:
                encoded = [_encoded(tile, mime) for tile in tiles]
                if (heaviest := max(map(len, encoded))) <= room:
                    for tile, raw in zip(tiles, encoded, strict=True):
                        _FACTS.remember(fingerprint(raw), Facts(tile.size))
                    is_lossy = mime != "image/png" or size != image.size or self._image.mode.startswith(("I", "F"))
                    return Redrawn([(mime, raw) for raw in encoded], image.size, size, height, is_lossy)
            as_png = False
            scale *= min(0.9, 0.95 * math.sqrt(max(room, 0) / heaviest))
            if max(image.size) * scale < _SMALLEST:
                return None


@contextlib.contextmanager
def _strict_pillow() -> Iterator[None]:
    """Many programs tell Pillow to accept truncated files, which no API does."""
    from PIL import Image, ImageFile

    with _STRICT, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        lenient, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
        try:
            yield
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = lenient


def _patches(size: Size) -> int:
    return math.ceil(size[0] / _PATCH) * math.ceil(size[1] / _PATCH)


def _layout(size: Size, limits: Limits) -> tuple[float, int]:
    """The scale, and the number of tiles, that bring a picture within the limits on pixels."""
    width, height = size
    count = 1
    if height >= _TALL * width and (height > limits.image_pixels or _patches(size) > limits.image_patches):
        tallest = min(_TILE_HEIGHT, limits.image_pixels)
        wanted = math.ceil(height * min(1, limits.image_pixels / width) / max(tallest, 1))
        count = int(max(1, min(wanted, limits.images)))
    tile_height = math.ceil(height / count)
    scale = min(1, (limits.image_pixels + 1e-6) / max(width, tile_height))
    while scale > 0.001 and _patches((int(width * scale), math.ceil(tile_height * scale))) > limits.image_patches:
        scale *= 0.99
    return scale, count


def _encoded(image: Any, mime: str) -> bytes:
    from PIL import Image

    if mime == "image/jpeg" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    image.save(buffer := io.BytesIO(), FORMATS[mime], quality=85, icc_profile=None)
    return buffer.getvalue()
