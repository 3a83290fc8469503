"""One block of a result on its way through the proxy: what the fitter makes of it, and the blocks that this gives."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from toolresult_types import ContentBlock, EmbeddedResource, ResourceLink, TextContent

from .._apis.api import Terms
from .._apis.limits import Limits
from .._content.blocks import FILE, IMAGE, read_block, tag_of
from .._content.items import Item, Media, Text, left_out
from .._content.mime import WEB_IMAGES
from .._content.payload import text_of
from .._content.visible import readable
from .._fit.images import FORMATS
from .._fit.media import damage
from .._fit.placing import fit_item

Json = dict[str, Any]

_KEPT_KEYS = ("annotations", "_meta")


def _takes(media: Media) -> bool:
    """The client's model is unknown. So all passes, but for a picture that can be put in a format that all take."""
    return media.tag != IMAGE or media.mime in WEB_IMAGES or media.mime not in FORMATS


_TERMS = Terms(Limits(), takes_inside=lambda media, failed: _takes(media), takes_after=_takes)


@dataclass(eq=False)
class Block:
    """`item` is what the block holds. While `items` is just that, the block needs no change."""

    json: Json
    origin: ContentBlock
    is_for_model: bool
    item: Item
    items: list[Item]

    def written(self, items: list[Item]) -> list[Json]:
        """Every block that stands for this one has its annotations and `_meta`."""
        if items == [self.item]:
            return [self.json]
        return [self._holding(item) for item in items]

    def _holding(self, item: Item) -> Json:
        kept = {key: self.json[key] for key in _KEPT_KEYS if key in self.json}
        is_resource = isinstance(self.origin, EmbeddedResource)
        if isinstance(item, Media):
            if is_resource:
                return self._with_body(mimeType=item.mime, blob=item.base64())
            if isinstance(self.origin, ResourceLink):
                return self.json | {"uri": item.address(), "mimeType": item.mime}
            return self.json | {"data": item.base64(), "mimeType": item.mime}
        if is_resource and isinstance(self.item, Text) and isinstance(item, Text):
            return self._with_body(text=item.text)
        if isinstance(self.origin, TextContent):
            kept = self.json
        return kept | {"type": tag_of(TextContent), "text": item.text}

    def _with_body(self, **body: str) -> Json:
        others = {key: value for key, value in self.json["resource"].items() if key not in ("text", "blob")}
        return self.json | {"resource": others | body}


def block_of(json: Json, origin: ContentBlock, limits: Limits, used: Counter[str]) -> Block:
    """With its media fitted to what `used` leaves of the limits. Media for the user is only checked for damage."""
    item = read_block(origin)
    block = Block(json, origin, item.for_model, item, [item])
    if not isinstance(item, Media) or item.url is not None:
        return block
    seen = readable(item)
    actual = seen[0]
    if isinstance(actual, Text) and item.tag == FILE:
        # A text file in base64 costs tokens like any other text.
        block.item = Text(text_of(item.raw, item.mime).removeprefix("\ufeff"), name=item.name)
        block.items = [block.item]
    elif isinstance(actual, Media):
        block.item = replace(actual, tag=item.tag)
        block.items = _fitted(block.item, limits, used) if block.is_for_model else _unless_damaged(block.item)
    elif block.is_for_model or not isinstance(actual, Text):
        block.items = seen
    return block


def _fitted(media: Media, limits: Limits, used: Counter[str]) -> list[Item]:
    return fit_item(_TERMS, media, "auto", limits, used)


def _unless_damaged(media: Media) -> list[Item]:
    fault = damage(media)
    return [media] if fault is None else [left_out(media.label, fault)]
