"""The kinds of schema change, with stable ids, and how one is reported. A kind that hurts nobody is a note."""

from typing import Any, NamedTuple


class Rule(NamedTuple):
    hurts: tuple[str, ...]
    summary: str


_PYTHON, _DATA, _BOTH, _NOTE = ("python",), ("data",), ("python", "data"), ()

RULES = {
    "class-removed": Rule(_BOTH, "A class is gone."),
    "class-made-abstract": Rule(_BOTH, "A class can no longer have instances."),
    "class-made-concrete": Rule(_BOTH, "A class that was abstract no longer reads its descendants."),
    "class-choice-changed": Rule(_BOTH, "Where several classes may stand, old data may now be read as another one."),
    "class-closed": Rule(_BOTH, "A class now refuses unknown keys."),
    "condition-added": Rule(_BOTH, "A rule or another condition is new, or may refuse more."),
    "unique-key-added": Rule(_BOTH, "A unique key is new or different."),
    "slot-removed": Rule(_BOTH, "A closed class lost a slot."),
    "required-slot-added": Rule(_BOTH, "A class gained a required slot."),
    "slot-made-required": Rule(_BOTH, "An optional slot is now required."),
    "range-changed": Rule(_BOTH, "A slot no longer takes a kind of value that it took."),
    "bound-tightened": Rule(_BOTH, "A minimum rose or a maximum fell."),
    "cardinality-tightened": Rule(_BOTH, "A list must now be longer or shorter."),
    "pattern-changed": Rule(_BOTH, "A pattern or a format is new or different."),
    "enum-value-removed": Rule(_BOTH, "A string that was allowed no longer is."),
    "member-removed": Rule(_BOTH, "A union or a class's family lost a class."),
    "slot-renamed": Rule(_BOTH, "A slot has another name, in JSON and in Python."),
    "enum-value-renamed": Rule(_BOTH, "A value of an enum has another name."),
    "designated-class-renamed": Rule(_BOTH, "A class has another name, and its type designator another value."),
    "key-renamed": Rule(_DATA, "A slot has another key in JSON."),
    "root-changed": Rule(_DATA, "Files are now checked as another class when none is named."),
    "slot-removed-from-open-class": Rule(_PYTHON, "An open class lost a slot, whose values now land in `extra`."),
    "attribute-renamed": Rule(_PYTHON, "A slot has another name in Python."),
    "class-renamed": Rule(_PYTHON, "A class has another name."),
    "type-renamed": Rule(_PYTHON, "An enum, a union or a free-form class has another name."),
    "default-changed": Rule(_PYTHON, "A slot's default is new, different or gone."),
    "python-type-changed": Rule(_PYTHON, "An object that was read as an instance is now a plain dict."),
    "parent-removed": Rule(_PYTHON, "A class is no longer a subclass of another."),
    "type-removed": Rule(_PYTHON, "An enum, a union or a free-form class is gone."),
    "package-renamed": Rule(_PYTHON, "The schema's name, and so the package's, is different."),
    "element-added": Rule(_NOTE, "There is a new class, enum or union."),
    "slot-added": Rule(_NOTE, "A class gained an optional slot."),
    "slot-made-optional": Rule(_NOTE, "A required slot is now optional."),
    "class-opened": Rule(_NOTE, "A class now allows unknown keys."),
    "enum-value-added": Rule(_NOTE, "Another string is allowed."),
    "member-added": Rule(_NOTE, "A union or a class's family gained a class."),
    "constraint-loosened": Rule(_NOTE, "A slot or class takes all that it took, and more."),
    "element-deprecated": Rule(_NOTE, "A class, a slot, an enum or one of its values is now deprecated."),
    "rename-announced": Rule(_NOTE, "Such an element is deprecated and names its replacement, but still works."),
}


class Change(NamedTuple):
    rule: str
    element: str
    message: str

    @property
    def breaking(self) -> bool:
        return bool(RULES[self.rule].hurts)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"breaking": self.breaking, "hurts": list(RULES[self.rule].hurts)}

    def __str__(self) -> str:
        whom = " and ".join({"python": "Python callers", "data": "stored data"}[x] for x in RULES[self.rule].hurts)
        return f"{self.element}: {f'breaks {whom}' if whom else 'note'}: {self.message} [{self.rule}]"
