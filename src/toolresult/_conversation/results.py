"""Problems of what a result holds: its media, where that stands, and its text."""

from collections.abc import Iterator

from .._apis.events import MessageBlock, MessageResult, Path, message_index
from .._apis.labels import blank_picture, follows, from_call
from .._content.blocks import IMAGE
from .._content.items import NO_OUTPUT, Item, Media, Note, Text, is_blank, left_out
from .._content.visible import FAILED
from .._fit.cutting import cut, joined, must_cut
from .block_problems import BlockProblem, block_problem, is_left_alone
from .budgets import Budget
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity
from .rewriting import Rewriter


def result_problems(conversation: Conversation) -> Iterator[Problem]:
    budget = Budget(conversation)
    for result in conversation.history.results:
        yield from _ResultCheck(conversation, result, budget).problems()
    yield from budget.problems()


class _ResultCheck:
    """The problems of one result share one fix, since its texts are cut together and may be one value."""

    def __init__(self, conversation: Conversation, result: MessageResult, budget: Budget) -> None:
        self._conversation = conversation
        self._capabilities = conversation.api.capabilities
        self._result = result
        self._drops = budget.drops
        self._limits = budget.limits
        if result.write_picture:
            self._limits = self._limits._replace(images=1)  # It has no room for tiles.
        self._of_blocks: dict[MessageBlock, BlockProblem] = {}
        for block in result.blocks:
            is_inside = block.label is None
            if problem := block_problem(self._capabilities, block, self._limits, is_inside=is_inside):
                self._of_blocks[block] = problem

    def problems(self) -> Iterator[Problem]:
        for path, reason, severity in self._reasons():
            yield Problem(path, reason, self._fix, severity=severity, stale_thinking=self._thinking_behind())

    def _reasons(self) -> Iterator[tuple[Path, str, Severity]]:
        result = self._result
        for block, problem in self._of_blocks.items():
            yield block.path + block.key, problem.reason, problem.severity
        for block in result.blocks:
            if block in self._drops:
                yield block.path, "there is no room for it", Severity.TOLERATED
        for block in result.inside:
            if isinstance(media := block.item, Media) and self._must_follow(block, media):
                where = "a failed result" if self._capabilities.takes_inside(media, False) else "a result"
                yield block.path, f"{where} cannot hold this {media.tag}; send it after the results", Severity.REFUSED
        if result.is_mute_failure:
            yield result.path, "a failed result must have some text", Severity.REFUSED
        else:
            for block in self._blank_blocks():
                yield block.path, "a text block must not be blank", Severity.REFUSED
        text = joined(block.item for block in result.inside if not block.is_foreign)
        if must_cut(text, self._limits, result.name):
            broken = self._limits.broken_by(text_characters=len(text)) or "over the limit tokens"
            yield result.path, f"its text is {broken}", Severity.REFUSED

    def _thinking_behind(self) -> list[Path]:
        """A server's result stands in the assistant's message, whose further thinking was written from it."""
        if not self._result.is_servers:
            return []
        path = self._result.path
        thinking = self._conversation.history.thinking
        return [each for each in thinking if message_index(each) == message_index(path) and each > path]

    def _must_follow(self, block: MessageBlock, media: Media) -> bool:
        capabilities = self._capabilities
        if block.is_foreign or self._result.is_servers or capabilities.takes_inside(media, self._result.failed):
            return False
        if capabilities.takes_after(media):
            return True
        return (
            is_left_alone(capabilities, media)
            and capabilities.refuses_inside(media)
            and not capabilities.refuses_after(media)
        )

    def _blank_blocks(self) -> list[MessageBlock]:
        """Those that the API refuses. A text that is the whole content is no block."""
        inside = self._result.inside
        if self._capabilities.takes_blank_text or (len(inside) == 1 and self._capabilities.takes_only_blank_text):
            return []
        return [block for block in inside if block.key == ("text",) and is_blank(block.item)]

    def _fix(self, edits: Edits) -> list[str]:
        result = self._result
        rewriter = Rewriter(self._conversation, result, edits)
        losses: list[str] = []
        items = {block: self._items_for(block, losses) for block in result.blocks}
        if result.write_picture:
            (block,) = result.inside
            edits.set(block.path, result.write_picture(self._only_picture(items[block], losses)))
        else:
            self._mend_blank_texts(items)
            following = self._take_out_following(items)
            if not self._conversation.api.has_text_blocks:
                self._gather_texts(items)
            texts = [items[block] for block in result.inside if not block.is_foreign]
            if note := cut(texts, self._limits, result.name, result.id, self._conversation.spill):
                losses.append(note.words)
            for block in result.blocks:
                rewriter.replace(block, items[block])
            rewriter.add_follow_up(following)
        return [f"{result.title}: {loss}" for loss in losses]

    def _items_for(self, block: MessageBlock, losses: list[str]) -> list[Item]:
        """The budget has one warning for all its drops."""
        if block in self._drops and isinstance(block.item, Media):
            return [left_out(block.item.label, f"the conversation was over its limit on {self._drops[block].limit}")]
        if block not in self._of_blocks:
            return [block.item]
        items = self._of_blocks[block].fix()
        notes = [item.words for item in items if isinstance(item, Note)]
        if block.fault and not notes:
            notes = [f"a block was rewritten, because {block.fault}"]
        losses += notes
        return items

    def _only_picture(self, items: list[Item], losses: list[str]) -> Media:
        for item in items:
            if isinstance(item, Media) and item.tag == IMAGE:
                return item
        if self._result.inside[0] not in self._drops:
            losses.append("its screenshot became a blank picture, since it can hold no text")
        return blank_picture()

    def _mend_blank_texts(self, items: dict[MessageBlock, list[Item]]) -> None:
        result = self._result
        blank = self._blank_blocks()
        for block in blank:
            items[block] = []
        first = result.inside[0]
        if result.is_mute_failure:
            items[first] = [Text(FAILED)]
        elif not any(items[block] for block in result.inside):
            items[first] = [Text(NO_OUTPUT)]

    def _take_out_following(self, items: dict[MessageBlock, list[Item]]) -> list[tuple[MessageBlock, Item]]:
        """Media that must follow the results leaves a line in its place. Gives what follows, with its old block."""
        following = []
        for block in self._result.inside:
            for index, item in enumerate(items[block]):
                if isinstance(item, Media) and self._must_follow(block, item):
                    items[block][index] = Text(follows(item))
                    following += [(block, each) for each in from_call(self._result.title, item)]
        return following

    def _gather_texts(self, items: dict[MessageBlock, list[Item]]) -> None:
        """Where a result has one text and then only media, that text takes the notes."""
        first, *others = self._result.inside
        for block in others:
            if block.is_foreign and not isinstance(block.item, Media) and items[block] == [block.item]:
                continue
            items[first] += [item for item in items[block] if not isinstance(item, Media)]
            items[block] = [item for item in items[block] if isinstance(item, Media)]
