"""The limits on a whole request, and which media of a conversation is given up to meet them.

Each drop changes an old message, which spoils the API's prompt cache from there on. So the history is replayed from
its start, and a limit that is passed is cleared down to half. A longer history then makes the same drops, until its
next batch.
"""

import functools
import math
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._apis.events import MessageBlock, MessageResult, Path, message_index
from .._apis.labels import blank_picture, is_blank_picture
from .._apis.limits import Limits
from .._apis.reading import fields, node_at
from .._content.blocks import IMAGE
from .._content.cache import Cache, fingerprint
from .._content.decoding import picture_of
from .._content.items import Item, Media, Note, Text
from .._content.payload import BYTES
from .._fit.cutting import flagged, joined, length_of
from .._fit.media import SHARED_COUNT, are_many, caps_of, shares_of
from .._fit.store import where_kept
from .._fit.tokens import estimate_tokens, most_characters
from .block_problems import block_problem
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity
from .rewriting import Rewriter

REQUEST = "the size of a request"
_RESERVE = 0.03  # Of a request, for the system prompt, the tools and JSON's own marks.
_BLOCK_BYTES = 200

# Media that was dropped long ago is counted on every turn, and need not be fitted again for that.
_SHARES: Cache[Counter[str]] = Cache(20_000)

_NOTE_TOKENS = 100  # A result of no more stays, and so does the note that stands for one.
_SHORT_TEXT = 12
_PATCHES_OF_UNSEEN_PICTURE = 2500
_TOKENS: Cache[int] = Cache(100_000)


class _ToolMedia(NamedTuple):
    """It counts from the message `step` on, which is the last of its turn."""

    block: MessageBlock
    media: Media
    step: int
    is_inside: bool


class _Regime(NamedTuple):
    """The limits in force. Above `many_images`, either the pictures get smaller or their number is capped."""

    limits: Limits
    caps_count: bool = False


class Drop(NamedTuple):
    """The limit for which media was given up, once the message `step` had come."""

    limit: str
    step: int


class _Replay(NamedTuple):
    drops: dict[MessageBlock, Drop]
    still_over: list[str]


