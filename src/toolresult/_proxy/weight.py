"""Share the bytes of a message among its media."""

from .._apis.limits import Limits
from .._content.centre import Item, Media
from .._fitting.media import lightened, picture_of
from .blocks import Block

_WHY = "the result is over the limit message_bytes"
_BYTES_BESIDE_MEDIA = 300  # For its block, and for the note on what was done to it.
_SHARE_KEPT_FOR_PICTURES = 0.25


def lighten(blocks: list[Block], limits: Limits, room: float) -> None:
    """Bring their media within `room` bytes on the wire.

    Files and recordings stay whole or go, so they come first. Pictures share the rest, the lightest first.
    """
    heavy = [block for block in blocks if weight_of(block.items)]
    pictures = sorted(filter(_is_picture, heavy), key=lambda block: weight_of(block.items))
    for_pictures = min(sum(weight_of(block.items) for block in pictures), _SHARE_KEPT_FOR_PICTURES * room)
    for block in heavy:
        if not _is_picture(block):
            room -= _bring_within(block, limits, room - for_pictures)
    for served, block in enumerate(pictures):
        room -= _bring_within(block, limits, room / (len(pictures) - served))


def weight_of(items: list[Item]) -> int:
    """About the bytes of their media on the wire, where it is base64."""
    media = [item for item in items if isinstance(item, Media) and item.payload]
    return sum(len(each.raw) * 4 // 3 + _BYTES_BESIDE_MEDIA for each in media)


def _is_picture(block: Block) -> bool:
    return isinstance(block.item, Media) and picture_of(block.item) is not None


def _bring_within(block: Block, limits: Limits, share: float) -> int:
    """From the original, so that a note gives the true scale. Gives the weight that is left."""
    if weight_of(block.items) > share and isinstance(block.item, Media):
        tiles = sum(isinstance(item, Media) for item in block.items)
        raw_bytes = (share - tiles * _BYTES_BESIDE_MEDIA) * 3 / 4
        own_limits = limits if block.is_for_model else Limits()
        block.items = lightened(block.item, own_limits._replace(total_bytes=raw_bytes, images=tiles), _WHY)
    return weight_of(block.items)
