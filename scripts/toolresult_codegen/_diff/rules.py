"""The kinds of schema change, with stable ids, and how one is reported. A kind that hurts nobody is a note."""

from typing import Any, NamedTuple

from .._model import Slot


class Kind(NamedTuple):
    hurts: tuple[str, ...]
    summary: str


_PYTHON, _DATA, _BOTH, _NOTE = ("python",), ("data",), ("python", "data"), ()

RULES = {
    "class-removed": Kind(_BOTH, "A class is gone."),
    "class-made-abstract": Kind(_BOTH, "A class can no longer have instances."),
    "class-made-concrete": Kind(_BOTH, "A class that was abstract no longer reads its descendants."),
    "class-choice-changed": Kind(_BOTH, "Where several classes may stand, old data may now be read as another one."),
    "class-closed": Kind(_BOTH, "A class now refuses unknown keys."),
    "condition-added": Kind(_BOTH, "A rule or another condition is new, or may refuse more."),
    "unique-key-added": Kind(_BOTH, "A unique key is new or different."),
    "unique-items-added": Kind(_BOTH, "A list may no longer hold an item twice."),
    "slot-removed": Kind(_BOTH, "A closed class lost a slot."),
    "required-slot-added": Kind(_BOTH, "A class gained a required slot."),
    "slot-made-required": Kind(_BOTH, "An optional slot is now required."),
    "range-changed": Kind(_BOTH, "A slot no longer takes a kind of value that it took."),
    "bound-tightened": Kind(_BOTH, "A minimum rose or a maximum fell."),
    "cardinality-tightened": Kind(_BOTH, "A list must now be longer or shorter."),
    "pattern-changed": Kind(_BOTH, "A pattern or a format is new or different."),
    "enum-value-removed": Kind(_BOTH, "A string that was allowed no longer is."),
    "member-removed": Kind(_BOTH, "A union or a class's family lost a class."),
    "default-changed": Kind(_BOTH, "An optional slot's default is new, different or gone."),
    "unit-changed": Kind(_BOTH, "A slot's values are in another unit."),
    "reference-changed": Kind(_BOTH, "A reference points to a class that is no ancestor of the old one."),
    "slot-renamed": Kind(_BOTH, "A slot has another name, in JSON and in Python."),
    "enum-value-renamed": Kind(_BOTH, "A value of an enum has another name."),
    "designated-class-renamed": Kind(_BOTH, "A class has another name, and its type designator another value."),
    "key-renamed": Kind(_DATA, "A slot has another key in JSON."),
    "slot-uri-changed": Kind(_DATA, "A slot has another `slot_uri`, so its values mean something else as RDF."),
    "root-changed": Kind(_DATA, "Files are now checked as another class when none is named."),
    "slot-removed-from-open-class": Kind(_PYTHON, "An open class lost a slot, whose values now land in `extra`."),
    "attribute-renamed": Kind(_PYTHON, "A slot has another name in Python."),
    "class-renamed": Kind(_PYTHON, "A class has another name."),
    "type-renamed": Kind(_PYTHON, "An enum, a union or a free-form class has another name."),
    "constructor-default-changed": Kind(_PYTHON, "A required slot's default is different or gone."),
    "python-type-changed": Kind(_PYTHON, "An object that was read as an instance is now a plain dict."),
    "parent-removed": Kind(_PYTHON, "A class is no longer a subclass of another."),
    "type-removed": Kind(_PYTHON, "An enum, a union or a free-form class is gone."),
    "package-renamed": Kind(_PYTHON, "The schema's name, and so the package's, is different."),
    "element-added": Kind(_NOTE, "There is a new class, enum or union."),
    "slot-added": Kind(_NOTE, "A class gained an optional slot."),
    "slot-made-optional": Kind(_NOTE, "A required slot is now optional."),
    "class-opened": Kind(_NOTE, "A class now allows unknown keys."),
    "enum-value-added": Kind(_NOTE, "Another string is allowed."),
    "member-added": Kind(_NOTE, "A union or a class's family gained a class."),
    "constraint-loosened": Kind(_NOTE, "A slot or class takes all that it took, and more."),
    "untagged-choice-changed": Kind(_NOTE, "Data that leaves out its type designator may be read as another class."),
    "element-deprecated": Kind(_NOTE, "A class, a slot, an enum or one of its values is now deprecated."),
    "rename-announced": Kind(_NOTE, "Such an element is deprecated and names its replacement, but still works."),
}


class Change(NamedTuple):
    """`owner` is a class, an enum, a union or the schema. `slot` is set if the change is to one slot of a class."""

    rule: str
    owner: str
    message: str
    slot: Slot | None = None

    @property
    def element(self) -> str:
        return f"{self.owner}.{self.slot.name}" if self.slot else self.owner

    @property
    def breaking(self) -> bool:
        return bool(RULES[self.rule].hurts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "element": self.element,
            "message": self.message,
            "breaking": self.breaking,
            "hurts": list(RULES[self.rule].hurts),
        }

    def __str__(self) -> str:
        whom = " and ".join({"python": "Python callers", "data": "stored data"}[x] for x in RULES[self.rule].hurts)
        return f"{self.element}: {f'breaks {whom}' if whom else 'note'}: {self.message} [{self.rule}]"
