"""The limits on a whole request, and which old media and old results are given up to meet them.

Each drop changes an old message, which spoils the API's prompt cache from there on. So the history is replayed from
its start, and a limit that is passed is cleared down to half. A longer history then makes the same drops, until its
next batch.
"""

import functools
import itertools
import math
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from .._apis.labels import blank_picture, is_blank_picture
from .._apis.limits import Limits
from .._apis.reading import MessageBlock, MessageResult, Path, fields, message_index, node_at
from .._content.blocks import IMAGE
from .._content.cache import Cache
from .._content.decoding import pages_of, picture_of
from .._content.items import Item, Media, Note, Text
from .._content.payload import BYTES
from .._fit.cutting import OLD_RESULT, flagged, length_of, text_to_keep
from .._fit.media import SHARED_COUNT, are_many, caps_of, remedy_for, share_limits, usage_of
from .._fit.store import Place, where_kept
from .._fit.tokens import estimate_tokens, most_characters
from .._fit.types import Block, Result, Shares, Target, Usage
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity
from .rewriting import Rewriter

_Key = TypeVar("_Key", bound=Hashable)

_REQUEST = "the size of a request"
_TOTAL_TOKENS = "total_tokens"
_RESERVE = 0.03  # Of a request, for the system prompt, the tools and JSON's own marks.
_BLOCK_BYTES = 200
_NOTE_TOKENS = 100  # A result of no more stays, and so does the note that stands for one.
_SHORT_TEXT = 12
_PATCHES_OF_UNSEEN_PICTURE = 2500
_TOKENS: Cache[int] = Cache(100_000)


class _Droppable(NamedTuple, Generic[_Key]):
    """What dropping it frees, and the first steps at which it may go and at which the model has seen it.

    A step is the index of a message. Until the model has seen it, it gives way only to the limit itself.
    """

    key: _Key
    frees: Mapping[str, int]
    may_go_from: float
    is_seen_from: float


class Drop(NamedTuple):
    """The limit for which something was given up, once the message `step` had come."""

    limit: str
    step: int


class _Replay(NamedTuple, Generic[_Key]):
    drops: dict[_Key, Drop]
    used: Usage


def _replay(
    added: Iterable[Mapping[str, int]], oldest_first: list[_Droppable[_Key]], caps: dict[str, float]
) -> _Replay[_Key]:
    """`added` is what each message takes of the limits."""
    used = Usage(dict.fromkeys(caps, 0))  # A Counter is slow to find that it lacks a key.
    drops: dict[_Key, Drop] = {}
    queues = {name: deque(each for each in oldest_first if each.frees.get(name, 0) > 0) for name in caps}
    for step, usage in enumerate(added):
        for name, amount in usage.items():
            used[name] += amount
        for name, cap in caps.items():
            if used[name] <= cap:
                continue
            queue = queues[name]
            while queue and _must_go(queue[0], step, used[name], cap):
                each = queue.popleft()
                if each.key not in drops:
                    drops[each.key] = Drop(name, step)
                    used.subtract(each.frees)
    return _Replay(drops, used)


def _must_go(oldest: _Droppable[Any], step: int, used: int, cap: float) -> bool:
    goal = cap / 2 if step >= oldest.is_seen_from else cap
    return step >= oldest.may_go_from and used > goal


class _ToolMedia(NamedTuple):
    """It counts from the message `step` on, which is the last of its turn."""

    block: Block[MessageBlock]
    step: int


class _InForce(NamedTuple):
    """Above `many_images`, either the pictures get smaller or their number is capped."""

    limits: Limits
    caps_count: bool = False


