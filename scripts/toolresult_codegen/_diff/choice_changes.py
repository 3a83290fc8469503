"""Find old data that a choice of classes would now read as another class.

A reader goes by an object's type designator. Without one, it takes the first class that fits, trying those that know
most of the object's keys first.
"""

from collections.abc import Iterator

from .._logic import covers, narrowed
from .._model import (
    Class,
    DictOf,
    Instance,
    ListOf,
    Nested,
    Range,
    holds_instances,
    members_of,
    options_of,
    ranges_in,
)
from .versions import Versions

_Changes = Iterator[tuple[str, str]]


def choice_changes(old: Range, new: Range, versions: Versions) -> _Changes:
    before, after = options_of(old), options_of(new)
    yield from _takeovers(members_of(before), members_of(after), versions)
    for kinds in ((ListOf, Nested), (DictOf,)):
        olds, news = (
            [o for o in options if isinstance(o, kinds) and holds_instances(o)] for options in (before, after)
        )
        rivals = len(news) + (DictOf in kinds and any(isinstance(option, Instance) for option in after))
        if olds and rivals > 1 and (old != new or any(map(versions.is_altered, after))):
            yield (
                "class-choice-changed",
                "several options take such a collection, and another may now be the first to fit",
            )
        elif olds and news:
            for option in olds:
                yield from choice_changes(option.item, news[0].item, versions)


def _takeovers(before: tuple[str, ...], after: tuple[str, ...], versions: Versions) -> _Changes:
    if before == after and not versions.is_altered(Instance("", after)):
        return
    old, new = versions.old.classes, versions.new.classes
    was_at, is_at = ({name: index for index, name in enumerate(names)} for names in (before, after))
    taken_by: dict[str, list[str]] = {}
    is_untagged_taken = False
    for name in (name for name in before if name in is_at):
        for rival in (rival for rival in after if rival != name and _overlap(old[name], new[rival])):
            is_earlier = is_at[rival] < is_at[name]
            if _lead(old[name], new[name], new[rival]) + is_earlier > 0 and (
                rival not in was_at
                or (is_earlier and was_at[rival] > was_at[name])
                or _gains_keys(old[name], new[name], old[rival], new[rival])
                or _takes_more(old[name], old[rival], new[rival], versions)
            ):
                if _differ_in_designator(old[name], new[rival]):
                    is_untagged_taken = True
                else:
                    taken_by.setdefault(rival, []).append(name)
                    break
    for rival, names in taken_by.items():
        yield "class-choice-changed", f"data that was read as {' or '.join(names)} may now be read as {rival}"
    if is_untagged_taken:
        yield "untagged-choice-changed", "an object without its type designator may now be read as another class"


def _differ_in_designator(written_as: Class, rival: Class) -> bool:
    """Whether the rival refuses every object that says which class it is."""
    for slot in written_as.slots:
        counterpart = rival.by_key.get(slot.key)
        if slot.is_designator and counterpart and not narrowed(slot.range, counterpart.range):
            return True
    return False


def _may_have(cls: Class, key: str) -> bool:
    return cls.is_open or key in cls.by_key


def _overlap(first: Class, second: Class) -> bool:
    """Whether one object might fit both."""
    for one, other in ((first, second), (second, first)):
        for slot in (slot for slot in one.slots if slot.required):
            counterpart = other.by_key.get(slot.key)
            if not _may_have(other, slot.key) or (counterpart and not narrowed(slot.range, counterpart.range)):
                return False
    return True


def _lead(written_as: Class, own: Class, rival: Class) -> int:
    """At most how many more keys of an old object the rival knows than the object's own class."""
    ahead = sum(key not in own.by_key and _may_have(written_as, key) for key in rival.by_key)
    return ahead - sum(s.required and s.key in own.by_key and s.key not in rival.by_key for s in written_as.slots)


def _gains_keys(old: Class, new: Class, old_rival: Class, new_rival: Class) -> bool:
    keys = (key for key in old.by_key | new_rival.by_key if _may_have(old, key))
    return any(
        (key in new_rival.by_key) - (key in new.by_key) > (key in old_rival.by_key) - (key in old.by_key)
        for key in keys
    )


def _takes_more(written_as: Class, old: Class, new: Class, versions: Versions) -> bool:
    """Whether a class may now take an old object of another class that it used to refuse."""
    conditions = old.whole_condition
    if (
        new.is_open > old.is_open
        or conditions != new.whole_condition
        or any(map(versions.is_altered, ranges_in(conditions)))
    ):
        return True
    for key in old.by_key | new.by_key:
        before, after, written = old.by_key.get(key), new.by_key.get(key), written_as.by_key.get(key)
        if before and before.required and not (after and after.required) and not (written and written.required):
            return True
        took_all = old.is_open if before is None else written is not None and covers(before.range, written.range)
        is_same = before and after and before.range == after.range and not versions.is_altered(after.range)
        if _may_have(written_as, key) and not took_all and not is_same:
            return True
    return False
