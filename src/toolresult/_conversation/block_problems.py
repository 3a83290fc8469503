"""The problem of one block that was found in a conversation, and what should stand in its place."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from .._apis.api import Capabilities
from .._apis.events import MessageBlock
from .._apis.limits import Limits
from .._content.blocks import IMAGE
from .._content.decoding import picture_of
from .._content.items import Item, Media, Note, Text, left_out
from .._content.mime import essence
from .._content.visible import readable, sendable
from .._fit.media import fit_media, refusal
from .problems import Severity

_NOT_TAKEN = "this API or model does not take it there"


class BlockProblem(NamedTuple):
    """`fix` is called only by one who needs the items, since it may have to redraw a picture."""

    reason: str
    fix: Callable[[], list[Item]]
    severity: Severity = Severity.REFUSED


def block_problem(
    capabilities: Capabilities, block: MessageBlock, limits: Limits, *, is_inside: bool
) -> BlockProblem | None:
    """Whether media may stand in a result or only behind it is a problem of the result."""
    item = block.item
    if block.is_foreign:
        return None
    if block.fault:
        return BlockProblem(block.fault, lambda: _fitted(capabilities, readable(item), limits, is_inside))
    if isinstance(item, Text):
        return _text_problem(capabilities, block, item)
    if not isinstance(item, Media):
        return None
    if not is_left_alone(capabilities, item):
        return _media_problem(capabilities, item, limits, is_inside)
    is_refused = capabilities.refuses_after(item) and (capabilities.refuses_inside(item) or not is_inside)
    if is_refused:
        return BlockProblem(_NOT_TAKEN, lambda: [left_out(item.label, _NOT_TAKEN)])
    return None


def is_left_alone(capabilities: Capabilities, media: Media) -> bool:
    """What we cannot check, the API may well take."""
    if media.url is not None:
        return True
    is_ours_to_send = capabilities.takes_inside(media, False) or capabilities.takes_after(media)
    return bool(
        capabilities.may_take and capabilities.may_take.match(essence(media.mime)) and media.raw and not is_ours_to_send
    )


def _fitted(capabilities: Capabilities, items: list[Item], limits: Limits, is_inside: bool) -> list[Item]:
    fitted: list[Item] = []
    for item in items:
        fitted += fit_media(capabilities, item, limits, inside=is_inside) if isinstance(item, Media) else [item]
    return fitted


def _text_problem(capabilities: Capabilities, block: MessageBlock, text: Text) -> BlockProblem | None:
    def as_plain_text() -> list[Item]:
        return [Text(sendable(text.text))]

    if block.data is not None:
        key = json.dumps(capabilities.refused_json_key)
        if capabilities.refused_json_key and re.search(rf"{re.escape(key)}\s*:", text.text):
            return BlockProblem(f"JSON with the key {key} must be sent as text", as_plain_text)
    has_escaped_nul = block.data is not None and "\\u0000" in text.text
    if has_escaped_nul or sendable(text.text) != text.text:
        return BlockProblem("it has a character that some backends refuse", as_plain_text, Severity.TOLERATED)
    return None


def _media_problem(capabilities: Capabilities, media: Media, limits: Limits, is_inside: bool) -> BlockProblem | None:
    items = readable(media)
    actual = items[0]

    def fix() -> list[Item]:
        return _fitted(capabilities, items, limits, is_inside)

    if isinstance(actual, Note):
        return BlockProblem(actual.reason, fix)
    if not isinstance(actual, Media):
        return BlockProblem(f"{media.mime} must be sent as text", fix)
    if actual.tag != media.tag and actual.mime == essence(media.mime):
        return BlockProblem(f"{actual.mime} cannot be sent as a {media.tag}", fix)
    # A picture's type must be spelled just so.
    if actual.mime != (media.mime if media.tag == IMAGE else essence(media.mime)):
        return BlockProblem(f"it is sent as {media.tag} of type {media.mime}, but its bytes are {actual.mime}", fix)
    picture = picture_of(actual)
    reason = refusal(capabilities, actual, limits, picture)
    if reason is None:
        return None
    if (
        limits.image_pixels == limits.many_image_pixels
        and refusal(capabilities, actual, capabilities.limits, picture) is None
    ):
        reason += f", which holds above {limits.many_images:,.0f} images"
    return BlockProblem(reason, lambda: fit_media(capabilities, actual, limits, inside=is_inside, picture=picture))
