"""Fit a turn's results to one API: what goes inside a result, what follows, and what becomes a note."""

import io
from collections import Counter
from collections.abc import Mapping

from .._content.blocks import IMAGE
from .._content.centre import Content, Item, Media, Note, Text, left_out
from .api import Api, Call

_HEADER_BYTES = 300_000  # A JPEG states its size after its EXIF data and thumbnails.


class Planner:
    """Counts what a turn has used of its limits, and collects a warning for all that is left out."""

    def __init__(self, api: Api, mode: str, limits: Mapping[str, int | None]) -> None:
        self._api = api
        self._mode = mode
        self._limits = {**api.limits, **limits}
        self._used: Counter[str] = Counter()
        self.warnings: list[str] = []

    def plan(self, call_id: str, name: str, content: Content) -> Call:
        source = f"tool call {call_id} ({name})"
        self.warnings += [f"{source}: {loss}" for loss in content.losses]
        inside: list[Item] = []
        after: list[Item] = []
        for item in content.items:
            fitted = self._fit(item, content.failed)
            if isinstance(fitted, Note):
                self.warnings.append(f"{source}: {fitted.words}")
            if not isinstance(fitted, Media) or self._goes_inside(fitted, content.failed):
                inside.append(fitted)
            else:
                inside.append(Text(f"[{fitted.label} follows the tool results]"))
                after += [Text(f"From {source}: {fitted.label}"), fitted]
        return Call(call_id, name, Content(inside, content.failed, content.data), after)

    def _goes_inside(self, media: Media, failed: bool) -> bool:
        return self._mode == "auto" and self._api.takes_inside(media, failed)

    def _fit(self, item: Item, failed: bool) -> Item:
        if not isinstance(item, Media):
            broken = isinstance(item, Text) and self._broken_limit({"text_characters": len(item.text)})
            return left_out(f"a text of {len(item.text):,} characters", broken) if broken else item
        if self._mode == "none":
            return left_out(item.label, "this model takes text only")
        if not (self._goes_inside(item, failed) or self._api.takes_after(item)):
            return left_out(item.label, f"this API does not take that type{' by URL' if item.url else ''}")
        size = len(item.raw)
        shares = {f"{item.tag}s": 1, "total_bytes": size}
        totals = {name: self._used[name] + share for name, share in shares.items()}
        if broken := self._broken_limit({f"{item.tag}_bytes": size, "image_pixels": self._longest_side(item)} | totals):
            return left_out(item.label, broken)
        self._used.update(shares)
        return item

    def _broken_limit(self, amounts: dict[str, int]) -> str | None:
        for name, amount in amounts.items():
            if (limit := self._limits.get(name)) is not None and amount > limit:
                return f"it is over the limit {name}={limit:,}"
        return None

    def _longest_side(self, media: Media) -> int:
        if media.tag != IMAGE or self._limits.get("image_pixels") is None:
            return 0
        import imagesize

        return int(max(imagesize.get(io.BytesIO(media.raw[:_HEADER_BYTES]))))
