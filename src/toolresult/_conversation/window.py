"""Count the tokens of a conversation, and give up its oldest results to stay within the model's window."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

from .._apis.labels import blank_picture, is_blank_picture
from .._apis.reading import MessageBlock, MessageResult, Path, fields, message_index, node_at
from .._content.blocks import IMAGE
from .._content.decoding import pages_of, picture_of
from .._content.items import Item, Media, Note, Text
from .._fit.cutting import OLD_RESULT, flagged, text_to_keep
from .._fit.store import Place, where_kept
from .._fit.tokens import recall_tokens
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity, notice, numbers_in
from .replay import Droppable, replay
from .rewriting import Rewriter

_TOTAL_TOKENS = "total_tokens"
_NOTE_TOKENS = 100  # A result of no more stays, and so does the note that stands for one.
_SHORT_TEXT = 12
_PATCHES_OF_UNSEEN_PICTURE = 2500


def token_problems(conversation: Conversation) -> Iterator[Problem]:
    cap = conversation.limits.total_tokens
    if cap == math.inf:
        yield from _passed_window(conversation)
        return
    history = conversation.history
    added = [{_TOTAL_TOKENS: tokens} for tokens in _tokens_by_message(conversation)]
    drops, used = replay(added, _droppable_results(conversation), {_TOTAL_TOKENS: cap})
    all_stale = []
    lost = 0
    for result, drop in drops.items():
        # The thinking up to that step was written while the result was still there.
        stale = history.thinking_between(result.path, (drop.step + 1,))
        all_stale.append(stale)
        note = _note_for(conversation, result)
        if not note.is_stored:
            lost += 1
        fix = functools.partial(_replace_with_note, conversation, result, note)
        yield Problem(result.path, "there is no room for it", fix, severity=Severity.TOLERATED, stale_thinking=stale)
    if drops:
        words = f"the oldest {len(drops):,} of the tools' results became notes, to fit total_tokens"
        warning = f"{words}, and {lost:,} of them had text or media that no Store kept" if lost else None
        yield Problem((0,), words, warning=warning, severity=Severity.TOLERATED)
    left = used[_TOTAL_TOKENS]
    for number in numbers_in(all_stale):
        left -= _tokens_of_node(node_at(conversation.messages, history.thinking[number]), set())
    if left > cap:
        yield notice(f"the conversation still has about {left:,} tokens, which is over its limit on total_tokens")


def _passed_window(conversation: Conversation) -> Iterator[Problem]:
    if conversation.window == math.inf:
        return
    tokens = sum(_tokens_by_message(conversation))
    if tokens > conversation.window:
        yield notice(
            f"the conversation has about {tokens:,} tokens, and this model's window may hold only "
            f"{conversation.window:,.0f}; pass a Store as spill, and old results make room with no text lost"
        )


def tokens_in_crowded_turns(conversation: Conversation) -> dict[Path, int]:
    """For each turn that is over `turn_tokens`, by its end, the limit on one result that brings it within them."""
    if conversation.turn_tokens == math.inf:
        return {}
    sizes_by_turn: dict[Path, list[float]] = {}
    for result in _results_for_model(conversation):
        texts = [block for block in result.inside if isinstance(block.item, Text)]
        tokens = sum(_tokens_of_block(conversation, block) for block in texts)
        sizes_by_turn.setdefault(result.end, []).append(min(tokens, conversation.limits.tokens))
    limits = {}
    for end, sizes in sizes_by_turn.items():
        left = conversation.turn_tokens
        for number, size in enumerate(sorted(sizes)):
            even_share = left / (len(sizes) - number)
            if size > even_share:
                limits[end] = max(int(even_share), _NOTE_TOKENS)
                break
            left -= size
    return limits


def _results_for_model(conversation: Conversation) -> list[MessageResult]:
    return [result for result in conversation.history.results if not result.is_servers and not result.is_for_program]


def _droppable_results(conversation: Conversation) -> list[Droppable[MessageResult]]:
    """A result stays until the next turn of results has come."""
    results = _results_for_model(conversation)
    ends_of_turns = sorted({message_index(result.end) for result in results})
    next_end = dict(itertools.pairwise(ends_of_turns))
    droppable = []
    for result in results:
        tokens = sum(_tokens_of_block(conversation, block) for block in _replaceable(result))
        step = next_end.get(message_index(result.end), math.inf)
        droppable.append(Droppable(result, {_TOTAL_TOKENS: tokens - _NOTE_TOKENS}, step, step))
    return droppable


def _tokens_by_message(conversation: Conversation) -> list[int]:
    history = conversation.history
    blocks = [*history.own, *(block for result in history.results for block in result.blocks)]
    media = [block for block in blocks if isinstance(block.item, Media)]
    not_as_text = [block.path for block in media]
    not_as_text += [result.path for result in history.results if result.is_for_program]  # No model sees those.
    skipped = {id(node_at(conversation.messages, path)) for path in not_as_text}
    tokens = [_tokens_of_node(message, skipped) for message in conversation.messages]
    for block in media:
        tokens[message_index(block.path)] += _tokens_of_block(conversation, block)
    return tokens


def _tokens_of_node(node: Any, skipped: set[int]) -> int:
    if id(node) in skipped:
        return 0
    if isinstance(node, str):
        return _tokens_of_text(node)
    if isinstance(node, (int, float)):
        return _tokens_of_text(str(node))
    tokens = 0
    if isinstance(node, (list, tuple)):
        for item in node:
            tokens += _tokens_of_node(item, skipped)
    else:
        for key, value in fields(node).items():
            tokens += _tokens_of_text(str(key)) + 1 + _tokens_of_node(value, skipped)
    return tokens


def _tokens_of_text(text: str) -> int:
    if len(text) <= _SHORT_TEXT:
        return 1 + len(text) // 3
    return recall_tokens(text)


def _tokens_of_block(conversation: Conversation, block: MessageBlock) -> int:
    """Recordings, and files other than PDFs, are not counted."""
    item = block.item
    if not isinstance(item, Media):
        return _tokens_of_text(item.text) if block.data is None else _tokens_of_node(block.data, set())
    capabilities = conversation.api.capabilities
    if item.tag != IMAGE:
        return capabilities.prices.pdf_page * pages_of(item)
    picture = picture_of(item)
    most_patches = capabilities.resolution.patches if capabilities.resolution else math.inf
    if picture is None:
        return capabilities.prices.of_picture(None, min(most_patches, _PATCHES_OF_UNSEEN_PICTURE))
    return capabilities.prices.of_picture(picture.facts.size, most_patches)


def _replaceable(result: MessageResult) -> list[MessageBlock]:
    """What we cannot write, such as an uploaded file, stays."""
    return [block for block in result.blocks if not block.is_foreign]


def _note_for(conversation: Conversation, result: MessageResult) -> Note:
    """Spills the result's text. No store keeps media."""
    items = [block.item for block in _replaceable(result)]
    text = text_to_keep(items)
    place = Place()
    if text and not conversation.is_dry_run:
        place = where_kept(conversation.spill, text, result.id)
    if any(isinstance(item, Media) for item in items):
        return Note(f"{OLD_RESULT}, and its media was not kept{place.words}")
    return Note(OLD_RESULT + place.words, is_stored=place.is_stored)


def _replace_with_note(conversation: Conversation, result: MessageResult, note: Note, edits: Edits) -> list[str]:
    """A failure stays one."""
    blocks = _replaceable(result)
    if result.write_picture:
        for block in blocks:
            if isinstance(block.item, Media) and not is_blank_picture(block.item):
                edits.set(block.path, result.write_picture(blank_picture()))
        return []
    items: list[Item] = [Text(note.text)]
    if result.failed and not conversation.api.capabilities.has_error_flag:
        items = flagged(items)
    rewriter = Rewriter(conversation, result, edits)
    for block in blocks:
        rewriter.replace(block, items if block is blocks[0] else [])
    return []
