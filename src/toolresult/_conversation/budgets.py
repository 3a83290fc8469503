"""The limits on the media and the bytes of a whole request, and which old media is given up to meet them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._apis.limits import Limits
from .._apis.reading import MessageBlock, MessageResult, Path, fields, message_index, node_at
from .._content.items import Media
from .._content.payload import BYTES
from .._fit.cutting import length_of
from .._fit.media import SHARED_COUNT, are_many, caps_of, remedy_for, share_limits, usage_of
from .._fit.tokens import most_characters
from .._fit.types import Block, Result, Shares, Target, Usage
from .history import Conversation
from .problems import Problem, Severity, notice
from .replay import Droppable, Replay, replay

_REQUEST = "the size of a request"
_RESERVE = 0.03  # Of a request, for the system prompt, the tools and JSON's own marks.
_BLOCK_BYTES = 200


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
            yield notice(
                f"the oldest {dropped.total():,} of the tools' media became notes, to fit {', '.join(dropped)}"
            )
        for stale in self._stale_thinking():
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
                yield notice(f"the conversation is still over its limit on {name}, without any media of its tools")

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

    def _replay_media(self, in_force: _InForce) -> Replay[Block[MessageBlock]]:
        shares = self._shares_under(in_force.limits)
        added = self._usage_without_media_of_tools()
        droppable = []
        for block, step in self._media:
            usage = shares[block].usage
            frees = {**usage, _REQUEST: usage["total_bytes"] * 4 // 3}
            for name, amount in frees.items():
                added[step][name] = added[step].get(name, 0) + amount
            droppable.append(Droppable(block, frees, may_go_from=step, is_seen_from=step + 1))
        return replay(added, droppable, self._caps_with_request(in_force))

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
            if result.is_for_program:
                continue
            excess = length_of([block.item for block in result.blocks]) - longest
            usages[message_index(result.path)][_REQUEST] -= int(max(excess, 0))
        return usages

    def _stale_thinking(self) -> Iterator[range]:
        """The thinking that answered a request in which earlier media was sent in another way.

        A request is named by its length, which is the index of the message that answered it.
        """
        history = self._conversation.history
        lengths = [message_index(path) for path in history.thinking]
        for then, group in itertools.groupby(lengths, self._in_force_at):
            if then == self._in_force and not self.drops:
                continue
            under_these_limits = list(group)
            for differing in self._lengths_that_differ(then):
                first = max(differing.start, under_these_limits[0])
                end = min(differing.stop, under_these_limits[-1] + 1)
                yield history.thinking_between((first,), (end,))

    def _lengths_that_differ(self, then: _InForce) -> Iterator[range]:
        """Of the requests in which, under those limits, a piece of media was not what it is now."""
        end = len(self._conversation.messages)
        drops_then = self._replay_under(then).drops
        shares_then = self._shares_under(then.limits)
        for block, step in self._media:
            drop_then, drop_now = drops_then.get(block), self.drops.get(block)
            dropped_from = drop_then.step + 1 if drop_then else end
            if drop_now or shares_then[block].usage != self.shares[block].usage:
                yield range(step + 1, dropped_from)
            if drop_then and (drop_now is None or drop_now.limit != drop_then.limit):
                yield range(dropped_from, end)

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
