"""Read a conversation's results for the loop that fits them, and write back what it changed."""

import math
import re
from collections.abc import Iterator

from .._apis.labels import blank_picture, follows, is_blank_picture
from .._apis.reading import REMOVE, MessageBlock, MessageResult, Path
from .._content.blocks import IMAGE
from .._content.items import Media, Note, Text, is_blank, left_out
from .._fit.cutting import joined
from .._fit.loop import REFUSED_CHARACTER, fit, warnings_for
from .._fit.media import as_text
from .._fit.store import text_named_in
from .._fit.types import Block, Change, ChangeKind, Result, Target
from .budgets import MediaBudget
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity
from .rewriting import Rewriter
from .window import tokens_in_crowded_turns

_Block = Block[MessageBlock]
_ONLY_TEXT = "the result of a program's call can hold only text"


def result_problems(conversation: Conversation) -> Iterator[Problem]:
    target = Target(
        conversation.api.capabilities, conversation.limits, is_lenient=True, is_dry_run=conversation.is_dry_run
    )
    results = {found: _read(found) for found in conversation.history.results if not _is_blank_screenshot(found)}
    budget = MediaBudget(conversation, results, target)
    tokens_in_turn = tokens_in_crowded_turns(conversation)
    for found, result in results.items():
        target = budget.target
        if found.is_for_program:
            target = _for_program(target)
        elif found.end in tokens_in_turn:
            target = target._replace(limits=target.limits._replace(tokens=tokens_in_turn[found.end]))
        yield from _ResultCheck(conversation, found, result, budget, target).problems()
    yield from budget.problems()


def _for_program(target: Target) -> Target:
    """A program parses its text, so only the API's own limit may cut it."""
    capabilities = target.capabilities._replace(takes_any_character=True)
    limits = target.limits._replace(tokens=math.inf, text_characters=capabilities.limits.text_characters)
    return target._replace(capabilities=capabilities, limits=limits)


def _read(found: MessageResult) -> Result[MessageBlock]:
    blocks = []
    for index, block in enumerate(found.blocks):
        stands_after = index >= len(found.inside)
        blocks.append(Block(block, block.item, block.fault, is_foreign=block.is_foreign, stands_after=stands_after))
    is_screenshot = found.write_picture is not None
    return Result(found.title, blocks, found.failed, found.name, found.id, not found.is_servers, is_screenshot)


def _is_blank_screenshot(found: MessageResult) -> bool:
    """It stands for one that was dropped."""
    return found.write_picture is not None and is_blank_picture(found.inside[0].item)