class Budget:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._capabilities = conversation.api.capabilities
        self._media = list(self._media_of_tools())
        self._replay = functools.cache(self._replayed)
        self._crowded_from = self._first_crowded_step()
        self._regime = self._regime_at(len(conversation.messages))
        self.limits = self._regime.limits
        self.drops = self._replay(self._regime).drops

    def problems(self) -> Iterator[Problem]:
        """Where a limit is passed, and what is given up. Each drop is cured with its result."""
        yield from self._passed_caps()
        yield from self._passed_size()
        if dropped := Counter(drop.limit for drop in self.drops.values()):
            words = f"the oldest {dropped.total():,} of the tools' media became notes, to fit {', '.join(dropped)}"
            yield Problem((0,), words, warning=words, severity=Severity.TOLERATED)
        if stale := [path for path in self._conversation.history.thinking if self._fits_differently_before(path)]:
            yield Problem(
                (0,), "older media is fitted in another way", severity=Severity.TOLERATED, stale_thinking=stale
            )
        for block in self._conversation.history.own:
            if reason := self._own_fault(block, self.limits):
                index = message_index(block.path)
                warning = f"message {index} has media that is not a tool's, so it stays as it is, but {reason}"
                yield Problem(block.path + block.key, reason, warning=warning)
        for name in self._replay(self._regime).still_over:
            words = f"the conversation is still over its limit on {name}, without any media of its tools"
            yield Problem((0,), words, warning=words, severity=Severity.TOLERATED)

    def _media_of_tools(self) -> Iterator[_ToolMedia]:
        for result in self._conversation.history.results:
            for block in result.blocks:
                if isinstance(block.item, Media) and not (result.write_picture and is_blank_picture(block.item)):
                    yield _ToolMedia(block, block.item, message_index(result.end), block.label is None)

    def _own_fault(self, block: MessageBlock, limits: Limits) -> str | None:
        problem = block_problem(self._capabilities, block, limits, is_inside=False)
        return None if problem is None else problem.reason

    def _shares(self, each: _ToolMedia, limits: Limits) -> Counter[str]:
        """What it takes of each limit once it is fitted."""

        def count() -> Counter[str]:
            problem = block_problem(self._capabilities, each.block, limits, is_inside=each.is_inside)
            shares = shares_of(problem.fix() if problem else [media])
            shares[REQUEST] = shares["total_bytes"] * 4 // 3
            return shares

        media, block = each.media, each.block
        facts = (media.tag, media.mime, media.url, block.fault, block.is_foreign, each.is_inside)
        return _SHARES.recall((fingerprint(media.raw), facts, self._capabilities, limits), count)

    def _first_crowded_step(self) -> float:
        """Tiling can push the count past many_images. It is taken before any drop, so that a longer history agrees."""
        limits = self._conversation.limits
        own = deque(self._conversation.history.own)
        of_tools = deque(self._media)
        given: Counter[str] = Counter()
        fitted: Counter[str] = Counter()
        for step in range(len(self._conversation.messages) if own or of_tools else 0):
            while own and message_index(own[0].path) <= step:
                shares = shares_of([own.popleft().item])
                given.update(shares)
                fitted.update(shares)
            while of_tools and of_tools[0].step <= step:
                each = of_tools.popleft()
                given.update(shares_of([each.media]))
                fitted.update(self._shares(each, limits))
            if are_many(given, limits) or are_many(fitted, limits):
                return step
        return math.inf

    def _regime_at(self, length: int) -> _Regime:
        """The one in force for the first `length` messages."""
        limits = self._conversation.limits
        if length <= self._crowded_from:
            return _Regime(limits)
        # We may not shrink the user's own picture, so then there must be no crowd.
        if length > self._first_large_own_step:
            return _Regime(limits, caps_count=True)
        return _Regime(limits.among_many())

    @functools.cached_property
    def _first_large_own_step(self) -> float:
        limits = self._conversation.limits
        for block in self._conversation.history.own:
            if self._own_fault(block, limits.among_many()) and not self._own_fault(block, limits):
                return message_index(block.path)
        return math.inf

    def _caps(self, regime: _Regime) -> dict[str, float]:
        limits = regime.limits
        caps = caps_of(self._capabilities, limits)
        if regime.caps_count:
            caps[SHARED_COUNT] = min(limits.many_images, caps.get(SHARED_COUNT, limits.many_images))
        return caps

    def _request_cap(self) -> float:
        """The bytes of a request, in which media is base64. A caller who lowers `total_bytes` means media alone."""
        return max(self._capabilities.limits.total_bytes, self._conversation.limits.total_bytes) * 4 / 3

    def _replayed(self, regime: _Regime) -> _Replay:
        caps = self._caps(regime) | {REQUEST: self._request_cap() * (1 - _RESERVE)}
        used: Counter[str] = Counter()
        drops: dict[MessageBlock, Drop] = {}
        waiting = deque(self._media)
        kept: list[tuple[_ToolMedia, Counter[str]]] = []
        for step, fixed in enumerate(self._fixed_shares):
            used.update(fixed)
            while waiting and waiting[0].step <= step:
                each = waiting.popleft()
                kept.append((each, self._shares(each, regime.limits)))
                used.update(kept[-1][1])
            for name, cap in caps.items():
                if used[name] <= cap:
                    continue
                for each, shares in kept:
                    # The newest turn has not been seen yet, so it gives way only to the limit itself.
                    goal = cap if each.step == step else cap / 2
                    if shares[name] and used[name] > goal:
                        drops[each.block] = Drop(name, step)
                        used.subtract(shares)
                kept = [pair for pair in kept if pair[0].block not in drops]
        return _Replay(drops, [name for name, cap in caps.items() if used[name] > cap])

    @functools.cached_property
    def _weights(self) -> list[int]:
        return [_weight(message) for message in self._conversation.messages]

    @functools.cached_property
    def _fixed_shares(self) -> list[Counter[str]]:
        """For each message, what it takes of the limits apart from the media of tools."""
        conversation = self._conversation
        shares = [Counter({REQUEST: weight}) for weight in self._weights]
        for block in conversation.history.own:
            shares[message_index(block.path)].update(shares_of([block.item]))
        for each in self._media:
            path = each.block.path
            shares[message_index(path)][REQUEST] += _BLOCK_BYTES - _weight(node_at(conversation.messages, path))
        longest = min(conversation.limits.text_characters, most_characters(conversation.limits.tokens))
        for result in conversation.history.results:
            excess = length_of([block.item for block in result.blocks]) - longest
            shares[message_index(result.path)][REQUEST] -= int(max(excess, 0))
        return shares

    def _fits_differently_before(self, thinking: Path) -> bool:
        """Whether media before a thinking block was sent in another way in the request that the block answered."""
        length = message_index(thinking)
        then = self._regime_at(length)
        drops_then = self._replay(then).drops
        if then == self._regime and not self.drops:
            return False
        for each in self._media:
            if each.step >= length:
                break
            drop = drops_then.get(each.block)
            limit_then = drop.limit if drop and drop.step < length else None
            limit_now = self.drops[each.block].limit if each.block in self.drops else None
            if limit_then != limit_now:
                return True
            if limit_now is None and self._shares(each, then.limits) != self._shares(each, self.limits):
                return True
        return False

    def _passed_caps(self) -> Iterator[Problem]:
        """Once for each limit, at the place where it is passed."""
        caps = self._caps(self._regime)
        del caps["total_bytes"]  # The size of the request says the same.
        blocks = [*self._conversation.history.own, *(each.block for each in self._media)]
        used: Counter[str] = Counter()
        for block in sorted(blocks, key=lambda block: message_index(block.path)):
            shares = shares_of([block.item])
            for name, cap in caps.items():
                # Media that is over a limit by itself has a problem of its own.
                if used[name] <= cap < used[name] + shares[name] and shares[name] <= cap:
                    yield Problem(block.path, f"from here on the conversation is over the limit {name}={cap:,.0f}")
                    break
            used.update(shares)

    def _passed_size(self) -> Iterator[Problem]:
        size, cap = 0, self._request_cap()
        for index, weight in enumerate(self._weights):
            size += weight
            if size > cap:
                yield Problem(
                    (index,), f"from here on the conversation is over {cap:,.0f} bytes, the limit on {REQUEST}"
                )
                return


