"""Share one turn's limits among its media, and decide what goes inside a result and what follows."""

from collections import Counter

from .._apis.api import Answer, Capabilities
from .._apis.labels import follows, from_call
from .._apis.limits import Limits
from .._content.items import Item, Media, Text, left_out
from .media import are_many, as_text, caps_of, fit_media, shares_of


def place_media(capabilities: Capabilities, calls: list[Answer], mode: str, limits: Limits) -> None:
    def attempt(limits: Limits) -> list[list[Item]]:
        used: Counter[str] = Counter()
        return [
            [new for item in call.content.items for new in fit_item(capabilities, item, mode, limits, used)]
            for call in calls
        ]

    def is_crowded(lists: list[list[Item]]) -> bool:
        return are_many(shares_of([item for items in lists for item in items]), limits)

    # Tiling can push the count past many_images, which lowers the pixel limit.
    if is_crowded([call.content.items for call in calls]) or is_crowded(fitted := attempt(limits)):
        fitted = attempt(limits.among_many())
    for call, items in zip(calls, fitted, strict=True):
        call.content.items, call.after = _place(capabilities, call, items, inside=mode == "auto")


def fit_item(capabilities: Capabilities, item: Item, mode: str, limits: Limits, used: Counter[str]) -> list[Item]:
    """`used` is what the turn's earlier media has taken, and grows by this item's share."""
    if not isinstance(item, Media):
        return [item]
    if mode == "none":
        return as_text(item, "this model takes text only")
    caps = caps_of(capabilities, limits)
    room = {name: cap - used[name] for name, cap in caps.items()}
    images = min(left for name, left in room.items() if name.startswith("images"))
    left = limits._replace(total_bytes=room["total_bytes"], pdf_pages=room["pdf_pages"], images=images)
    items = fit_media(
        capabilities,
        item,
        left,
        inside=mode == "auto",
        resolution=None if item.detail == "original" else capabilities.resolution,
    )
    shares = shares_of(items)
    if broken := next((name for name in caps if shares[name] > max(room[name], 0)), None):
        return [left_out(item.label, f"it is over the limit {broken}={caps[broken]:,.0f}")]
    used += shares
    return items


def _place(
    capabilities: Capabilities, call: Answer, items: list[Item], *, inside: bool = True
) -> tuple[list[Item], list[Item]]:
    """The items inside the result, and those behind the turn."""
    within: list[Item] = []
    after: list[Item] = []
    for item in items:
        if isinstance(item, Media) and not (inside and capabilities.takes_inside(item, call.content.failed)):
            within.append(Text(follows(item)))
            after += from_call(call.title, item)
        else:
            within.append(item)
    return within, after
