"""Share the bytes of a message among its media."""

from .._apis.limits import Limits
from .._content.items import Item, Media
from .._fit.media import lightened, picture_of
from .blocks import Block

_WHY = "the result is over the limit message_bytes"
_BYTES_OF_NOTES = 500  # On what was done to one piece of media.
_LEAST_USEFUL_BYTES = 5000  # A few pictures that can be seen are better than many that cannot.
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
        even_share = room / (len(pictures) - served)
        room -= _bring_within(block, limits, max(even_share, min(room, _LEAST_USEFUL_BYTES)))


def weight_of(items: list[Item]) -> int:
    """The bytes of their media on the wire, where it is base64."""
    return sum(len(item.raw) * 4 // 3 for item in items if isinstance(item, Media))


def _is_picture(block: Block) -> bool:
    return isinstance(block.item, Media) and picture_of(block.item) is not None


def _bring_within(block: Block, limits: Limits, share: float) -> int:
    """From the original, so that a note gives the true scale. Gives the bytes that it then takes."""
    if weight_of(block.items) <= share or not isinstance(block.item, Media):
        return weight_of(block.items)
    tiles = sum(isinstance(item, Media) for item in block.items)
    raw_bytes = (share - _BYTES_OF_NOTES) * 3 / 4
    own_limits = limits if block.is_for_model else Limits()
    block.items = lightened(block.item, own_limits._replace(total_bytes=raw_bytes, images=tiles), _WHY)
    return weight_of(block.items) + _BYTES_OF_NOTES
