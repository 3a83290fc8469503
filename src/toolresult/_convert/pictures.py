"""The bytes of a Pillow image, a figure, or anything else that can draw itself."""

import contextlib
import io
import math
import sys
from collections.abc import Callable
from typing import Any

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "TIFF")
_WHITE_IN_16_BITS = 65535


class Undrawable(ValueError):
    """A value is a picture, but gives no pixels."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why

    def __str__(self) -> str:
        return f"the picture cannot be used: {self.why}"


def picture_data(value: Any) -> bytes | str | None:
    """A Pillow image, a figure or anything that draws itself in a notebook, as bytes or base64.

    None for any other value. Raises Undrawable.
    """
    if isinstance(value, type):
        return None
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(value, pillow.Image):
        return _saved(value)
    if (axes := sys.modules.get("matplotlib.axes")) and isinstance(value, axes.Axes):
        value = value.figure
    try:
        return _drawn(value)
    except Exception as error:  # Drawing runs the code of any library.
        raise Undrawable(f"drawing it raised {type(error).__name__}") from error


def _drawn(value: Any) -> bytes | str | None:
    if hasattr(type(value), "savefig"):
        value.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()
    for method in ("_repr_png_", "_repr_jpeg_"):
        if drawn := hasattr(value, method) and getattr(value, method)():
            data = drawn[0] if isinstance(drawn, tuple) else drawn  # IPython allows metadata beside it.
            return data if isinstance(data, bytes | str) else None
    return None


def _saved(image: Any) -> bytes:
    if 0 in image.size:
        raise Undrawable("it has no pixels")
    try:
        image.load()
    except Exception as error:  # Pillow's readers raise all kinds on bad bytes.
        raise Undrawable("it is closed" if _is_closed(image, error) else "it is damaged or cut short") from error
    try:
        return _all_frames(image) or _present_frame(image)
    except Exception as error:
        raise Undrawable("it is damaged, or Pillow cannot save it") from error


def _is_closed(image: Any, error: Exception) -> bool:
    """Pillow has no public flag. It forgets a file that it closes, and else the error says so."""
    has_lost_its_file = bool(getattr(image, "tile", None)) and image.fp is None
    return has_lost_its_file or "closed" in str(error)


def _all_frames(image: Any) -> bytes | None:
    """None if there is only one, or if the file is closed and only the loaded one is left."""
    if image.format not in _ANIMATED_FORMATS:
        return None
    position = image.tell()
    # A TIFF would be compressed as it was before, which may lose detail or not suit every page.
    options = {"compression": "tiff_adobe_deflate"} if image.format == "TIFF" else {}
    try:
        if not getattr(image, "is_animated", False):
            return None
        if image.format == "PNG" and position > 0:
            # Pillow fails to rewind an animated PNG from a loaded frame in the middle.
            image.seek(image.n_frames - 1)
        image.save(buffer := io.BytesIO(), image.format, save_all=True, **options)
    except Exception as error:
        if _is_closed(image, error):
            return None
        raise
    finally:
        with contextlib.suppress(Exception):
            image.seek(position)
    return buffer.getvalue()


def _present_frame(image: Any) -> bytes:
    from PIL import ImageOps

    with contextlib.suppress(Exception):  # Broken EXIF data leaves the picture as it lies.
        image = ImageOps.exif_transpose(image)
    portable(image).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def is_measurement(image: Any) -> bool:
    """Whether its pixels are numbers of more than 8 bits."""
    return image.mode in ("I", "F") or bool(image.mode.startswith("I;"))


def portable(image: Any, modes: tuple[str, ...] = _PNG_MODES) -> Any:
    """A Pillow image in one of the modes, which include L, RGB and RGBA."""
    if image.mode in modes and (modes is _PNG_MODES or "transparency" not in image.info):
        return image
    if is_measurement(image):
        return _in_shades_of_grey(image)
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _in_shades_of_grey(image: Any) -> Any:
    """Measurements have no fixed white, and converting would clip them. What is not a number turns black."""
    from PIL import Image

    values = image.convert("F")
    # A number less itself is 0, unless it is NaN or infinite.
    finite = _where(values, lambda value: value - value == 0)

    def with_gaps_as(filler: float) -> Any:
        return Image.composite(values, Image.new("F", values.size, filler), finite)

    low, _ = with_gaps_as(math.inf).getextrema()
    _, high = with_gaps_as(-math.inf).getextrema()
    if low >= high:
        low, high = 0, _usual_white(image.mode, high)
    stretched = with_gaps_as(low).point(lambda value: (value - low) * (255 / (high - low)))
    grey = stretched.convert("L")
    grey.paste(255, mask=_where(values, lambda value: value > high))
    return grey


def _where(values: Any, test: Callable[[Any], Any]) -> Any:
    """A mask of the pixels that pass the test."""
    from PIL import ImageMath

    passed = ImageMath.lambda_eval(lambda given: test(given["values"]) * 255, values=values)
    return passed.convert("L")


def _usual_white(mode: str, value: float) -> float:
    """For a picture of one value, which has no range of its own."""
    if mode == "F" and value <= 1:
        return 1
    if mode in ("I", "F") and value <= 255:
        return 255
    return _WHITE_IN_16_BITS
