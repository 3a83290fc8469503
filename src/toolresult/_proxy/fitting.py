"""Repair one MCP result and fit it to the proxy's limits, changing no more than that takes."""

from collections.abc import Sequence
from math import inf

from toolresult_types import CallToolResult, TextContent

from .._content.blocks import RESULT_SLOTS, RESULT_TYPE, STRUCTURED_CONTENT
from .._content.items import Note
from .._fit.store import Spill, is_store
from .._lint.repairing import repaired
from .._mcp.faults import text_block
from .._mcp.repair import Repair
from .._mcp.revisions import FINISHED_TYPE, downgraded, is_before, requires
from .exact_json import Json, encoded
from .fitted_blocks import FittedBlocks, Kept
from .meta_blocks import MetaBlocks, has_meta_blocks
from .options import Options
from .structured import shorter_data
from .text_pictures import with_pictures
from .tool_list import ListedTool, names_widget

__all__ = ["Kept", "fit_result"]

_PLAIN_TOOL = ListedTool()
_COPY_AS_TEXT = "structured-without-blocks"
_BYTES_OF_INDEXES = 40  # For the keys of the blocks that stand for one in `_meta`.


def fit_result(
    result: Json,
    options: Options,
    revision: str | None,
    spill: Spill | None,
    tool: ListedTool = _PLAIN_TOOL,
    notes: Sequence[Note] = (),
) -> tuple[Json, list[str]]:
    """A result that the client takes, and the words for each change. Those that are not `Kept` name a loss or a repair.

    The `notes` are added to it. Raises if it is no tool result at all.
    """
    fitted = _FittedResult(result, options, revision, spill, tool)
    fitted.repair()
    fitted.add(notes)
    fitted.fit()
    return fitted.result, fitted.changes


