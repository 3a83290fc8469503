"""Fit a turn's results to one API: what goes inside a result, what follows, and what becomes a note."""

import io
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._content.payload import byte_count, head
from .items import Item, Media, Omitted
from .view import View

LIMIT_NAMES = (
    "image_bytes",
    "audio_bytes",
    "file_bytes",
    "total_bytes",
    "image_pixels",
    "images",
    "files",
    "text_characters",
)
_HEADER_BYTES = 300_000  # A JPEG states its size after its EXIF data and thumbnails.

Message = dict[str, Any]
Piece = str | Media


class Call(NamedTuple):
    """One result, ready to be spelled. `inside` is never empty, and `after` labels its own media."""

    id: str
    name: str
    failed: bool
    inside: list[Piece]
    after: list[Piece]
    data: dict[str, Any] | None


class Api(NamedTuple):
    """`takes_inside` is also told whether the result is a failure."""

    limits: Mapping[str, int]
    takes_inside: Callable[[Media, bool], bool]
    takes_after: Callable[[Media], bool]
    spell: Callable[[list[Call]], list[Message]]


class Planner:
    """Counts what a turn has used of its limits, and collects a warning for all that is left out."""

    def __init__(self, api: Api, mode: str, limits: Mapping[str, int | None]) -> None:
        self._api = api
        self._mode = mode
        self._limits = {**api.limits, **limits}
        self._used: Counter[str] = Counter()
        self.warnings: list[str] = []

    def plan(self, call_id: str, name: str, view: View) -> Call:
        source = f"tool call {call_id} ({name})"
        self.warnings += [f"{source}: {note}; only a result's own parts are sent as media" for note in view.left_out]
        inside: list[Piece] = []
        after: list[Piece] = []
        for item in view.items:
            fitted = self._fit(item, view.failed)
            if isinstance(fitted, Omitted):
                self.warnings.append(f"{source}: {fitted.note[1:-1]}")
                inside.append(fitted.note)
            elif isinstance(fitted, str) or self._goes_inside(fitted, view.failed):
                inside.append(fitted)
            else:
                inside.append(f"[{fitted.label} follows the tool results]")
                after += [f"From {source}: {fitted.label}", fitted]
        return Call(call_id, name, view.failed, inside, after, view.data if inside[0] is view.items[0] else None)

    def _goes_inside(self, media: Media, failed: bool) -> bool:
        return self._mode == "auto" and self._api.takes_inside(media, failed)

    def _fit(self, item: Item, failed: bool) -> Item:
        if isinstance(item, str):
            broken = self._broken_limit({"text_characters": len(item)})
            return Omitted(f"a text of {len(item):,} characters", broken) if broken else item
        if isinstance(item, Omitted):
            return item
        if self._mode == "none":
            return Omitted(item.label, "this model takes text only")
        if not (self._goes_inside(item, failed) or self._api.takes_after(item)):
            return Omitted(item.label, f"this API does not take that type{' by URL' if item.url else ''}")
        size = byte_count(item.payload)
        shares = {f"{item.kind}s": 1, "total_bytes": size}
        totals = {name: self._used[name] + share for name, share in shares.items()}
        if broken := self._broken_limit(
            {f"{item.kind}_bytes": size, "image_pixels": self._longest_side(item)} | totals
        ):
            return Omitted(item.label, broken)
        self._used.update(shares)
        return item

    def _broken_limit(self, amounts: dict[str, int]) -> str | None:
        for name, amount in amounts.items():
            if (limit := self._limits.get(name)) is not None and amount > limit:
                return f"it is over the limit {name}={limit:,}"
        return None

    def _longest_side(self, media: Media) -> int:
        if media.kind != "image" or self._limits.get("image_pixels") is None:
            return 0
        import imagesize

        return int(max(imagesize.get(io.BytesIO(head(media.payload, _HEADER_BYTES)))))


def follow_up(calls: list[Call]) -> list[Piece]:
    return [piece for call in calls for piece in call.after]
