"""Repair one MCP result and fit it to the proxy's limits, changing no more than that takes."""

from toolresult_files.findings import Place
from toolresult_types import CallToolResult, TextContent
from toolresult_types._support import CLASSES

from .._content.items import to_text
from .._fit.cutting import Room
from .._fit.store import Spill
from .._lint.repairing import repaired
from .._mcp.json_rpc import fields
from .._mcp.revisions import FINISHED_TYPE, downgraded, is_before, requires
from .blocks import Json
from .draft import Draft
from .options import Options
from .wire import encoded

_SLOTS = CLASSES[CallToolResult.__name__].slots
_STRUCTURED = "structuredContent"
_SMALL_SHARE = 0.1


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
        valid, findings = repaired(self.result, Place(None))
        self.changes += [f"its {finding.path or 'result'} was repaired: {finding.message}" for finding in findings]
        if self._revision is not None:
            self._put_in_revision(valid, self._revision)
        self.result = valid.to_dict()
        self._check_structured()

    def _put_in_revision(self, valid: CallToolResult, revision: str) -> None:
        for index, block in enumerate(valid.content):
            valid.content[index] = downgraded(block, revision, index)
            if valid.content[index] is not block:
                self.changes.append(f"a block of type {block.type} was rewritten, since {revision} has none")
        if valid.result_type is None and requires(revision, _SLOTS["resultType"]):
            valid.result_type = FINISHED_TYPE
            self.changes.append(f"its resultType was added, as {revision} requires")

    def _may_leave_out_structured(self) -> bool:
        return self.result.get(_STRUCTURED) is not None and not self._options.keeps_structured

    def _check_structured(self) -> None:
        if not self._may_leave_out_structured():
            return
        data = self.result[_STRUCTURED]
        raw = encoded(data)
        room = Room(self._options.limits.text_characters, self._options.limits.tokens)
        if len(raw) > self._options.message_bytes or not room.holds(raw.decode()):
            self._leave_out_structured("it is over the limits")
        elif not isinstance(data, dict) and _takes_only_objects(self._revision):
            self._leave_out_structured(f"{self._revision} takes only an object there")

    def _leave_out_structured(self, why: str) -> None:
        """It may hold an output that the server hides from the model, so it becomes text only in place of nothing."""
        data = self.result.pop(_STRUCTURED)
        self.changes.append(f"its {_STRUCTURED} was left out: {why}")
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
            share = len(encoded(self.result[_STRUCTURED])) / max(self._options.message_bytes, 1)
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
    slot = _SLOTS[_STRUCTURED]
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
