"""The blocks of one result, which can be written again with less text or lighter media until they fit."""

from collections import Counter
from math import inf
from typing import Any

from toolresult_types import CallToolResult

from .._apis.limits import Limits
from .._content.blocks import ORIGINAL_KEY
from .._content.items import Item, Note
from .._fit.cutting import cut
from .._fit.store import Spill
from .._mcp.json_rpc import fields
from .blocks import Json, block_of
from .weight import lighten, weight_of
from .wire import encoded

_FEWEST_CHARACTERS = 100
_NEXT_ATTEMPT = 0.8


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
