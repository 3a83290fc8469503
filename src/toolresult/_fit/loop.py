"""The one loop that fits results. Each entry point reads its own blocks for it, and writes back those that changed."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._apis.api import Answer
from .._apis.labels import follows, from_call, without_attachments
from .._apis.limits import Limits
from .._content.items import NO_OUTPUT, Content, Item, Media, Note, Text, left_out
from .._content.payload import well_formed
from .._content.visible import FAILED, readable, sendable
from .cutting import cut, flagged, is_only_a_note, joined, must_cut, text_of_groups, text_to_keep
from .store import Spill, is_page, where_kept
from .tokens import is_within
from .types import Block, Change, ChangeKind, Result, Share, Shares, Target

REFUSED_CHARACTER = "it has a character that some backends refuse"
_HUGE_TOKENS = 200_000


def fit(
    results: Sequence[Result[Any]], target: Target, spill: Spill | None = None, shares: Shares | None = None
) -> list[Change]:
    """Change the blocks of one turn until the target takes them.

    A caller who has shared out the limits on media already passes the `shares`.
    """
    if shares is None:
        shares = _shares_of(results, target)
    changes: list[Change] = []
    for result in results:
        respelled = []
        for block in result.blocks:
            if change := _fit_block(result, block, target, shares.get(block)):
                changes.append(change)
                if change.kind is ChangeKind.CHARACTERS:
                    respelled.append(block)
        if result.is_screenshot:
            continue
        inside = [block for block in result.blocks if not block.is_foreign and not block.stands_after]
        original = _original_of(inside, respelled)
        if shares:
            changes += _move_media(result, inside, target)
        _fill_if_empty(result, inside)
        if result.failed and not target.capabilities.has_error_flag:
            _flag(inside)
        if change := _fit_text(result, inside, original, target, spill):
            changes.append(change)
    return changes


class _Original(NamedTuple):
    """A result's items before the loop adds a flag or replaces a character. `changes` name the replacements."""

    items: list[Item]
    changes: list[str]


def _original_of(inside: list[Block[Any]], respelled: list[Block[Any]]) -> _Original:
    items: list[Item] = []
    replaced = ""
    for block in inside:
        if block in respelled:
            items.append(block.item)
            replaced += joined([block.item])
        else:
            items += block.items
    changes = []
    if "\0" in replaced:
        changes.append("each NUL is shown as \u2400")
    if well_formed(replaced) != replaced:
        changes.append("each half of a surrogate pair is shown as \ufffd")
    return _Original(items, changes)


def _shares_of(results: Sequence[Result[Any]], target: Target) -> Shares:
    if not any(isinstance(block.item, Media) for result in results for block in result.blocks):
        return {}
    from .media import share_limits  # Most results have only text.

    return share_limits(results, target)


def _fit_block(result: Result[Any], block: Block[Any], target: Target, share: Share | None) -> Change | None:
    item = block.item
    if block.is_changed:
        return None
    if share is not None and isinstance(item, Media):
        return _fit_media(result, block, item, share)
    if block.is_foreign:
        return None
    if block.fault:
        block.items = readable(item)
        return _change_of_content(result, block, block.fault)
    if isinstance(item, Text) and not target.capabilities.takes_any_character and sendable(item.text) != item.text:
        block.items = [Text(sendable(item.text))]
        return Change(result, block, ChangeKind.CHARACTERS, REFUSED_CHARACTER)
    return None


def _fit_media(result: Result[Any], block: Block[Any], media: Media, share: Share) -> Change | None:
    if share.over_limit:
        block.items = [left_out(media.label, share.over_limit)]
        return _change_of_content(result, block, share.over_limit)
    if not share.may_need_change:
        return None
    from .media import remedy_for

    remedy = remedy_for(media, share.target, block.fault)
    if remedy is None:
        return None
    if not share.target.is_dry_run:
        block.items = remedy.items()
    return _change_of_content(result, block, remedy.reason)


def _change_of_content(result: Result[Any], block: Block[Any], reason: str) -> Change:
    notes = [item for item in block.items if isinstance(item, Note)]
    return Change(result, block, ChangeKind.CONTENT, reason, notes)


