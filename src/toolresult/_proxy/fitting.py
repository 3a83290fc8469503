"""Repair one MCP result and fit it to the proxy's limits, changing no more than that takes."""

from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from toolresult_types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent

from .._apis.api import Capabilities
from .._apis.limits import Limits
from .._content.blocks import FILE, IMAGE, ORIGINAL_KEY, RESULT_SLOTS, RESULT_TYPE, STRUCTURED_CONTENT, TEXT, read_block
from .._content.decoding import FORMATS, picture_of
from .._content.items import Item, Media, Note, Text, to_text
from .._content.mime import WEB_IMAGES
from .._content.payload import decode_text
from .._content.visible import readable
from .._fit.cutting import TextLimit, json_in
from .._fit.loop import fit
from .._fit.media import lightened
from .._fit.store import Spill
from .._fit.types import Block, Change, Result, Target
from .._lint.repairing import repaired
from .._mcp.json_rpc import fields
from .._mcp.revisions import FINISHED_TYPE, downgraded, is_before, requires
from .options import Options
from .wire import encoded

Json = dict[str, Any]

_KEPT_KEYS = ("annotations", "_meta")
_TOO_HEAVY = "the result is over the limit message_bytes"
_SMALL_SHARE = 0.1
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
    """The words for a change that lost nothing: a Store has what was left out, or the result's text repeats it."""


def fit_result(result: Json, options: Options, revision: str | None, spill: Spill | None) -> tuple[Json, list[str]]:
    """A result that the client takes, and the words for each change. Those that are not `Kept` name a loss or a repair.

    Raises if it is no tool result at all.
    """
    fitted = _FittedResult(result, options, revision)
    fitted.repair()
    fitted.fit_content(spill)
    return fitted.result, fitted.changes


class _FittedResult:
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
        limit = TextLimit(self._options.limits.text_characters, self._options.limits.tokens)
        if len(raw) > self._options.message_bytes or not limit.holds(raw.decode()):
            self._leave_out_structured("it is over the limits")
        elif not isinstance(data, dict) and _takes_only_objects(self._revision):
            self._leave_out_structured(f"{self._revision} takes only an object there")

    def _leave_out_structured(self, why: str) -> None:
        """It may hold an output that the server hides from the model, so it becomes text only in place of nothing."""
        data = self.result.pop(STRUCTURED_CONTENT)
        if not _has_content(self.result):
            self.result["content"] = [TextContent(text=to_text(data)).to_dict()]
        words = f"its {STRUCTURED_CONTENT} was left out: {why}"
        # If that text is cut in turn, the cut has words of its own.
        self.changes.append(Kept(words) if _is_repeated(data, self.result["content"]) else words)

    def fit_content(self, spill: Spill | None) -> None:
        content = _FittedContent(self.result["content"], self._options.limits, spill)
        if content.size > self._bytes_for_content():
            self._fit_to_message_bytes(content)
        self.result["content"] = content.json
        self.changes += content.changes

    def _bytes_for_content(self) -> float:
        return self._options.message_bytes - len(encoded(self.result | {"content": []}))

    def _fit_to_message_bytes(self, content: "_FittedContent") -> None:
        """structuredContent often repeats the text, so it goes first, unless it is too small to matter."""
        content.forget_originals()
        most_bytes = self._bytes_for_content()
        if content.size > most_bytes and self._may_leave_out_structured() and _has_content(self.result):
            share = len(encoded(self.result[STRUCTURED_CONTENT])) / max(self._options.message_bytes, 1)
            if share > _SMALL_SHARE:
                self._leave_out_structured(_TOO_HEAVY)
                most_bytes = self._bytes_for_content()
        if most_bytes < content.fixed_size():
            # Giving up the blocks would gain nothing, so they get the limit to themselves.
            most_bytes = self._options.message_bytes + content.fixed_size()
            self.changes.append("it stays over the limit message_bytes, for what is never cut, such as its _meta")
        if content.size > most_bytes:
            content.lighten_media(most_bytes)
            content.shorten_texts(most_bytes)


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


