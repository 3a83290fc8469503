"""Repair one MCP result and fit it to the proxy's limits, changing no more than that takes."""

from collections import Counter
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from toolresult_types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent

from .._apis.api import Capabilities
from .._apis.limits import Limits
from .._content.blocks import (
    FILE,
    IMAGE,
    ORIGINAL_KEY,
    RESULT_SLOTS,
    RESULT_TYPE,
    STRUCTURED_CONTENT,
    read_block,
    tag_of,
)
from .._content.decoding import FORMATS, damage, picture_of
from .._content.items import Item, Media, Note, Text, left_out, to_text
from .._content.mime import WEB_IMAGES
from .._content.payload import text_of
from .._content.visible import readable
from .._fit.cutting import TextLimit, cut
from .._fit.media import lightened
from .._fit.placing import fit_item
from .._fit.store import Spill
from .._lint.repairing import repaired
from .._mcp.json_rpc import fields
from .._mcp.revisions import FINISHED_TYPE, downgraded, is_before, requires
from .options import Options
from .wire import encoded

Json = dict[str, Any]

_KEPT_KEYS = ("annotations", "_meta")

_WHY = "the result is over the limit message_bytes"
_BYTES_OF_NOTES = 500  # On what was done to one piece of media.
_LEAST_USEFUL_BYTES = 5000  # A few pictures that can be seen are better than many that cannot.
_SHARE_KEPT_FOR_PICTURES = 0.25

_FEWEST_CHARACTERS = 100
_NEXT_ATTEMPT = 0.8

_SMALL_SHARE = 0.1


def _takes(media: Media) -> bool:
    """The client's model is unknown. So all passes, but for a picture that can be put in a format that all take."""
    return media.tag != IMAGE or media.mime in WEB_IMAGES or media.mime not in FORMATS


_CAPABILITIES = Capabilities(Limits(), takes_inside=lambda media, failed: _takes(media), takes_after=_takes)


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
    return fit_item(_CAPABILITIES, media, "auto", limits, used)


def _unless_damaged(media: Media) -> list[Item]:
    fault = damage(media)
    return [media] if fault is None else [left_out(media.label, fault)]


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


class Draft:
    """`content` is the blocks as last written and `size` their bytes. `changes` says how they differ from before."""

    def __init__(self, content: list[Json], limits: Limits, spill: Spill | None) -> None:
        self._limits = limits
        self._spill = spill
        used: Counter[str] = Counter()
        origins = CallToolResult.from_dict({"content": content}).content
        self._blocks = [block_of(json, origin, limits, used) for json, origin in zip(content, origins, strict=True)]
        self._write()

    def forget_originals(self) -> None:
        """A note that a repair made carries the block that it replaced."""
        notes = [block for block in self._blocks if ORIGINAL_KEY in fields(block.json.get("_meta"))]
        for note in notes:
            del note.json["_meta"][ORIGINAL_KEY]
        if notes:
            self._write()

    def fixed_size(self) -> int:
        """The bytes that are never cut: each block's `_meta`, and its keys that MCP does not know."""
        fixed: list[Any] = []
        for block in self._blocks:
            fixed += filter(None, [block.json.get("_meta"), block.origin.extra])
        return len(encoded(fixed))

    def lighten_media(self, room: float) -> None:
        """It gets what the text leaves of the room, and at least half."""
        besides_media = self.size - sum(weight_of(block.items) for block in self._blocks)
        half = (room - self.fixed_size()) / 2
        lighten(self._blocks, self._limits, max(room - besides_media, half))
        self._write()

    def shorten_texts(self, room: float) -> None:
        characters = room
        while self.size > room and characters >= _FEWEST_CHARACTERS:
            self._write(characters)
            characters *= _NEXT_ATTEMPT

    def _write(self, most_characters: float = inf) -> None:
        """The model's texts are cut as one, and kept in the store. The user's are cut only for their bytes."""
        groups = {block: list(block.items) for block in self._blocks}
        self.changes = [item.words for items in groups.values() for item in items if isinstance(item, Note)]
        for_model = [items for block, items in groups.items() if block.is_for_model]
        for_user = [items for block, items in groups.items() if not block.is_for_model]
        models_characters = min(most_characters, self._limits.text_characters)
        self._cut(for_model, self._limits._replace(text_characters=models_characters), self._spill)
        self._cut(for_user, Limits(text_characters=most_characters), None)
        self.content = [json for block, items in groups.items() for json in block.written(items)]
        self.size = len(encoded(self.content))
        if not self.changes and any(items != [block.item] for block, items in groups.items()):
            self.changes = ["its blocks were rewritten without loss"]

    def _cut(self, groups: list[list[Item]], limits: Limits, spill: Spill | None) -> None:
        if groups and (note := cut(groups, limits, "", "", spill)):
            self.changes.append(note.words)