class MediaBudget:
    """`target` has the limits in force, `shares` what each block of media gets of them, and `drops` those that go."""

    def __init__(
        self, conversation: Conversation, results: dict[MessageResult, Result[MessageBlock]], target: Target
    ) -> None:
        self._conversation = conversation
        self._target = target
        self._turns: dict[Path, list[Result[MessageBlock]]] = {}
        self._media: list[_ToolMedia] = []
        for found, result in results.items():
            step = message_index(found.end)
            media = [_ToolMedia(block, step) for block in result.blocks if isinstance(block.item, Media)]
            if media:
                self._turns.setdefault(found.end, []).append(result)
                self._media += media
        self._shares_under = functools.cache(self._share_each_turn)
        self._replay_under = functools.cache(self._replay_media)
        self._first_step_with_many = self._find_first_step_with_many()
        self._in_force = self._in_force_at(len(conversation.messages))
        self.target = target._replace(limits=self._in_force.limits)
        self.shares = self._shares_under(self._in_force.limits)
        self.drops = {} if target.is_dry_run else self._replay_under(self._in_force).drops

    def problems(self) -> Iterator[Problem]:
        """Where a limit is passed, and what is given up. Each drop is fixed with its result."""
        yield from self._passed_caps()
        yield from self._passed_size()
        if dropped := Counter(drop.limit for drop in self.drops.values()):
            yield _notice(
                f"the oldest {dropped.total():,} of the tools' media became notes, to fit {', '.join(dropped)}"
            )
        if stale := [path for path in self._conversation.history.thinking if self._fits_differently_before(path)]:
            yield Problem(
                (0,), "older media is fitted in another way", severity=Severity.TOLERATED, stale_thinking=stale
            )
        for block in self._conversation.history.own:
            if reason := self._own_fault(block, self.target.limits):
                index = message_index(block.path)
                warning = f"message {index} has media that is not a tool's, so it stays as it is, but {reason}"
                yield Problem(block.path + block.key, reason, warning=warning)
        used = self._replay_under(self._in_force).used
        for name, cap in self._caps_with_request(self._in_force).items():
            if used[name] > cap:
                yield _notice(f"the conversation is still over its limit on {name}, without any media of its tools")

    def _own_fault(self, block: MessageBlock, limits: Limits) -> str | None:
        if block.is_foreign:
            return None
        if block.fault or not isinstance(block.item, Media):
            return block.fault
        remedy = remedy_for(block.item, self._target._replace(limits=limits, media_follows=True))
        return None if remedy is None else remedy.reason

    def _share_each_turn(self, limits: Limits) -> Shares:
        target = self._target._replace(limits=limits)
        shares: Shares = {}
        for turn in self._turns.values():
            shares |= share_limits(turn, target)
        return shares

    def _find_first_step_with_many(self) -> float:
        """Tiling can push the count past many_images. It is taken before any drop, so that a longer history agrees."""
        limits = self._conversation.limits
        shares = self._shares_under(limits)
        arrivals = [(each.step, each.block.item, shares[each.block].usage) for each in self._media]
        for block in self._conversation.history.own:
            arrivals.append((message_index(block.path), block.item, usage_of([block.item])))
        given = Usage()
        fitted = Usage()
        for step, item, usage in sorted(arrivals, key=lambda arrival: arrival[0]):
            given.update(usage_of([item]))
            fitted.update(usage)
            if are_many(given, limits) or are_many(fitted, limits):
                return step
        return math.inf

    def _in_force_at(self, length: int) -> _InForce:
        """For the first `length` messages."""
        limits = self._conversation.limits
        if length <= self._first_step_with_many:
            return _InForce(limits)
        # We may not shrink the user's own picture, so then there must not be many.
        if length > self._first_large_own_step:
            return _InForce(limits, caps_count=True)
        return _InForce(limits.among_many())

    @functools.cached_property
    def _first_large_own_step(self) -> float:
        limits = self._conversation.limits
        for block in self._conversation.history.own:
            if self._own_fault(block, limits.among_many()) and not self._own_fault(block, limits):
                return message_index(block.path)
        return math.inf

    def _caps(self, in_force: _InForce) -> dict[str, float]:
        limits = in_force.limits
        caps = caps_of(self._target.capabilities, limits)
        if in_force.caps_count:
            caps[SHARED_COUNT] = min(limits.many_images, caps.get(SHARED_COUNT, limits.many_images))
        return caps

    def _caps_with_request(self, in_force: _InForce) -> dict[str, float]:
        return self._caps(in_force) | {_REQUEST: self._request_cap() * (1 - _RESERVE)}

    def _request_cap(self) -> float:
        """The bytes of a request, in which media is base64. A caller who lowers `total_bytes` means media alone."""
        return max(self._target.capabilities.limits.total_bytes, self._conversation.limits.total_bytes) * 4 / 3

    def _replay_media(self, in_force: _InForce) -> _Replay[Block[MessageBlock]]:
        shares = self._shares_under(in_force.limits)
        added = self._usage_without_media_of_tools()
        droppable = []
        for block, step in self._media:
            usage = shares[block].usage
            frees = {**usage, _REQUEST: usage["total_bytes"] * 4 // 3}
            for name, amount in frees.items():
                added[step][name] = added[step].get(name, 0) + amount
            droppable.append(_Droppable(block, frees, may_go_from=step, is_seen_from=step + 1))
        return _replay(added, droppable, self._caps_with_request(in_force))

    @functools.cached_property
    def _message_sizes(self) -> list[int]:
        return [_json_size(message) for message in self._conversation.messages]

    def _usage_without_media_of_tools(self) -> list[dict[str, int]]:
        """For each message."""
        conversation = self._conversation
        usages = [{_REQUEST: size} for size in self._message_sizes]
        for block in conversation.history.own:
            usage = usages[message_index(block.path)]
            for name, amount in usage_of([block.item]).items():
                usage[name] = usage.get(name, 0) + amount
        for each in self._media:
            path = each.block.source.path
            usages[message_index(path)][_REQUEST] += _BLOCK_BYTES - _json_size(node_at(conversation.messages, path))
        longest = min(conversation.limits.text_characters, most_characters(conversation.limits.tokens))
        for result in conversation.history.results:
            excess = length_of([block.item for block in result.blocks]) - longest
            usages[message_index(result.path)][_REQUEST] -= int(max(excess, 0))
        return usages

    def _fits_differently_before(self, thinking: Path) -> bool:
        """Whether media before a thinking block was sent in another way in the request that the block answered."""
        length = message_index(thinking)
        then = self._in_force_at(length)
        if then == self._in_force and not self.drops:
            return False
        drops_then = self._replay_under(then).drops
        shares_then = self._shares_under(then.limits)
        for block, step in self._media:
            if step >= length:
                break
            drop = drops_then.get(block)
            limit_then = drop.limit if drop and drop.step < length else None
            limit_now = self.drops[block].limit if block in self.drops else None
            if limit_then != limit_now:
                return True
            if limit_now is None and shares_then[block].usage != self.shares[block].usage:
                return True
        return False

    def _passed_caps(self) -> Iterator[Problem]:
        """Once for each limit, at the place where it is passed."""
        caps = self._caps(self._in_force)
        del caps["total_bytes"]  # The size of the request says the same.
        blocks = [*self._conversation.history.own, *(each.block.source for each in self._media)]
        used = Usage()
        for block in sorted(blocks, key=lambda block: message_index(block.path)):
            usage = usage_of([block.item])
            for name, cap in caps.items():
                # Media that is over a limit by itself has a problem of its own.
                if used[name] <= cap < used[name] + usage[name] and usage[name] <= cap:
                    yield Problem(block.path, f"from here on the conversation is over the limit {name}={cap:,.0f}")
                    break
            used.update(usage)

    def _passed_size(self) -> Iterator[Problem]:
        cap = self._request_cap()
        for index, size in enumerate(itertools.accumulate(self._message_sizes)):
            if size > cap:
                yield Problem(
                    (index,), f"from here on the conversation is over {cap:,.0f} bytes, the limit on {_REQUEST}"
                )
                return


def _notice(words: str) -> Problem:
    return Problem((0,), words, warning=words, severity=Severity.TOLERATED)


def _json_size(node: Any) -> int:
    """About the bytes that a part of a conversation takes as JSON."""
    if isinstance(node, str):
        return len(node) if node.isascii() else len(node.encode(errors="replace"))
    if type(node) is not dict:  # Most are, and this test is by far the quickest.
        if isinstance(node, BYTES):
            return len(node) * 4 // 3
        if isinstance(node, (list, tuple)):
            return sum(map(_json_size, node))
        node = fields(node)
    size = 8
    for key, value in node.items():
        size += len(str(key)) + _json_size(value)
    return size


def token_problems(conversation: Conversation) -> Iterator[Problem]:
    cap = conversation.limits.total_tokens
    if cap == math.inf:
        return
    added = [{_TOTAL_TOKENS: tokens} for tokens in _tokens_by_message(conversation)]
    drops, used = _replay(added, _droppable_results(conversation), {_TOTAL_TOKENS: cap})
    all_stale: set[Path] = set()
    lost = 0
    for result, drop in drops.items():
        # The thinking up to that step was written while the result was still there.
        thinking = conversation.history.thinking
        stale = [path for path in thinking if result.path < path and message_index(path) <= drop.step]
        all_stale.update(stale)
        note = _note_for(conversation, result)
        if not note.is_stored:
            lost += 1
        fix = functools.partial(_replace_with_note, conversation, result, note)
        yield Problem(result.path, "there is no room for it", fix, severity=Severity.TOLERATED, stale_thinking=stale)
    if drops:
        words = f"the oldest {len(drops):,} of the tools' results became notes, to fit total_tokens"
        warning = f"{words}, and {lost:,} of them had text or media that no Store kept" if lost else None
        yield Problem((0,), words, warning=warning, severity=Severity.TOLERATED)
    left = used[_TOTAL_TOKENS] - sum(_tokens_of_node(node_at(conversation.messages, path), set()) for path in all_stale)
    if left > cap:
        yield _notice(f"the conversation still has about {left:,} tokens, which is over its limit on total_tokens")


def _droppable_results(conversation: Conversation) -> list[_Droppable[MessageResult]]:
    """A result stays until the next turn of results has come."""
    results = [result for result in conversation.history.results if not result.is_servers]
    ends_of_turns = sorted({message_index(result.end) for result in results})
    next_end = dict(itertools.pairwise(ends_of_turns))
    droppable = []
    for result in results:
        tokens = sum(_tokens_of_block(conversation, block) for block in _replaceable(result))
        step = next_end.get(message_index(result.end), math.inf)
        droppable.append(_Droppable(result, {_TOTAL_TOKENS: tokens - _NOTE_TOKENS}, step, step))
    return droppable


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
    return _TOKENS.recall((len(text), hash(text)), lambda: estimate_tokens(text))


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
