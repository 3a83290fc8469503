"""Put a picture with transparency on a background that leaves it visible."""

from typing import Any

_DARK, _LIGHT = 48, 208
_FAINT = 32
_FEW = 0.01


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
