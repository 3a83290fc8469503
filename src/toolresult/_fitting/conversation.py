"""Fit every tool result of a conversation to an API, and then the conversation as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._apis.api import Api, Call, Terms
from .._apis.history import Edits, Found, History, Path, Spot, fields, history_of, node_at
from .._apis.labels import from_call, text_for
from .._apis.limits import Limits
from .._content.centre import Content, Item, Media, Note, Text, left_out
from .._content.seen import FAILED
from .budget import REQUEST, Load, drop_oldest, request_cap, weight
from .faults import spot_fault
from .media import SHARED_COUNT, are_many, caps_of, fit_media, shares_of
from .memory import Memory, fingerprint
from .placing import place
from .spots import as_sent, is_checked, is_left_alone
from .text import cut, length_of
from .turn import id_faults

_RESERVE = 0.03  # Of a request, for the system prompt, the tools and JSON's own marks.
_BLOCK_BYTES = 200
_CACHE_MARK = "cache_control"

# Media that was dropped long ago is counted on every turn, and need not be fitted again for that.
_SHARES: Memory[Counter[str]] = Memory(20_000)


@dataclass(slots=True)
class _Sent:
    """A spot of a tool result, and its item as a model reads it. `why_dropped` is set if there is no room for it."""

    spot: Spot
    items: list[Item]
    why_dropped: str | None = None

    @property
    def media(self) -> Media | None:
        return first if self.items and isinstance(first := self.items[0], Media) else None


def fit_conversation(api: Api, messages: Sequence[Any], limits: Limits) -> tuple[list[Any], list[str]]:
    """A copy that the API takes, and a warning for each loss."""
    terms, history = api.terms, history_of(api.read(messages))
    results = [(found, [_Sent(s, as_sent(terms, s)) for s in found.inside + found.after]) for found in history.results]
    media = [(found.end[0], sent) for found, spots in results for sent in spots if sent.media]
    own = shares_of([spot.item for spot in history.own])
    caps = caps_of(terms, limits) | {REQUEST: request_cap(terms, limits) * (1 - _RESERVE)}

    # Tiles can make a crowd of a few. The crowd is counted before any drop, so that a longer history agrees.
    if are_many(own + shares_of([sent.items[0] for _, sent in media]), limits) or are_many(
        sum((_shares(terms, sent, limits) for _, sent in media), own), limits
    ):
        if _own_faults(terms, history, limits.among_many()) == _own_faults(terms, history, limits):
            limits = limits.among_many()
        else:  # We may not shrink the user's own picture, so there must be no crowd.
            caps[SHARED_COUNT] = min(limits.many_images, caps.get(SHARED_COUNT, limits.many_images))

    loads = [Load(int(step), _shares(terms, sent, limits)) for step, sent in media]
    still_over = drop_oldest(_fixed_loads(messages, history, results, limits), loads, caps)
    for (_, sent), load in zip(media, loads, strict=True):
        sent.why_dropped = load.dropped_for and f"the conversation was over its limit on {load.dropped_for}"

    edits, ids = Edits(), set[str]()
    warnings = []
    for found, spots in results:
        call = Call(found.id, found.name, Content([], found.failed))
        losses = [*id_faults(terms, found.id, ids), *_rewrite(api, messages, found, call, spots, limits, edits)]
        warnings += [f"{call.title}: {loss}" for loss in losses]
    if dropped := Counter(load.dropped_for for load in loads if load.dropped_for):
        warnings.append(f"the oldest {dropped.total():,} of the tools' media became notes, to fit {', '.join(dropped)}")
    warnings += _own_faults(terms, history, limits)
    warnings += [
        f"the conversation is still over its limit on {name}, without any media of its tools" for name in still_over
    ]
    return list(edits.applied(messages)), warnings


def _own_faults(terms: Terms, history: History, limits: Limits) -> list[str]:
    faults = ((spot.path[0], spot_fault(terms, spot, limits)) for spot in history.own)
    return [f"message {n} has media that is not a tool's, so it stays as it is, but {why}" for n, why in faults if why]


def _fitted(terms: Terms, sent: _Sent, limits: Limits) -> list[Item]:
    if sent.media and sent.why_dropped:
        return [left_out(sent.media.label, sent.why_dropped)]
    return fit_media(terms, sent.media, limits) if sent.media and not is_left_alone(terms, sent.spot) else sent.items


def _shares(terms: Terms, sent: _Sent, limits: Limits) -> Counter[str]:
    def count() -> Counter[str]:
        shares = shares_of(_fitted(terms, sent, limits))
        return shares + Counter({REQUEST: shares["total_bytes"] * 4 // 3})

    media = sent.media
    assert media
    return _SHARES.recall((fingerprint(media.raw), media.tag, media.mime, media.url, terms, limits), count)


def _fixed_loads(
    messages: Sequence[Any], history: History, results: list[tuple[Found, list[_Sent]]], limits: Limits
) -> list[Counter[str]]:
    """For each message, what it takes of the limits apart from the media of tools."""
    loads = [Counter({REQUEST: weight(message)}) for message in messages]
    for spot in history.own:
        loads[int(spot.path[0])].update(shares_of([spot.item]))
    for found, spots in results:
        for spot in (sent.spot for sent in spots if sent.media):
            loads[int(spot.path[0])][REQUEST] += _BLOCK_BYTES - weight(node_at(messages, spot.path))
        excess = length_of([item for sent in spots for item in sent.items]) - limits.text_characters
        loads[int(found.path[0])][REQUEST] -= int(max(excess, 0))
    return loads


def _rewrite(
    api: Api, messages: Sequence[Any], found: Found, call: Call, spots: list[_Sent], limits: Limits, edits: Edits
) -> list[str]:
    """Record the edits that one result needs, and give its losses."""
    groups = [list(_fitted(api.terms, sent, limits)) for sent in spots]
    losses = [
        item.words
        for sent, group in zip(spots, groups, strict=True)
        for item in group
        if isinstance(item, Note) and not (sent.why_dropped or (item is sent.spot.item and sent.spot.is_foreign))
    ]
    if found.is_mute_failure:
        groups[0][:] = [Text(FAILED)]
    inside, moved = groups[: len(found.inside)], list[Item]()
    for spot, group in zip(found.inside, inside, strict=True):
        if is_checked(api.terms, spot):
            group[:], after = place(api.terms, call, group)
            moved += after
    if not api.has_text_blocks and inside:
        texts = [item for group in inside for item in group if not isinstance(item, Media)]
        for group in inside:
            group[:] = [item for item in group if isinstance(item, Media)]
        inside[0][:] = texts
    own_texts = [group for spot, group in zip(found.inside, inside, strict=True) if not spot.is_foreign]
    if note := cut(own_texts, limits.text_characters):
        losses.append(note.words)

    def blocks(items: list[Item], at: Path) -> list[dict[str, Any]]:
        return [
            api.block(item, f"{found.id}-{'-'.join(str(n) for n in (*at, index) if isinstance(n, int))}")
            for index, item in enumerate(items)
        ]

    for spot, group in zip(found.inside + found.after, groups, strict=True):
        if len(group) == 1 and group[0] is spot.item and not spot.fault:
            continue
        if spot.wrap:
            edits.replace(spot.path, spot.wrap("\n".join(map(text_for, group))))
            continue
        if spot.label:
            edits.replace(spot.label, [])
            group = [new for item in group for new in from_call(call.title, item)]
        new = blocks(group, spot.path)
        if new and (mark := fields(node_at(messages, spot.path)).get(_CACHE_MARK)):
            new[-1][_CACHE_MARK] = mark
        edits.replace(spot.path, new)
    if moved:
        edits.add_after(found.end, api.follow_up(blocks(moved, found.path)))
    return losses
