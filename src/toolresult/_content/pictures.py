"""The bytes of a Pillow image, a figure, or anything else that can draw itself."""

import io
import sys
from typing import Any

_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")


def picture_data(value: Any) -> bytes | str | None:
    """A Pillow image, a figure or anything that draws itself in a notebook, as bytes or base64."""
    if isinstance(value, type):
        return None
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(value, pillow.Image):
        return _saved(value)
    if (axes := sys.modules.get("matplotlib.axes")) and isinstance(value, axes.Axes):
        value = value.figure
    if hasattr(type(value), "savefig"):
        value.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()
    for method in ("_repr_png_", "_repr_jpeg_"):
        if drawn := hasattr(value, method) and getattr(value, method)():
            data = drawn[0] if isinstance(drawn, tuple) else drawn  # IPython allows metadata beside it.
            return data if isinstance(data, bytes | str) else None
    return None


def _saved(image: Any) -> bytes:
    buffer = io.BytesIO()
    if image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False):
        image.save(buffer, image.format, save_all=True)
    else:
        from PIL import ImageOps

        portable(ImageOps.exif_transpose(image)).save(buffer, "PNG")
    return buffer.getvalue()


def portable(image: Any, modes: tuple[str, ...] = _PNG_MODES) -> Any:
    """A Pillow image in one of the modes, which include L, RGB and RGBA."""
    if image.mode in modes and (modes is _PNG_MODES or "transparency" not in image.info):
        return image
    if image.mode not in ("I", "F") and not image.mode.startswith("I;"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    # Measurements have no fixed white, and converting would clip them.
    values = image.convert("F")
    low, high = values.getextrema()
    return values.point(lambda value: (value - low) * (255 / ((high - low) or 1))).convert("L")
