"""A pattern or a bound beside `any_of` is loaded as a condition, and elsewhere as part of the range.

Both say the same, so they get one form before they are compared.
"""

from dataclasses import replace

from .._logic import covers, narrowed
from .._model import (
    ALWAYS,
    Condition,
    Each,
    If,
    Is,
    JsonValue,
    ListOf,
    Range,
    Scalar,
    Slot,
    all_of,
    any_of,
    options_of,
    parts_of,
)


def with_limits_in_range(slot: Slot) -> Slot:
    """A slot that takes the same values, with as much of its condition in its range as a range can say."""
    range_, condition = _moved(slot.range, slot.condition)
    return replace(slot, range=range_, condition=condition)


def _moved(range_: Range, condition: Condition) -> tuple[Range, Condition]:
    left: list[Condition] = []
    for part in parts_of(condition):
        if isinstance(part, Each) and isinstance(range_, ListOf):
            item, of_item = _moved(range_.item, part.condition)
            range_ = replace(range_, item=item)
            if of_item != ALWAYS:
                left.append(Each(of_item))
        elif limited := _limited(range_, part):
            range_ = limited
        else:
            left.append(part)
    return range_, all_of(left)


def _limited(range_: Range, condition: Condition) -> Range | None:
    """The range of exactly those values that meet the condition, if there is one."""
    subject: Range
    match condition:
        case Is(Scalar() as limit):
            subject = JsonValue()
        case If(Is(Scalar() as subject), Is(Scalar() as limit), otherwise) if otherwise == ALWAYS:
            pass
        case _:
            return None
    options: list[Range] = []
    for option in options_of(range_):
        if not narrowed(option, subject):
            options.append(option)
        elif covers(subject, option) and (both := _intersection(option, limit)):
            options.append(both)
        else:
            return None
    return any_of(options)


def _intersection(option: Range, limit: Scalar) -> Scalar | None:
    """None if one scalar cannot say it, as with two patterns."""
    both = narrowed(option, limit)
    if isinstance(option, Scalar) and isinstance(both, Scalar) and covers(option, both) and covers(limit, both):
        return replace(both, name=option.name)
    return None
