"""How far we can judge one item that was found in a conversation."""

from .._apis.api import Terms
from .._apis.history import Spot
from .._content.centre import Item, Media, Text
from .._content.mime import essence
from .._content.seen import readable, sendable


def as_sent(terms: Terms, spot: Spot) -> list[Item]:
    """The spot's own item, unless it has to change whatever the limits are."""
    item = spot.item
    if is_left_alone(terms, spot) or not isinstance(item, Text | Media):
        return [item]
    if isinstance(item, Text):
        is_risky = spot.data is not None and terms.not_as_object and terms.not_as_object.search(item.text)
        return [Text(sendable(item.text))] if is_risky or sendable(item.text) != item.text else [item]
    first, *rest = readable(item)
    is_same = isinstance(first, Media) and first.mime == item.mime and first.tag == item.tag
    return [item] if is_same and not spot.fault else [first, *rest]


def is_left_alone(terms: Terms, spot: Spot) -> bool:
    """What we cannot check, the API may well take."""
    item = spot.item
    if spot.is_foreign or not isinstance(item, Media):
        return spot.is_foreign
    may_take = terms.may_take and terms.may_take.match(essence(item.mime)) and not terms.takes_inside(item, False)
    return item.url is not None or bool(may_take and item.raw and not terms.takes_after(item))


def is_checked(terms: Terms, spot: Spot) -> bool:
    """Whether we know where the spot's media may stand."""
    return not is_left_alone(terms, spot) or (
        isinstance(spot.item, Media) and not spot.is_foreign and terms.takes_after(spot.item)
    )