def _move_media(result: Result[Any], inside: list[Block[Any]], target: Target) -> Iterator[Change]:
    """Media that must follow the results leaves a line in its place."""
    for block in inside:
        for index, item in enumerate(block.items):
            if isinstance(item, Media) and _must_follow(result, item, target):
                block.items[index] = Text(follows(item))
                block.moved += from_call(result.title, item)
                where = "a failed result" if target.capabilities.takes_inside(item, False) else "a result"
                reason = f"{where} cannot hold this {item.tag}; send it after the results"
                yield Change(result, block, ChangeKind.PLACE, reason)


def _must_follow(result: Result[Any], media: Media, target: Target) -> bool:
    capabilities = target.capabilities
    if target.media_follows:
        return True
    if not result.media_may_follow or capabilities.takes_inside(media, result.failed):
        return False
    if capabilities.takes_after(media):
        return True
    is_refused_only_inside = capabilities.refuses_inside(media) and not capabilities.refuses_after(media)
    return is_refused_only_inside and capabilities.may_take_unchecked(media)


def _fill_if_empty(result: Result[Any], inside: list[Block[Any]]) -> None:
    if inside and not any(block.items for block in result.blocks if not block.stands_after):
        inside[0].items = [Text(FAILED if result.failed else NO_OUTPUT)]


def _flag(inside: list[Block[Any]]) -> None:
    for block in inside:
        if block.items:
            block.items = flagged(block.items)
            return


def _fit_text(
    result: Result[Any], inside: list[Block[Any]], original: _Original, target: Target, spill: Spill | None
) -> Change | None:
    """Cut the text if it is too long. If it is not sent as it came, it is stored and gets a note."""
    if original.changes and is_page(joined(original.items), result.tool):
        return None  # It is stored already, and its last line must stay the last.
    groups = [block.items for block in inside]
    text = text_of_groups(groups)
    if media_count := sum(isinstance(item, Media) for group in groups for item in group):
        text = without_attachments(text, media_count)  # They are written behind a cut, and must not cause another.
    if must_cut(text, target.limits, result.tool):
        broken = target.limits.broken_by(text_characters=len(text)) or "over the limit tokens"
        change = Change(result, None, ChangeKind.LENGTH, f"its text is {broken}")
    elif original.changes and not target.is_dry_run:
        change = Change(result, None, ChangeKind.CHARACTERS, REFUSED_CHARACTER)
    else:
        return None
    if target.is_dry_run or is_only_a_note(text):
        return change
    place = where_kept(spill, text_to_keep(original.items), result.call_id)
    return change._replace(notes=[cut(groups, target.limits, place, original.changes)])


def warnings_for(changes: list[Change]) -> list[str]:
    """One for each loss. What a Store has kept is none."""
    return [f"{change.result.title}: {note.words}" for change in changes for note in change.notes if not note.is_stored]


def fit_answers(answers: list[Answer], target: Target, spill: Spill | None) -> list[str]:
    """For content that has no blocks yet, and is what a model may see. Gives a warning for each loss."""
    warnings: list[str] = []
    results: dict[Answer, Result[None]] = {}
    for answer in answers:
        content = answer.content
        for loss in content.losses:
            warnings.append(f"{answer.title}: {loss}")
        if not _is_short_text(content, target.limits):
            warnings += [f"{answer.title}: {item.words}" for item in content.items if isinstance(item, Note)]
            blocks = [Block(None, item) for item in content.items]
            results[answer] = Result(answer.title, blocks, content.failed, answer.name, answer.id)
    if not results:
        return warnings
    warnings += warnings_for(fit(list(results.values()), target, spill))
    for answer, result in results.items():
        answer.content.items = [item for block in result.blocks for item in block.items]
        answer.after = [item for block in result.blocks for item in block.moved]
        if target.limits.tokens == math.inf and not is_within(joined(answer.content.items), _HUGE_TOKENS):
            warnings.append(
                f"{answer.title}: it has over {_HUGE_TOKENS:,} tokens, and was sent so; the limit tokens would cut it"
            )
    return warnings


def _is_short_text(content: Content, limits: Limits) -> bool:
    """Most results are, and the loop would change nothing in them."""
    length = 0
    for item in content.items:
        if not isinstance(item, Text) or sendable(item.text) != item.text:
            return False
        length += len(item.text) + 1
    most_tokens = 4 * length  # A character has at most four bytes.
    is_short = length <= limits.text_characters and most_tokens <= limits.tokens and most_tokens <= _HUGE_TOKENS
    return is_short and not content.failed
