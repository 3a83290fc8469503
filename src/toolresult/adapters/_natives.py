"""Fit a result that is in a framework's own blocks already, and change only those blocks that need it."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from .._content.items import SHOWN_TO_USER, Item, Media, Note, Text, is_blank
from .._content.mime import UNKNOWN, essence
from .._content.visible import readable
from .._content.warning import warn
from .._fit.cutting import cut, flagged
from .._fit.placing import fit_item
from ._delivery import TERMS, Delivery, one_text, text_only
from ._wrapping import Tool, name_of


class Native(NamedTuple):
    """One of a framework's blocks. `item` is None if we cannot read it, as for an uploaded file."""

    block: Any
    item: Item | None


def refitted(
    delivery: Delivery, tool: Tool | str, natives: list[Native], write: Callable[[Item], Any], *, failed: bool = False
) -> str | list[Any] | None:
    """The result as one text or as blocks, or None if it needs no change.

    With `failed`, its text is made to say so. It then holds no media, as Anthropic takes none in a failure.
    """
    natives = [
        Native(block, None) if _is_left_alone(item, delivery) else Native(block, item) for block, item in natives
    ]
    used: Counter[str] = Counter()
    groups = [[] if item is None else _fitted(delivery, item, used, failed) for _, item in natives]
    if failed:
        _flag(groups)
    name = name_of(tool)
    losses = [item.words for group in groups for item in group if isinstance(item, Note)]
    if note := cut(groups, delivery.limits, name, "", delivery.spill):
        losses.append(note.words)
    warn((f"tool {name}: {loss}" for loss in losses), tool)

    if all(map(_is_unchanged, natives, groups)):
        return None
    if all(item is not None for _, item in natives):
        items = [item for group in groups for item in group]
        if text := one_text(items or [Text(SHOWN_TO_USER)]):
            return text
    blocks: list[Any] = []
    for native, group in zip(natives, groups, strict=True):
        blocks += [native.block] if _is_unchanged(native, group) else map(write, group)
    return blocks


def _is_left_alone(item: Item | None, delivery: Delivery) -> bool:
    """The API may well take a file on the web whose type nobody has stated."""
    is_untyped = isinstance(item, Media) and item.is_web_url and essence(item.mime) == UNKNOWN
    return is_untyped and delivery.media != "none"


def _fitted(delivery: Delivery, item: Item, used: Counter[str], failed: bool) -> list[Item]:
    if not item.for_model:
        return []
    if is_blank(item):
        return [item]
    items = readable(item)
    if failed:
        items = [*map(text_only, items)]
    return [new for each in items for new in fit_item(TERMS, each, delivery.media, delivery.limits, used)]


def _flag(groups: list[list[Item]]) -> None:
    for group in groups:
        if group:
            group[:] = flagged(group)
            return


def _is_unchanged(native: Native, items: list[Item]) -> bool:
    return native.item is None or list(map(_substance, items)) == [_substance(native.item)]


def _substance(item: Item) -> Hashable:
    if isinstance(item, Media):
        return item.tag, item.mime if item.url is None else item.url, item.raw
    return item.text
