"""Fit the blocks of one MCP result, and write back only those that changed."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

from toolresult_types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent

from .._apis.api import Capabilities
from .._apis.limits import Limits
from .._content.blocks import AUDIO, FILE, IMAGE, ORIGINAL_KEY, TEXT, read_block
from .._content.decoding import FORMATS, picture_of
from .._content.items import Item, Media, Note, Text
from .._content.mime import PDF, UNKNOWN, WEB_IMAGES, essence, extension_for, from_name
from .._content.payload import decode_text
from .._content.visible import readable
from .._fit.cutting import text_of_groups
from .._fit.loop import fit
from .._fit.media import lightened
from .._fit.store import Spill, save_file
from .._fit.types import Block, Change, Result, Target
from .._mcp.json_rpc import fields
from .exact_json import Json, encoded
from .options import Options
from .tool_list import ListedTool

_WIDGET_SCHEME = "ui://"
_KEPT_KEYS = ("annotations", "_meta")
_TOO_HEAVY = "the result is over the limit message_bytes"
_FEWEST_CHARACTERS = 100
_NEXT_ATTEMPT = 0.8
_BYTES_OF_NOTES = 500  # On what was done to one piece of media.
_LEAST_USEFUL_BYTES = 5000  # A few pictures that can be seen are better than many that cannot.
_SHARE_KEPT_FOR_PICTURES = 0.25


def _model_takes(media: Media) -> bool:
    """The client's model is unknown. So all passes, but for a picture that can be put in a format that all take."""
    return media.tag != IMAGE or media.mime in WEB_IMAGES or media.mime not in FORMATS


_MODEL = Capabilities(Limits(), lambda media, failed: _model_takes(media), _model_takes, takes_any_character=True)
_USER = Capabilities(Limits(), lambda media, failed: True, lambda media: True, takes_any_character=True)


class Kept(str):
    """The words for a change that lost nothing, since a Store has what was left out."""


class _Source(NamedTuple):
    """A block as the server wrote it, and as our class."""

    json: Json
    block: ContentBlock
    is_for_model: bool


class FittedBlocks:
    """The blocks of one result, which can be written again with less text or lighter media until they fit.

    `written` has the blocks that now stand for each of the server's, and `size` is their bytes. `changes` says how they
    differ from the server's.
    """

    def __init__(self, content: list[Json], options: Options, spill: Spill | None, tool: ListedTool) -> None:
        self._limits = options.limits
        self._files = options.files
        self._spill = spill
        self._tool = tool
        parsed = CallToolResult.from_dict({"content": content}).content
        self._blocks = [_read(json, block) for json, block in zip(content, parsed, strict=True)]
        if any(isinstance(block.item, Media) for block in self._blocks):
            # The texts stay whole here, since each attempt must cut and store the original.
            self._fit(self._blocks, self._limits._replace(text_characters=inf, tokens=inf), Limits())
        if tool.declared_characters:
            text = text_of_groups([block.items for block in self._blocks if block.source.is_for_model])
            self._limits = tool.limits_for(text, self._limits)
        self._write()

    def forget_originals(self) -> None:
        """A note that a repair made carries the block that it replaced."""
        notes = [block.source.json for block in self._blocks if ORIGINAL_KEY in fields(block.source.json.get("_meta"))]
        for note in notes:
            del note["_meta"][ORIGINAL_KEY]
        if notes:
            self._write()

    def fixed_size(self) -> int:
        """The bytes that are never cut: a widget, each block's `_meta`, and its keys that MCP does not know."""
        fixed: list[object] = []
        for block in self._blocks:
            if _is_widget(block.source.block):
                fixed.append(block.source.json)
            else:
                fixed += filter(None, [block.source.json.get("_meta"), block.source.block.extra])
        return len(encoded(fixed))

    def lighten_media(self, most_bytes: float) -> None:
        """It gets what the text leaves of the bytes, and at least half.

        Files and recordings stay whole or go, so they come first. Pictures share the rest, the lightest first.
        """
        with_media = [block for block in self._blocks if _media_bytes(block)]
        besides_media = self.size - sum(map(_media_bytes, with_media))
        left = max(most_bytes - besides_media, (most_bytes - self.fixed_size()) / 2)
        pictures = sorted(filter(_is_picture, with_media), key=_media_bytes)
        for_pictures = min(sum(map(_media_bytes, pictures)), _SHARE_KEPT_FOR_PICTURES * left)
        for block in with_media:
            if not _is_picture(block):
                left -= self._lighten(block, left - for_pictures)
        for served, block in enumerate(pictures):
            even_share = left / (len(pictures) - served)
            left -= self._lighten(block, max(even_share, min(left, _LEAST_USEFUL_BYTES)))
        self._write()

    def _lighten(self, block: Block[_Source], most_bytes: float) -> int:
        """From the original, so that a note gives the true scale. Gives the bytes that it then takes."""
        if _media_bytes(block) <= most_bytes or not isinstance(block.item, Media):
            return _media_bytes(block)
        tiles = sum(isinstance(item, Media) for item in block.items)
        raw_bytes = (most_bytes - _BYTES_OF_NOTES) * 3 / 4
        limits = self._limits if block.source.is_for_model else Limits()
        block.items = lightened(block.item, limits._replace(total_bytes=raw_bytes, images=tiles), _TOO_HEAVY)
        return _media_bytes(block) + _BYTES_OF_NOTES

    def shorten_texts(self, most_bytes: float) -> None:
        characters = most_bytes
        while self.size > most_bytes and characters >= _FEWEST_CHARACTERS:
            self._write(characters)
            characters *= _NEXT_ATTEMPT

    def _write(self, most_characters: float = inf) -> None:
        """The model's texts are cut as one, and kept in the store. The user's are cut only for their bytes."""
        blocks = [block.copy() for block in self._blocks]
        self.changes = [item.words for block in blocks for item in block.items if isinstance(item, Note)]
        for block in blocks:
            self._save_original(block)
        for_model = Limits(
            text_characters=min(most_characters, self._limits.text_characters), tokens=self._limits.tokens
        )
        for change in self._fit(blocks, for_model, Limits(text_characters=most_characters)):
            self.changes += [Kept(note.words) if note.is_stored else note.words for note in change.notes]
        self.written = list(map(_written, blocks))
        self.size = len(encoded([json for written in self.written for json in written]))
        if not self.changes and any(block.is_changed for block in blocks):
            self.changes = ["its blocks were rewritten"]

    def _fit(self, blocks: list[Block[_Source]], for_model: Limits, for_user: Limits) -> list[Change]:
        """What is for the user never goes where `read_result` could read it."""
        models = Result("", [block for block in blocks if block.source.is_for_model], tool=self._tool.name)
        users = Result("", [block for block in blocks if not block.source.is_for_model])
        changes = fit([models], Target(_MODEL, for_model, trusts_types=True, is_lenient=True), self._spill)
        if users.blocks:
            changes += fit([users], Target(_USER, for_user, trusts_types=True, is_lenient=True), self._save_text)
        return changes

    def _save_text(self, text: str, call_id: str) -> str | None:
        if self._files is None:
            return None
        return save_file(self._files, text.encode(), "text.txt")

    def _save_original(self, block: Block[_Source]) -> None:
        """Of media that has a note on what it lost. The note then gives the path."""
        notes = [item for item in block.items if isinstance(item, Note)]
        if not self._files or not notes or not isinstance(block.item, Media) or not block.item.raw:
            return
        if path := save_file(self._files, block.item.raw, _file_name(block.item)):
            block.items[block.items.index(notes[0])] = Note(f"{notes[0].words}; the original is at {path}")


