"""Repair one MCP result and fit it to the proxy's limits, changing no more than that takes."""

from collections import Counter
from math import inf
from typing import Any

from toolresult_types import CallToolResult, TextContent
from toolresult_types._support import CLASSES

from .._apis.limits import Limits
from .._checks.finding import Place
from .._checks.repair import repaired
from .._content.blocks import ORIGINAL_KEY
from .._content.centre import Item, Note
from .._content.outputs import to_text
from .._fitting.cutting import cut
from .._fitting.room import Room
from .._fitting.store import Spill
from .._mcp.revisions import FINISHED_TYPE, is_before, requires
from .._mcp.stand_ins import downgraded
from .blocks import Block, Json, block_of
from .options import Options
from .weight import lighten, weight_of
from .wire import encoded, fields

_SLOTS = CLASSES[CallToolResult.__name__].slots
_STRUCTURED = "structuredContent"
_FEWEST_CHARACTERS = 100
_NEXT_ATTEMPT = 0.8


def fit_result(result: Json, options: Options, revision: str | None, spill: Spill | None) -> tuple[Json, list[str]]:
    """A result that the client takes, and the words for each change. Raises if it is no tool result at all."""
    fit = _Fit(result, options, spill)
    fit.repair(revision)
    fit.fit_blocks()
    return fit.result, fit.changes


class _Fit:
    def __init__(self, result: Json, options: Options, spill: Spill | None) -> None:
        self.result = dict(result)
        self.changes: list[str] = []
        self._options = options
        self._spill = spill
        self._blocks: list[Block] = []
        self._block_changes: list[str] = []

    def repair(self, revision: str | None) -> None:
        if _has_content(self.result):
            self._leave_out_large_structured()  # A repair would walk through all of it.
        valid, findings = repaired(self.result, Place(None))
        self.changes += [f"its {finding.path or 'result'} was repaired: {finding.message}" for finding in findings]
        if revision is not None:
            self._put_in_revision(valid, revision)
        self.result = valid.to_dict()
        self._leave_out_large_structured()
        used: Counter[str] = Counter()
        origins = CallToolResult.from_dict({"content": self.result["content"]}).content
        for json, origin in zip(self.result["content"], origins, strict=True):
            self._blocks.append(block_of(json, origin, self._options.limits, used))

    def _put_in_revision(self, valid: CallToolResult, revision: str) -> None:
        for index, block in enumerate(valid.content):
            valid.content[index] = downgraded(block, revision, index)
            if valid.content[index] is not block:
                self.changes.append(f"a block of type {block.type} was rewritten, since {revision} has none")
        if valid.result_type is None and requires(revision, _SLOTS["resultType"]):
            valid.result_type = FINISHED_TYPE
            self.changes.append(f"its resultType was added, as {revision} requires")
        slot = _SLOTS[_STRUCTURED]
        takes_only_objects = not is_before(revision, slot) and is_before(revision, slot, "any_json_since")
        is_object = isinstance(valid.structured_content, dict | None)
        if takes_only_objects and not is_object and not self._options.keeps_structured:
            valid.structured_content = None
            self.changes.append(f"its {_STRUCTURED} was left out, since {revision} takes only an object")

    def _leave_out_large_structured(self) -> None:
        if self.result.get(_STRUCTURED) is None or self._options.keeps_structured:
            return
        limits = self._options.limits
        raw = encoded(self.result[_STRUCTURED])
        if len(raw) > self._options.message_bytes or not Room(limits.text_characters, limits.tokens).holds(
            raw.decode()
        ):
            self._leave_out_structured()

    def _leave_out_structured(self) -> None:
        """It may hold an output that the server hides from the model, so it becomes text only in place of nothing."""
        data = self.result.pop(_STRUCTURED)
        self.changes.append(f"its {_STRUCTURED} was left out: it is over the limits")
        if not _has_content(self.result):
            self.result["content"] = [TextContent(text=to_text(data)).to_dict()]

    def fit_blocks(self) -> None:
        self._write(inf)
        if self._excess() > 0:
            self._fit_to_message_bytes()
        self.changes += self._block_changes

    def _write(self, most_characters: float) -> None:
        """The model's texts are cut as one, and kept in the store. The user's are cut only for their bytes."""
        groups = {block: list(block.items) for block in self._blocks}
        self._block_changes = [item.words for items in groups.values() for item in items if isinstance(item, Note)]
        limits = self._options.limits
        if most_characters < limits.text_characters:
            limits = limits._replace(text_characters=most_characters)
        for_model = [items for block, items in groups.items() if block.is_for_model]
        for_user = [items for block, items in groups.items() if not block.is_for_model]
        self._cut(for_model, limits, self._spill)
        self._cut(for_user, Limits(text_characters=most_characters), None)
        content = [json for block, items in groups.items() for json in block.written(items)]
        if not self._block_changes and any(items != [block.item] for block, items in groups.items()):
            self._block_changes = ["its blocks were rewritten without loss, to fit the limits"]
        self.result["content"] = content

    def _cut(self, groups: list[list[Item]], limits: Limits, spill: Spill | None) -> None:
        if groups and (note := cut(groups, limits, "", "", spill)):
            self._block_changes.append(note.words)

    def _excess(self) -> float:
        return len(encoded(self.result)) - self._options.message_bytes

    def _fit_to_message_bytes(self) -> None:
        self._forget_originals()
        limit = self._options.message_bytes
        staying = self._bytes_that_stay()
        if staying > limit:
            # Giving up the blocks would gain nothing, so they get the limit to themselves.
            self._options = self._options._replace(message_bytes=limit + staying)
            self.changes.append(f"it stays over the limit message_bytes, since {staying:,} bytes of it are never cut")
        room = self._options.message_bytes - staying
        media = sum(weight_of(block.items) for block in self._blocks)
        # Media gets what the text leaves, and at least half.
        lighten(self._blocks, self._options.limits, max(media - self._excess(), room / 2))
        self._write(inf)
        if self._excess() > 0 and self._may_leave_out_structured():
            self._leave_out_structured()
        characters = room
        while self._excess() > 0 and characters >= _FEWEST_CHARACTERS:
            self._write(characters)
            characters *= _NEXT_ATTEMPT

    def _may_leave_out_structured(self) -> bool:
        return _STRUCTURED in self.result and _has_content(self.result) and not self._options.keeps_structured

    def _forget_originals(self) -> None:
        """A note that a repair made carries the block that it replaced."""
        for block in self._blocks:
            fields(block.json.get("_meta")).pop(ORIGINAL_KEY, None)
        self._write(inf)

    def _bytes_that_stay(self) -> int:
        staying: list[Any] = [block.json.get("_meta") for block in self._blocks if "_meta" in block.json]
        for key, value in self.result.items():
            if key != "content" and (key != _STRUCTURED or self._options.keeps_structured):
                staying.append(value)
        return len(encoded(staying))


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