class _ResultCheck:
    """The problems of one result share one fix, since its texts are cut together and may be one value."""

    def __init__(
        self,
        conversation: Conversation,
        found: MessageResult,
        result: Result[MessageBlock],
        budget: MediaBudget,
        target: Target,
    ) -> None:
        self._conversation = conversation
        self._found = found
        self._result = result
        self._budget = budget
        self._target = target
        self._changes: list[Change] = []
        self._warnings: list[str] = []

    def problems(self) -> list[Problem]:
        problems = [*self._drop_media(), *self._write_json_as_text(), *self._remove_blank_texts()]
        if self._found.is_for_program:
            problems += [*self._undo_cut(), *self._leave_only_text()]
        if self._found.flag_path and not self._target.capabilities.has_error_flag:
            problems.append(self._problem(self._found.flag_path, "this model takes no status on a result"))
        self._changes = fit([self._result], self._target, self._conversation.spill, self._budget.shares)
        return problems + [self._problem_for(change) for change in self._changes]

    def _drop_media(self) -> Iterator[Problem]:
        """The budget has one warning for all its drops."""
        for block in self._result.blocks:
            if isinstance(block.item, Media) and (drop := self._budget.drops.get(block)):
                block.items = [left_out(block.item.label, f"the conversation was over its limit on {drop.limit}")]
                yield self._problem(block.source.path, "there is no room for it", Severity.TOLERATED)

    def _write_json_as_text(self) -> Iterator[Problem]:
        refused_key = self._conversation.api.capabilities.refused_json_key
        for block in self._result.blocks:
            if block.source.data is None or block.fault or not isinstance(block.item, Text):
                continue
            text = block.item.text
            if refused_key and re.search(rf'"{re.escape(refused_key)}"\s*:', text):
                block.items = [Text(text)]
                yield self._problem(block.source.path, f'JSON with the key "{refused_key}" must be sent as text')
            elif "\\u0000" in text:
                block.items = [Text(text)]
                yield self._problem(block.source.path, REFUSED_CHARACTER, Severity.TOLERATED)

    def _remove_blank_texts(self) -> Iterator[Problem]:
        """The loop gives words to a result that has none left."""
        found = self._found
        inside = self._result.blocks[: len(found.inside)]
        if found.is_mute_failure:
            for block in inside:
                block.items = []
            yield self._problem(found.path, "a failed result must have some text")
            return
        capabilities = self._conversation.api.capabilities
        if capabilities.takes_blank_text or (len(inside) == 1 and capabilities.takes_only_blank_text):
            return
        for block in inside:
            # A text that is the whole content is no block.
            if block.source.key == ("text",) and is_blank(block.item):
                block.items = []
                yield self._problem(block.source.path, "a text block must not be blank")

    def _undo_cut(self) -> Iterator[Problem]:
        """`to_messages` is not given the call, so it cuts the result of a program's like any other."""
        block = self._result.blocks[0]
        spill = self._conversation.spill
        if not isinstance(block.item, Text) or not (original := text_named_in(spill, block.item.text)):
            return
        again = Result("", [Block(None, Text(original))], self._result.failed)
        fit([again], self._budget.target, spill)
        if joined(again.blocks[0].items) == block.item.text:  # Else the note is the tool's own.
            block.items = [Text(original)]
            yield self._problem(block.source.path, "a program needs all of its text", Severity.TOLERATED)

    def _leave_only_text(self) -> Iterator[Problem]:
        if self._target.capabilities.programs_take_media:
            return
        inside_count = len(self._found.inside)
        inside, after = self._result.blocks[:inside_count], self._result.blocks[inside_count:]
        # Nothing may follow the results either, since the program is still running.
        following = {follows(block.item): block.item for block in after if isinstance(block.item, Media)}
        for block in after:
            block.items = []
            yield self._problem(block.source.path, _ONLY_TEXT)
        for block in inside:
            item, source = block.item, block.source
            if isinstance(item, Text):
                item = following.get(item.text, item)
            is_text_block = isinstance(item, Text) and source.key != ("source", "data")
            if block.is_changed or is_text_block:
                continue
            if isinstance(item, Media):
                block.items = as_text(item, _ONLY_TEXT)
            source.key = ()  # So that a document of text is not kept as one.
            source.fault = _ONLY_TEXT
            self._warnings += [f"{self._result.title}: {each.words}" for each in block.items if isinstance(each, Note)]
            yield self._problem(source.path, _ONLY_TEXT)

    def _problem_for(self, change: Change) -> Problem:
        severity = Severity.TOLERATED if change.kind is ChangeKind.CHARACTERS else Severity.REFUSED
        if change.block is None:
            return self._problem(self._found.path, change.reason, severity)
        source: MessageBlock = change.block.source
        if change.kind is ChangeKind.PLACE:
            return self._problem(source.path, change.reason)
        return self._problem(source.path + source.key, change.reason, severity)

    def _problem(self, path: Path, reason: str, severity: Severity = Severity.REFUSED) -> Problem:
        return Problem(path, reason, self._write, severity=severity, stale_thinking=self._thinking_behind())

    def _thinking_behind(self) -> range:
        """A server's result stands in the assistant's message, whose further thinking was written from it."""
        if not self._found.is_servers:
            return range(0)
        return self._conversation.history.thinking_behind(self._found.path)

    def _write(self, edits: Edits) -> list[str]:
        warnings = self._warnings + warnings_for(self._changes)
        if self._found.flag_path and not self._target.capabilities.has_error_flag:
            edits.set(self._found.flag_path, REMOVE)
        for change in self._changes:
            if change.kind is ChangeKind.CONTENT and change.block and change.block.fault and not change.notes:
                warnings.append(f"{self._result.title}: a block was rewritten, because {change.reason}")
        if self._found.write_picture:
            (block,) = self._result.blocks
            edits.set(block.source.path, self._found.write_picture(self._only_picture(block, warnings)))
            return warnings
        if not self._conversation.api.has_text_blocks:
            self._gather_texts()
        rewriter = Rewriter(self._conversation, self._found, edits)
        for block in self._result.blocks:
            rewriter.replace(block.source, block.items)
        rewriter.add_follow_up([(block.source, item) for block in self._result.blocks for item in block.moved])
        return warnings

    def _only_picture(self, block: _Block, warnings: list[str]) -> Media:
        for item in block.items:
            if isinstance(item, Media) and item.tag == IMAGE:
                return item
        if block not in self._budget.drops:
            warnings.append(f"{self._result.title}: its screenshot became a blank picture, since it can hold no text")
        return blank_picture()

    def _gather_texts(self) -> None:
        """Where a result has one text and then only media, that text takes the notes."""
        first, *others = self._result.blocks[: len(self._found.inside)]
        for block in others:
            if block.is_foreign and not block.is_changed:
                continue
            first.items += [item for item in block.items if not isinstance(item, Media)]
            block.items = [item for item in block.items if isinstance(item, Media)]