def _file_name(media: Media) -> str:
    """It needs an extension, or no program opens it."""
    name = media.name or media.tag
    if from_name(name) != UNKNOWN:
        return name
    return name + extension_for(media.mime)


def _is_widget(block: ContentBlock) -> bool:
    return isinstance(block, EmbeddedResource) and block.resource.uri.startswith(_WIDGET_SCHEME)


def _read(json: Json, parsed: ContentBlock) -> Block[_Source]:
    if _is_widget(parsed):
        return Block(_Source(json, parsed, is_for_model=False), Text(""), is_foreign=True)
    item = read_block(parsed)
    source = _Source(json, parsed, item.for_model)
    if not isinstance(item, Media):
        return Block(source, item)
    if item.url is not None:
        return Block(source, item, is_foreign=True)
    items = readable(item)
    if isinstance(items[0], Media):
        return Block(source, replace(items[0], tag=item.tag))
    if isinstance(items[0], Text) and item.tag == FILE:
        # A text file in base64 costs tokens like any other text.
        text, fault = decode_text(item.raw, item.mime)
        return Block(source, Text(f"{text}\n{Note(fault).text}" if fault else text, name=item.name))
    if item.tag == FILE and not essence(item.mime).startswith((IMAGE, AUDIO, PDF)):
        return Block(source, item, is_foreign=True)  # It may be empty or hold any bytes, and still be sound.
    block = Block(source, item)
    if source.is_for_model or isinstance(items[0], Note):
        block.items = items
    return block


def _written(block: Block[_Source]) -> list[Json]:
    if not block.is_changed:
        return [block.source.json]
    return [_holding(block, item) for item in block.items]


def _holding(block: Block[_Source], item: Item) -> Json:
    json, parsed, _ = block.source
    if isinstance(item, Media):
        if isinstance(parsed, EmbeddedResource):
            return _with_body(json, mimeType=item.mime, blob=item.base64())
        if isinstance(parsed, ResourceLink):
            return json | {"uri": item.address(), "mimeType": item.mime}
        return json | {"data": item.base64(), "mimeType": item.mime}
    if isinstance(parsed, EmbeddedResource) and isinstance(block.item, Text) and isinstance(item, Text):
        return _with_body(json, text=item.text)
    if not isinstance(parsed, TextContent):
        json = marks_of(json)
    return json | {"type": TEXT, "text": item.text}


def marks_of(block: Json) -> Json:
    """What every block that stands for this one keeps of it."""
    return {key: block[key] for key in _KEPT_KEYS if key in block}


def _with_body(json: Json, **body: str) -> Json:
    others = {key: value for key, value in json["resource"].items() if key not in ("text", "blob")}
    return json | {"resource": others | body}


def _media_bytes(block: Block[_Source]) -> int:
    """On the wire, where it is base64."""
    return sum(len(item.raw) * 4 // 3 for item in block.items if isinstance(item, Media))


def _is_picture(block: Block[_Source]) -> bool:
    return isinstance(block.item, Media) and picture_of(block.item) is not None
