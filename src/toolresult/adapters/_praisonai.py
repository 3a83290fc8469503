"""PraisonAI. Its loop sends pictures only from a plain list of parts, and of any other file only the name."""

from collections.abc import Mapping
from typing import Any

from toolresult_types import ValidationError

from .._apis import anthropic
from .._content.blocks import FILE, IMAGE
from .._content.items import Item, Media
from .._content.parts import read_parts
from .._convert.class_names import is_one_of
from .._convert.values import read_value
from .._fit.store import Spill
from .._fit.types import Target
from .._result import ToolResult, image_part, text_part
from ._delivery import Delivery, FailureMedia, one_text
from ._wrapping import Tool, wrapped

# PraisonAI cuts a text of over 16,000 characters, after it has put tags round that of an external tool.
_MOST_CHARACTERS = 15_900
_DEFERRED = "praisonaiagents.DeferredToolResult"
_KEYS_OF_PARTS = {"type", "text", "url", "mime", "mimeType", "name", "annotations"}


def _takes(media: Media) -> bool:
    return media.tag == IMAGE and anthropic.takes(media)


class _PicturesOnly(Delivery):
    def _target(self, failed: bool, failure_media: FailureMedia) -> Target:
        target = super()._target(failed, failure_media)
        capabilities = target.capabilities._replace(takes_inside=lambda media, _: _takes(media), takes_after=_takes)
        return target._replace(capabilities=capabilities)


def adapt(function: Tool, media: str, limits: Mapping[str, int | None] | None, spill: Spill | None) -> Tool:
    if spill is not None:
        limits = {"text_characters": _MOST_CHARACTERS, **(limits or {})}
    delivery = _PicturesOnly(media, limits, spill)

    def finish(value: Any, arguments: object) -> Any:
        if is_one_of(value, [_DEFERRED]):
            return value
        if parts := _parts_in(value):
            value = ToolResult(None, content=parts)
        items = delivery.fit_content(function, read_value(value).for_model(), failure_media="inside").content.items
        return one_text(items) or [*map(_part, items)]

    return wrapped(function, finish)


def _parts_in(value: Any) -> list[dict[str, Any]] | None:
    """PraisonAI also takes bare parts. Without media among them, they may as well be data."""
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, dict) for part in parts):
        return None
    if not any(part.get("type") in (IMAGE, FILE) for part in parts):
        return None
    try:
        items = read_parts(parts)
    except ValidationError:
        return None
    # A listing of files has rows with a type and a URL too, and would lose its other keys.
    is_inline = any(isinstance(item, Media) and item.payload for item in items)
    has_only_keys_of_parts = all(part.keys() <= _KEYS_OF_PARTS for part in parts)
    return parts if is_inline or has_only_keys_of_parts else None


def _part(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return text_part(item.text)
    if item.url is not None:
        return image_part(url=item.url, mime=item.mime)
    return image_part(item.base64(), mime=item.mime)