class _FittedResult:
    def __init__(
        self, result: Json, options: Options, revision: str | None, spill: Spill | None, tool: ListedTool
    ) -> None:
        self.result = result
        self.changes: list[str] = []
        self._options = options
        self._revision = revision
        self._spill = spill
        self._tool = tool
        self._has_widget = tool.has_widget or names_widget(result.get("_meta"))
        self._keeps_structured = options.keeps_structured or self._has_widget

    def repair(self) -> None:
        original = self.result
        valid, repairs = repaired(original)
        if any(repair.rule == _COPY_AS_TEXT for repair in repairs):
            repairs = self._redo_copy_as_text(valid, repairs)
        if self._revision is not None:
            self._put_in_revision(valid, self._revision)
        self.result = valid.to_dict()
        if any(map(_is_in_structured, repairs)) and self._must_stay_as_it_came(original):
            self.result[STRUCTURED_CONTENT] = original[STRUCTURED_CONTENT]
            repairs = [repair for repair in repairs if not _is_in_structured(repair)]
        self.changes[:0] = [repair.summary for repair in repairs]
        self._make_structured_an_object()

    def _redo_copy_as_text(self, valid: CallToolResult, repairs: list[Repair]) -> list[Repair]:
        """The repair's copy of structuredContent has lost the digits of long numbers. A widget's data gets no copy."""
        data = valid.structured_content
        if not self._has_widget:
            valid.content = [TextContent(text=data if isinstance(data, str) else encoded(data).decode())]
            return repairs
        valid.content = []
        others = [repair for repair in repairs if repair.rule != _COPY_AS_TEXT]
        if self.result.get("content") != []:
            others.append(Repair("/content", "added an empty list"))
        return others

    def _must_stay_as_it_came(self, original: Json) -> bool:
        """Whether the repair of structuredContent could make a client refuse a result that it would have taken."""
        if STRUCTURED_CONTENT not in original:
            return False
        if original[STRUCTURED_CONTENT] is None:
            # Python's client takes a null as the output that a schema asks for. TypeScript's refuses it.
            needs_none = self._tool.is_known and self._tool.output_schema is None
            return self._keeps_structured or not (needs_none and _takes_only_objects(self._revision))
        return self._tool.output_schema is not None and not self._tool.allows(self.result.get(STRUCTURED_CONTENT))

    def _put_in_revision(self, valid: CallToolResult, revision: str) -> None:
        for index, block in enumerate(valid.content):
            valid.content[index] = downgraded(block, revision, index)
            if valid.content[index] is not block:
                self.changes.append(f"a block of type {block.type} was rewritten, since {revision} has none")
        if valid.result_type is None and requires(revision, RESULT_SLOTS[RESULT_TYPE]):
            valid.result_type = FINISHED_TYPE
            self.changes.append(f"its resultType was added, as {revision} requires")

    def _make_structured_an_object(self) -> None:
        """As Python's servers do."""
        data = self.result.get(STRUCTURED_CONTENT)
        if isinstance(data, dict | None) or self._keeps_structured or not _takes_only_objects(self._revision):
            return
        wrapped = {"result": data}
        if self._tool.output_schema is not None and not self._tool.allows(wrapped):
            return
        self.result[STRUCTURED_CONTENT] = wrapped
        why = f"{self._revision} takes only an object there"
        self.changes.append(Kept(f"its {STRUCTURED_CONTENT} was put under the key result, since {why}"))

    def add(self, notes: Sequence[Note]) -> None:
        for note in notes:
            self.result["content"].append(text_block(note.text))
            self.changes.append(note.words)

    def fit(self) -> None:
        self.result["content"], changes = with_pictures(self.result["content"], self._options, self._spill, self._tool)
        self.changes += changes
        content = self.result["content"]
        blocks = FittedBlocks(content, self._options, self._spill, self._tool)
        self._fit_structured(blocks.size)
        if blocks.size <= self._bytes_for_blocks():
            self._take(blocks, len(content))
        elif has_meta_blocks(self.result):
            self._fit_with_meta_blocks(MetaBlocks(self.result))
        else:
            self._fit_to_bytes(blocks, self._bytes_for_blocks())
            self._take(blocks, len(content))

    def _take(self, blocks: FittedBlocks, count: int) -> None:
        """The content becomes what stands for the first `count` blocks."""
        self.result["content"] = [block for written in blocks.written[:count] for block in written]
        self.changes += blocks.changes

    def _bytes_for_blocks(self) -> float:
        if self._options.message_bytes == inf:
            return inf
        return self._options.message_bytes - len(encoded(self.result | {"content": []}))

    def _fit_structured(self, bytes_of_blocks: int) -> None:
        """It gets the bytes that the blocks leave, and at least a third."""
        data = self.result.get(STRUCTURED_CONTENT)
        if data is None or self._keeps_structured or not is_store(self._spill):
            return
        raw = encoded(data)
        left = self._bytes_for_blocks() + len(raw) - bytes_of_blocks
        most_bytes = max(left, self._options.message_bytes / 3)
        if shorter := shorter_data(data, raw, self._options, most_bytes, self._spill, self._tool):
            self.result[STRUCTURED_CONTENT] = shorter.data
            self.changes.append(Kept(f"its {STRUCTURED_CONTENT} is over the limits, so {shorter.words}"))

    def _fit_with_meta_blocks(self, in_meta: MetaBlocks) -> None:
        content = self.result["content"]
        self.result["_meta"] = in_meta.meta_with([])
        blocks = FittedBlocks(content + in_meta.blocks, self._options, self._spill, self._tool)
        self._fit_to_bytes(blocks, self._bytes_for_blocks() - _BYTES_OF_INDEXES * len(in_meta.blocks))
        self._take(blocks, len(content))
        self.result["_meta"] = in_meta.meta_with(blocks.written[len(content) :])

    def _fit_to_bytes(self, blocks: FittedBlocks, most_bytes: float) -> None:
        blocks.forget_originals()
        if most_bytes < blocks.fixed_size():
            # Giving up the blocks would gain nothing, so they get the limit to themselves.
            most_bytes = self._options.message_bytes + blocks.fixed_size()
            self.changes.append("it stays over the limit message_bytes, for what is never cut, such as its _meta")
        if blocks.size > most_bytes:
            blocks.lighten_media(most_bytes)
            blocks.shorten_texts(most_bytes)


def _is_in_structured(repair: Repair) -> bool:
    return f"{repair.path}/".startswith(f"/{STRUCTURED_CONTENT}/")


def _takes_only_objects(revision: str | None) -> bool:
    """A revision that has no structuredContent ignores it."""
    slot = RESULT_SLOTS[STRUCTURED_CONTENT]
    return revision is not None and not is_before(revision, slot) and is_before(revision, slot, "any_json_since")
