"""Two versions of a schema, and which classes differ between them."""

from .._model import Class, Model, Range, leaves, members_of


class Versions:
    def __init__(self, old: Model, new: Model) -> None:
        self.old = old
        self.new = new
        changed = [name for name, cls in new.classes.items() if _demands(cls) != _demands(old.classes.get(name))]
        self._altered = new.holding(changed)

    def is_altered(self, range_: Range) -> bool:
        """Whether the range has a class that may now take other data, at any depth."""
        return not self._altered.isdisjoint(members_of(leaves(range_)))


def _demands(cls: Class | None) -> object:
    if cls is None:
        return None
    slots = {slot.key: (slot.range, slot.required, slot.condition) for slot in cls.slots}
    return cls.is_open, cls.condition, cls.unique_keys, slots