def _weight(node: Any) -> int:
    """About the bytes that a part of a conversation takes as JSON."""
    if isinstance(node, str):
        return len(node) if node.isascii() else len(node.encode(errors="replace"))
    if isinstance(node, BYTES):
        return len(node) * 4 // 3
    if isinstance(node, (list, tuple)):
        return sum(map(_weight, node))
    weight = 8
    for key, value in fields(node).items():
        weight += len(str(key)) + _weight(value)
    return weight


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
        fix = functools.partial(_make_a_note, conversation, result)
        yield Problem(result.path, "there is no room for it", fix, severity=Severity.TOLERATED, stale_thinking=stale)
    if drops:
        words = f"the oldest {len(drops):,} of the tools' results became notes, to fit total_tokens"
        yield Problem((0,), words, warning=words, severity=Severity.TOLERATED)
    left -= sum(_tokens_of_node(node_at(conversation.messages, path), set()) for path in all_stale)
    if left > cap:
        words = f"the conversation still has about {left:,} tokens, which is over its limit on total_tokens"
        yield Problem((0,), words, warning=words, severity=Severity.TOLERATED)


def _replayed(conversation: Conversation, cap: float) -> tuple[dict[MessageResult, int], int]:
    """Each result that is given up, with the message that made it so, and the tokens that are left."""
    drops: dict[MessageResult, int] = {}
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


def _tokens_of_block(conversation: Conversation, block: MessageBlock) -> int:
    """Recordings, and files other than PDFs, are not counted."""
    item = block.item
    if not isinstance(item, Media):
        return _tokens_of_text(item.text) if block.data is None else _tokens_of_node(block.data, set())
    capabilities = conversation.api.capabilities
    if item.tag != IMAGE:
        return capabilities.prices.pdf_page * shares_of([item])["pdf_pages"]
    picture = picture_of(item)
    most_patches = capabilities.resolution.patches if capabilities.resolution else math.inf
    if picture is None:
        return capabilities.prices.of_picture(None, min(most_patches, _PATCHES_OF_UNSEEN_PICTURE))
    return capabilities.prices.of_picture(picture.facts.size, most_patches)


def _make_a_note(conversation: Conversation, result: MessageResult, edits: Edits) -> list[str]:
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
    if result.failed and not conversation.api.capabilities.has_error_flag:
        note = flagged(note)
    rewriter = Rewriter(conversation, result, edits)
    for block in blocks:
        rewriter.replace(block, note if block is blocks[0] else [])
    return []
