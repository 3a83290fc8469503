"""The limit on a conversation's tokens, and which old results become notes to meet it.

As for media, the history is replayed from its start, and a limit that is passed is cleared down to half.
"""

import functools
import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from .._apis.blank import blank_picture, is_blank_picture
from .._apis.edits import Edits
from .._apis.history import Block, Path, Result, message_index
from .._apis.reading import fields, node_at
from .._content.blocks import IMAGE
from .._content.cache import Memory
from .._content.items import Item, Media, Note, Text
from .media import picture_of, shares_of
from .problem import Conversation, Gravity, Problem
from .rewriting import Rewriter
from .store import where_kept
from .text import flagged, joined
from .tokens import estimate_tokens

_NOTE_TOKENS = 100  # A result of no more stays, and so does the note that stands for one.
_SHORT_TEXT = 12
_PATCHES_OF_UNSEEN_PICTURE = 2500
_TOKENS: Memory[int] = Memory(100_000)


def token_problems(conversation: Conversation) -> Iterator[Problem]:
    cap = conversation.limits.total_tokens
    if cap == math.inf:
        return
    drops, left = _replayed(conversation, cap)
    all_stale: set[Path] = set()
    for result, step in drops.items():
        # The thinking up to that step was written while the result was still there.
        stale = [path for path in conversation.history.thinking if result.path < path and message_index(path) <= step]
        all_stale.update(stale)
        cure = functools.partial(_make_a_note, conversation, result)
        yield Problem(result.path, "there is no room for it", cure, gravity=Gravity.TOLERATED, stale_thinking=stale)
    if drops:
        words = f"the oldest {len(drops):,} of the tools' results became notes, to fit total_tokens"
        yield Problem((0,), words, warning=words, gravity=Gravity.TOLERATED)
    left -= sum(_tokens_of_node(node_at(conversation.messages, path), set()) for path in all_stale)
    if left > cap:
        words = f"the conversation still has about {left:,} tokens, which is over its limit on total_tokens"
        yield Problem((0,), words, warning=words, gravity=Gravity.TOLERATED)


def _replayed(conversation: Conversation, cap: float) -> tuple[dict[Result, int], int]:
    """Each result that is given up, with the message that made it so, and the tokens that are left."""
    drops: dict[Result, int] = {}
    old = deque(result for result in conversation.history.results if not result.is_servers)
    used = 0
    newest_turn = 0
    ends_of_turns = {message_index(result.end): message_index(result.path) for result in reversed(old)}
    for step, tokens in enumerate(_tokens_by_message(conversation)):
        used += tokens
        newest_turn = ends_of_turns.get(step, newest_turn)
        if used <= cap:
            continue
        while old and used > cap / 2 and message_index(old[0].path) < newest_turn:
            result = old.popleft()
            saved = sum(_tokens_of_block(conversation, block) for block in result.blocks) - _NOTE_TOKENS
            if saved > 0:
                drops[result] = step
                used -= saved
    return drops, used


def _tokens_by_message(conversation: Conversation) -> list[int]:
    history = conversation.history
    blocks = [*history.own, *(block for result in history.results for block in result.blocks)]
    media = [block for block in blocks if isinstance(block.item, Media)]
    of_media = {id(node_at(conversation.messages, block.path)) for block in media}
    tokens = [_tokens_of_node(message, of_media) for message in conversation.messages]
    for block in media:
        tokens[message_index(block.path)] += _tokens_of_block(conversation, block)
    return tokens


def _tokens_of_node(node: Any, skipped: set[int]) -> int:
    if id(node) in skipped:
        return 0
    if isinstance(node, (str, int, float)):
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
    return _TOKENS.recall((len(text), hash(text)), lambda: estimate_tokens(text))


def _tokens_of_block(conversation: Conversation, block: Block) -> int:
    """Recordings, and files other than PDFs, are not counted."""
    item = block.item
    if not isinstance(item, Media):
        return _tokens_of_text(item.text) if block.data is None else _tokens_of_node(block.data, set())
    terms = conversation.api.terms
    if item.tag != IMAGE:
        return terms.prices.pdf_page * shares_of([item])["pdf_pages"]
    picture = picture_of(item)
    most_patches = terms.sight.patches if terms.sight else math.inf
    if picture is None:
        return terms.prices.of_picture(None, min(most_patches, _PATCHES_OF_UNSEEN_PICTURE))
    return terms.prices.of_picture(picture.facts.size, most_patches)


def _make_a_note(conversation: Conversation, result: Result, edits: Edits) -> list[str]:
    """A failure stays one. What we cannot write, such as an uploaded file, stays too."""
    blocks = [block for block in result.blocks if not block.is_foreign]
    if result.write_picture:
        for block in blocks:
            if isinstance(block.item, Media) and not is_blank_picture(block.item):
                edits.set(block.path, result.write_picture(blank_picture()))
        return []
    text = joined(block.item for block in blocks)
    place = where_kept(conversation.spill, text, result.id) if text else ""
    note: list[Item] = [Text(Note(f"this result was left out, to keep the conversation short{place}").text)]
    if result.failed and not conversation.api.terms.has_error_flag:
        note = flagged(note)
    rewriter = Rewriter(conversation, result, edits)
    for block in blocks:
        rewriter.replace(block, note if block is blocks[0] else [])
    return []