def fit_result(result: Json, options: Options, revision: str | None, spill: Spill | None) -> tuple[Json, list[str]]:
    """A result that the client takes, and the words for each change. Raises if it is no tool result at all."""
    fit = _Fit(result, options, revision)
    fit.repair()
    fit.fit_content(spill)
    return fit.result, fit.changes


class _Fit:
    def __init__(self, result: Json, options: Options, revision: str | None) -> None:
        self.result = dict(result)
        self.changes: list[str] = []
        self._options = options
        self._revision = revision

    def repair(self) -> None:
        if _has_content(self.result):
            self._check_structured()  # A repair would walk through all of it.
        valid, repairs = repaired(self.result)
        self.changes += [repair.summary for repair in repairs]
        if self._revision is not None:
            self._put_in_revision(valid, self._revision)
        self.result = valid.to_dict()
        self._check_structured()

    def _put_in_revision(self, valid: CallToolResult, revision: str) -> None:
        for index, block in enumerate(valid.content):
            valid.content[index] = downgraded(block, revision, index)
            if valid.content[index] is not block:
                self.changes.append(f"a block of type {block.type} was rewritten, since {revision} has none")
        if valid.result_type is None and requires(revision, RESULT_SLOTS[RESULT_TYPE]):
            valid.result_type = FINISHED_TYPE
            self.changes.append(f"its resultType was added, as {revision} requires")

    def _may_leave_out_structured(self) -> bool:
        return self.result.get(STRUCTURED_CONTENT) is not None and not self._options.keeps_structured

    def _check_structured(self) -> None:
        if not self._may_leave_out_structured():
            return
        data = self.result[STRUCTURED_CONTENT]
        raw = encoded(data)
        room = TextLimit(self._options.limits.text_characters, self._options.limits.tokens)
        if len(raw) > self._options.message_bytes or not room.holds(raw.decode()):
            self._leave_out_structured("it is over the limits")
        elif not isinstance(data, dict) and _takes_only_objects(self._revision):
            self._leave_out_structured(f"{self._revision} takes only an object there")

    def _leave_out_structured(self, why: str) -> None:
        """It may hold an output that the server hides from the model, so it becomes text only in place of nothing."""
        data = self.result.pop(STRUCTURED_CONTENT)
        self.changes.append(f"its {STRUCTURED_CONTENT} was left out: {why}")
        if not _has_content(self.result):
            self.result["content"] = [TextContent(text=to_text(data)).to_dict()]

    def fit_content(self, spill: Spill | None) -> None:
        draft = Draft(self.result["content"], self._options.limits, spill)
        room = self._room_for_content()
        if draft.size > room:
            self._fit_to_message_bytes(draft, room)
        self.result["content"] = draft.content
        self.changes += draft.changes

    def _room_for_content(self) -> float:
        return self._options.message_bytes - len(encoded(self.result | {"content": []}))

    def _fit_to_message_bytes(self, draft: Draft, room: float) -> None:
        """structuredContent often repeats the text, so it goes first, unless it is too small to matter."""
        draft.forget_originals()
        if draft.size > room and self._may_leave_out_structured() and _has_content(self.result):
            share = len(encoded(self.result[STRUCTURED_CONTENT])) / max(self._options.message_bytes, 1)
            if share > _SMALL_SHARE:
                self._leave_out_structured("the result is over the limit message_bytes")
                room = self._room_for_content()
        if room < draft.fixed_size():
            # Giving up the blocks would gain nothing, so they get the limit to themselves.
            room = self._options.message_bytes + draft.fixed_size()
            self.changes.append("it stays over the limit message_bytes, for what is never cut, such as its _meta")
        if draft.size > room:
            draft.lighten_media(room)
            draft.shorten_texts(room)


def _takes_only_objects(revision: str | None) -> bool:
    """A revision that has no structuredContent ignores it."""
    slot = RESULT_SLOTS[STRUCTURED_CONTENT]
    return revision is not None and not is_before(revision, slot) and is_before(revision, slot, "any_json_since")


def _has_content(result: Json) -> bool:
    """Whether it has a block other than a blank text."""
    blocks = result.get("content")
    if not isinstance(blocks, list):
        return False
    for block in map(fields, blocks):
        text = block.get("text")
        if block and (not isinstance(text, str) or text.strip()):
            return True
    return False