def _is_repeated(data: Any, content: list[Any]) -> bool:
    """Whether a text block spells the data. Python's servers put an output that is no object under `result`."""
    for block in map(fields, content):
        text = block.get("text")
        if not isinstance(text, str):
            continue
        for spelled in (text, json_in(text)):
            if spelled is not None and data in (spelled, {"result": spelled}):
                return True
    return False


class _Source(NamedTuple):
    """A block as the server wrote it, and as our class."""

    json: Json
    block: ContentBlock
    is_for_model: bool


class _FittedContent:
    """The blocks of one result, which can be written again with less text or lighter media until they fit.

    `json` is the blocks as last written, and `size` their bytes. `changes` says how they differ from the server's.
    """

    def __init__(self, content: list[Json], limits: Limits, spill: Spill | None) -> None:
        self._limits = limits
        self._spill = spill
        parsed = CallToolResult.from_dict({"content": content}).content
        self._blocks = [_read(json, block) for json, block in zip(content, parsed, strict=True)]
        if any(isinstance(block.item, Media) for block in self._blocks):
            # The texts stay whole here, since each attempt must cut and store the original.
            _fit(self._blocks, limits._replace(text_characters=inf, tokens=inf), Limits(), None)
        self._write()

    def forget_originals(self) -> None:
        """A note that a repair made carries the block that it replaced."""
        notes = [block.source.json for block in self._blocks if ORIGINAL_KEY in fields(block.source.json.get("_meta"))]
        for note in notes:
            del note["_meta"][ORIGINAL_KEY]
        if notes:
            self._write()

    def fixed_size(self) -> int:
        """The bytes that are never cut: each block's `_meta`, and its keys that MCP does not know."""
        fixed: list[Any] = []
        for block in self._blocks:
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
        for_model = Limits(
            text_characters=min(most_characters, self._limits.text_characters), tokens=self._limits.tokens
        )
        for change in _fit(blocks, for_model, Limits(text_characters=most_characters), self._spill):
            self.changes += [Kept(note.words) if note.is_stored else note.words for note in change.notes]
        self.json = [json for block in blocks for json in _written(block)]
        self.size = len(encoded(self.json))
        if not self.changes and any(block.is_changed for block in blocks):
            self.changes = ["its blocks were rewritten"]


def _fit(blocks: list[Block[_Source]], for_model: Limits, for_user: Limits, spill: Spill | None) -> list[Change]:
    """What is for the user is never stored."""
    models = Result("", [block for block in blocks if block.source.is_for_model])
    users = Result("", [block for block in blocks if not block.source.is_for_model])
    changes = fit([models], Target(_MODEL, for_model, trusts_types=True), spill)
    if users.blocks:
        changes += fit([users], Target(_USER, for_user, trusts_types=True))
    return changes


def _read(json: Json, parsed: ContentBlock) -> Block[_Source]:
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
    block = Block(source, item)
    if source.is_for_model or isinstance(items[0], Note):
        block.items = items
    return block


def _written(block: Block[_Source]) -> list[Json]:
    """Every block that stands for this one has its annotations and `_meta`."""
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
        json = {key: json[key] for key in _KEPT_KEYS if key in json}
    return json | {"type": TEXT, "text": item.text}


def _with_body(json: Json, **body: str) -> Json:
    others = {key: value for key, value in json["resource"].items() if key not in ("text", "blob")}
    return json | {"resource": others | body}


def _media_bytes(block: Block[_Source]) -> int:
    """On the wire, where it is base64."""
    return sum(len(item.raw) * 4 // 3 for item in block.items if isinstance(item, Media))


def _is_picture(block: Block[_Source]) -> bool:
    return isinstance(block.item, Media) and picture_of(block.item) is not None
