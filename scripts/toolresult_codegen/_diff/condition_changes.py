"""Compare two conditions. A change counts as safe only if what met the old one surely meets the new."""

from collections.abc import Iterator

from .._logic import covers, simplified
from .._model import (
    ALWAYS,
    All,
    At,
    Condition,
    Each,
    Either,
    ExactlyOne,
    If,
    Is,
    Not,
    Others,
    Range,
    Rule,
    Some,
    parts_of,
    ranges_in,
)
from .versions import Versions


def condition_changes(old: Condition, new: Condition, known: Range, versions: Versions) -> Iterator[tuple[str, str]]:
    """`known` is the range that old data fits."""
    added = [
        part
        for part in parts_of(new)
        # Where a value must not fit a class, a class that takes more makes the condition take less.
        if any(map(versions.is_altered, _opposed(part)))
        or not (_implies(old, part) or _implies(old, simplified(part, known, versions.old.classes)))
    ]
    yield from dict.fromkeys(("condition-added", f"{_name(part)} is new or may now refuse more") for part in added)
    if not added:
        lifted = (part for part in parts_of(old) if not _implies(new, part))
        yield from dict.fromkeys(("constraint-loosened", f"{_name(part)} is gone or asks less") for part in lifted)


def _name(condition: Condition) -> str:
    return condition.name if isinstance(condition, Rule) else "a condition"


def _opposed(condition: Condition) -> Iterator[Range]:
    """The ranges that it can hurt a value to fit."""
    match condition:
        case Not() | ExactlyOne():
            yield from ranges_in(condition)
        case If(test, then, otherwise):
            yield from ranges_in(test)
            yield from _opposed(All((then, otherwise)))
        case All(parts) | Either(parts):
            for part in parts:
                yield from _opposed(part)
        case At() | Others() | Each() | Some() | Rule():
            yield from _opposed(condition.condition)


def _implies(old: Condition, new: Condition) -> bool:
    match old, new:
        case _ if old == new:
            return True
        case _, Rule(inner):
            return _implies(old, inner)
        case Rule(inner), _:
            return _implies(inner, new)
        case _, All(parts):
            return all(_implies(old, part) for part in parts)
        case Either(parts), _:
            return all(_implies(part, new) for part in parts)
        case All(parts), _:
            return any(_implies(part, new) for part in parts)
        case ExactlyOne(parts), Either():
            return _implies(Either(parts), new)
        case ExactlyOne(parts), ExactlyOne(others):
            return set(parts) == set(others)
        case _, Either(parts):
            return any(_implies(old, part) for part in parts)
        case Is(inner_range), Is(outer_range):
            return covers(outer_range, inner_range)
        case At(), At() if old.key == new.key and (old.required or not new.required):
            return _implies(old.condition, new.condition)
        case Others(), Others() if set(old.known) <= set(new.known):
            return _implies(old.condition, new.condition)
        case (Each(before), Each(after)) | (Some(before), Some(after)) | (Not(after), Not(before)):
            return _implies(before, after)
        case If(), If() if old.test == new.test or (new.otherwise == ALWAYS and _implies(new.test, old.test)):
            return _implies(old.then, new.then) and _implies(old.otherwise, new.otherwise)
    return False
