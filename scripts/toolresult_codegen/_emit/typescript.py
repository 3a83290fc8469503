"""TypeScript types for the JSON that the classes read. The file imports nothing, and has no code."""

import json
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .._model import (
    Alias,
    AnyOf,
    Class,
    DictOf,
    Instance,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Range,
    Scalar,
    Slot,
    walk,
)
from .templates import environment
from .words import deprecated_values

_TYPES = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}
_WIDTH = 110


class Property(NamedTuple):
    slot: Slot
    name: str
    is_optional: bool
    type: str


class Union(NamedTuple):
    """A name for a class or any of its descendants."""

    name: str
    parent: str
    type: str


def typescript(model: Model, templates: Path) -> str:
    env = environment(templates / "typescript")
    env.filters["doc_comment"] = doc_comment
    return env.get_template("types.ts.jinja2").render(model=model, types=_Types(model))


def doc_comment(element: Slot | Class | Alias) -> str:
    """Empty if there is nothing to say."""
    paragraphs = [_as_text(element.description)]
    if isinstance(element, Alias):
        paragraphs += map(_as_text, deprecated_values(element))
    if element.deprecation is not None:
        paragraphs.append(f"@deprecated {_as_text(element.deprecation)}")
    lines = []
    for line in "\n\n".join(filter(None, paragraphs)).splitlines():
        lines += textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False) or [""]
    if len(lines) < 2:
        return f"/** {lines[0]} */" if lines else ""
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])


def _as_text(text: str) -> str:
    """It can neither end the comment nor start a tag, such as @ts-ignore."""
    printable = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    return re.sub(r"(?<!\w)@", r"\\@", printable.replace("*/", "*\\/"))


def _union(types: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(types))


class _Types:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._taken = set(model.type_names.values())
        self.families: dict[str, Union] = {}
        for name, cls in model.classes.items():
            if len(cls.members) > 1:
                members = _union(model.type_names[member] for member in cls.members)
                self.families[name] = Union(
                    self._free_name(f"Any{model.type_names[name]}"), model.type_names[name], members
                )
        ranges = [inner for cls in model.classes.values() for slot in cls.slots for inner in walk(slot.range)]
        self.nested = self._free_name("Nested") if any(isinstance(range_, Nested) for range_ in ranges) else None
        # The interface of a dictionary's entry, by its class and the key that it may leave out.
        self.entries: dict[tuple[str, str], str] = {}
        for dictionary in (range_ for range_ in ranges if isinstance(range_, DictOf)):
            for member in dictionary.item.members:
                if (member, dictionary.key) not in self.entries:
                    self.entries[member, dictionary.key] = self._free_name(f"{model.type_names[member]}Entry")

    def _free_name(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def properties(self, cls: Class, optional_key: str | None = None) -> list[Property]:
        properties = []
        for slot in cls.slots:
            name = slot.key if re.fullmatch(r"[A-Za-z_$][\w$]*", slot.key, re.ASCII) else json.dumps(slot.key)
            options = self._options(slot.range)
            if not slot.required and options != ["unknown"]:
                options.append("null")
            properties.append(Property(slot, name, not slot.required or slot.key == optional_key, _union(options)))
        return properties

    def definition(self, alias: Alias) -> str:
        return _union(self._spelled_out(alias.range))

    def _options(self, range_: Range) -> list[str]:
        """The members of the union that the range is, by its name if it has one."""
        if isinstance(range_, Scalar | JsonObject | Instance):
            alias = self._model.aliases.get(range_.name)
            is_whole_enum = isinstance(range_, Scalar) and self._model.is_whole_enum(range_)
            if is_whole_enum or (alias and alias.range == range_):
                return [self._model.type_names[range_.name]]
        if isinstance(range_, Instance) and range_.name in self.families:
            is_whole_family = range_.members == self._model.classes[range_.name].members
            if is_whole_family:
                return [self.families[range_.name].name]
        return self._spelled_out(range_)

    def _spelled_out(self, range_: Range) -> list[str]:
        match range_:
            case Scalar(choices=None):
                return [_TYPES[range_.kind]]
            case Scalar(choices=choices):
                return [json.dumps(choice) for choice in choices or ()]
            case JsonValue():
                return ["unknown"]
            case JsonObject():
                return ["{ [key: string]: unknown }"]
            case Instance(members=members):
                return [self._model.type_names[member] for member in members]
            case ListOf(item):
                items = self._options(item)
                return [f"{items[0]}[]" if len(items) == 1 else f"({_union(items)})[]"]
            case Nested(item):
                return [f"{self.nested}<{_union(self._options(item))}>"]
            case DictOf():
                forms = (form for member in range_.item.members for form in self._entry_forms(member, range_))
                return [f"{{ [key: string]: {_union(forms)} }}"]
            case AnyOf(options):
                return [name for option in options for name in self._options(option)]

    def _entry_forms(self, member: str, dictionary: DictOf) -> list[str]:
        """An object, only the value of its one other slot, or nothing at all."""
        cls = self._model.classes[member]
        forms = [self.entries[member, dictionary.key]]
        required = {slot.key for slot in cls.slots if slot.required} - {dictionary.key}
        if dictionary.simple in cls.by_key and required <= {dictionary.simple}:
            forms.append(f"{self._model.type_names[member]}[{json.dumps(dictionary.simple)}]")
        if not required:
            forms.append("null")
        return forms
