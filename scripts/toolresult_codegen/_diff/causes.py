"""One edit to a schema changes many of its elements. Report it once, with the elements that it reaches."""

from collections.abc import Iterator
from typing import NamedTuple

from .._model import Model, Scalar, leaves
from .range_changes import no_longer_allowed
from .renames import Renames
from .rules import Change

# Their message names the classes that are the cause, wherever these may stand.
_OF_A_FAMILY = {"member-removed", "member-added", "class-choice-changed", "untagged-choice-changed"}
_INHERITED = {"condition-added", "unique-key-added", "constraint-loosened", "parent-removed"}


class _Cause(NamedTuple):
    """`source` is the element whose definition was edited. It is empty where the message or the slot says that."""

    rule: str
    message: str
    source: str = ""
    slot: str = ""


def by_cause(changes: list[Change], renames: Renames) -> Iterator[Change]:
    causes = _Causes(changes, renames)
    groups: dict[_Cause, list[Change]] = {}
    for change in changes:
        groups.setdefault(causes.of(change), []).append(change)
    for cause, group in groups.items():
        first = next((change for change in group if change.element == cause.source), group[0])
        others = [change for change in group if change.element != first.element]
        yield first._replace(message=first.message + _reach(first, others, renames.new))


class _Causes:
    def __init__(self, changes: list[Change], renames: Renames) -> None:
        self._new = renames.new
        self._shared_slots = renames.old.elements["slots"].keys() | renames.new.elements["slots"].keys()
        self._of_elements = {_Cause(each.rule, each.message, each.owner) for each in changes if each.slot is None}
        self._removals = {
            no_longer_allowed(cause.source): cause for cause in self._of_elements if cause.rule == "class-removed"
        }

    def of(self, change: Change) -> _Cause:
        rule, message, slot = change.rule, change.message, change.slot
        if rule == "member-removed" and message in self._removals:
            return self._removals[message]
        if rule in _OF_A_FAMILY:
            return _Cause(rule, message)
        for source in self._sources(change):
            if _Cause(rule, message, source) in self._of_elements:
                return _Cause(rule, message, source)
        if slot is None:
            return _Cause(rule, message, change.owner)
        return _Cause(rule, message, "" if slot.name in self._shared_slots else slot.declared_in, slot.name)

    def _sources(self, change: Change) -> list[str]:
        """Where it may come from: the enums of a slot, or the ancestors of a class, the highest first."""
        if change.slot is not None:
            scalars = [leaf.name for leaf in leaves(change.slot.range) if isinstance(leaf, Scalar)]
            return [name for name in scalars if name in self._new.aliases]
        if change.rule in _INHERITED and change.owner in self._new.classes:
            return list(self._new.ancestors(change.owner))[::-1]
        return []


def _reach(first: Change, others: list[Change], new: Model) -> str:
    """The end of a message. A slot that a subclass inherits is named at its parent, unless it is the subject."""
    if not others:
        return ""
    if first.slot and all(other.slot and other.slot.name == first.slot.name for other in others):
        return f" (also in {', '.join(dict.fromkeys(other.owner for other in others))})"
    elements = {change.element for change in (first, *others)}
    named = dict.fromkeys(other.element for other in others if _in_parent(other, new) not in elements)
    return f" (reaches {', '.join(named)})"


def _in_parent(change: Change, new: Model) -> str | None:
    """The element that has the same slot in the parent class."""
    if change.slot is None or change.owner not in new.classes:
        return None
    parent = new.classes[change.owner].parent
    return change._replace(owner=parent).element if parent else None
