"""The definitions of all files under one set of names, with LinkML's rules of inheritance."""

import functools
import itertools
import re
from collections.abc import Callable, Container, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from linkml_runtime.utils.formatutils import camelcase, underscore
from linkml_runtime.utils.namespaces import Namespaces
from linkml_runtime.utils.pattern import PatternResolver

from .._logic import moment
from .._model import is_interpolated, names_in_braces
from .._problems import Place, Problems, suggestion
from .definitions import Definition, listed
from .metamodel import inherited_keys
from .sources import Source, by_precedence

SECTIONS = {"subsets": "subset", "types": "type", "enums": "enum", "slots": "slot", "classes": "class"}
_URI_KEYS = {"classes": "class_uri", "slots": "slot_uri", "enums": "enum_uri", "types": "uri", "subsets": ""}
_PARENT_KEYS = ("mixins", "is_a", "typeof")
_TIGHTEST = {"minimum_value": max, "maximum_value": min}


def parents_named(definition: Definition) -> Iterator[tuple[str, Place]]:
    for key in _PARENT_KEYS:
        for parent in listed(definition, key):
            yield parent, definition.at(key)


def key_of(name: str, slot: Definition) -> str:
    """The slot's key in JSON."""
    return str(underscore(slot.get("alias", name)))


class Schema:
    """It gives the answers of LinkML's SchemaView, in linear time and with the line of every key."""

    def __init__(self, sources: list[Source], problems: Problems) -> None:
        self.sources = sources
        self.problems = problems
        self.entry = sources[-1].schema
        self.default_range: str = self.entry.get("default_range", "string")
        self._by_file = {source.schema.place.file: source for source in sources}
        self.sections = self._gather()
        self.classes, self.slots = self.sections["classes"], self.sections["slots"]
        self.enums, self.types = self.sections["enums"], self.sections["types"]
        self._suggestion = functools.cache(self._nearest)
        self._parents = {section: self._link(section) for section in SECTIONS}
        self._children: dict[tuple[str, str], list[str]] = {}
        for section, parents in self._parents.items():
            for name in parents:
                for parent in parents[name]:
                    self._children.setdefault((section, parent), []).append(name)
        self.ancestors = functools.cache(self._ancestors)
        self.class_slots = functools.cache(self._class_slots)
        self.induced_type = functools.cache(self._induced_type)
        self._patterns = functools.cache(self._pattern_resolver)

    def source_of(self, definition: Definition) -> Source:
        return self._by_file[definition.place.file]

    def is_borrowed(self, definition: Definition) -> bool:
        """Whether it comes from `imports: [toolresult]`."""
        return self.source_of(definition).origin == "toolresult"

    def defines(self, name: str, *sections: str) -> bool:
        return any(name in self.sections[section] for section in sections)

    def undefined(self, name: str, kind: str, *sections: str) -> str:
        """The words for a name that none of the sections has."""
        advice = self._suggestion(name, sections)
        if "types" in sections and "string" not in self.types:
            advice = "; is linkml:types among the imports?"
        elif not advice and any(source.lacks_import for source in self.sources):
            advice = "; it may be in the import that was not read"
        return f"undefined {kind} {name}{advice}"

    def require(self, name: str, place: Place, kind: str, *sections: str) -> bool:
        """Whether the name is defined. It is an error if not."""
        is_defined = self.defines(name, *sections)
        if not is_defined:
            self.problems.error(place, self.undefined(name, kind, *sections))
        return is_defined

    def can_enforce(self, name: str, place: Place, kind: str, *sections: str) -> bool:
        """Whether a name in a constraint is defined. The constraint is dropped if not."""
        is_defined = self.defines(name, *sections)
        if not is_defined:
            self.problems.drop(place, f"not enforced: {self.undefined(name, kind, *sections)}")
        return is_defined

    def warn_stray(self, name: str, definition: Definition, what: str, slots: Iterable[str]) -> None:
        message = f"{what} names {name}, which is not a slot of the class{suggestion(name, slots)}"
        self.problems.warn(definition.place, message, kind=f"{what} on a stray slot")

    @functools.cached_property
    def root(self) -> str | None:
        """The tree root. That of an importing schema wins."""
        names = (name for source in reversed(self.sources) for name in source.schema.get("classes", ()))
        return next((name for name in names if self.classes[name].get("tree_root")), None)

    def _nearest(self, name: str, sections: tuple[str, ...]) -> str:
        return suggestion(name, (known for section in sections for known in self.sections[section]))

    def _gather(self) -> dict[str, dict[str, Definition]]:
        sections = {s: {k: v for file in self.sources for k, v in file.schema.get(s, {}).items()} for s in SECTIONS}
        defined: set[tuple[str, str]] = set()
        for source in by_precedence(self.sources[-1]):
            for section in SECTIONS:
                for name, definition in source.schema.get(section, {}).items():
                    if (section, name) in defined and section != "subsets":
                        self._redefine(definition, sections[section][name])
                    defined.add((section, name))
                    sections[section][name] = definition
        self._settle_shared_names(sections)
        return sections

    def _settle_shared_names(self, sections: dict[str, dict[str, Definition]]) -> None:
        """A range names a class, an enum or a type. As in gen-pydantic, it means the first of these with the name."""
        for winner, loser in itertools.combinations(("classes", "enums", "types"), 2):
            for name in sections[winner].keys() & sections[loser].keys():
                message = (
                    f"the {SECTIONS[loser]} {name} has the same name, so as a range it means this {SECTIONS[winner]}"
                )
                self.problems.warn(sections[winner][name].place, message, kind="one name for two kinds of range")
                if loser == "enums":  # A type stays, since others may name it in typeof.
                    del sections[loser][name]

    def _redefine(self, later: Definition, earlier: Definition) -> None:
        loser = self.source_of(earlier).schema["name"]
        message = f"the name is defined twice, and this definition replaces that in the schema {loser}"
        self.problems.warn(later.place, message, kind="a name defined twice")
        if "rules" in earlier:
            later["rules"] = [
                *later.get("rules", ()),
                *(r for r in earlier["rules"] if r not in later.get("rules", ())),
            ]

    def _link(self, section: str) -> dict[str, list[str]]:
        """Each name's parents, mixins first. Only a class is of no use without them."""
        report = self.problems.error if section == "classes" else self.problems.warn
        parents: dict[str, list[str]] = {}
        for name, definition in self.sections[section].items():
            parents[name] = []
            for parent, place in parents_named(definition):
                if self.defines(parent, section):
                    parents[name].append(parent)
                else:
                    report(place, self.undefined(parent, SECTIONS[section], section))
        for name in parents:
            if any(name in closure(parent, parents.__getitem__) for parent in parents[name]):
                report(self.sections[section][name].place, "its parents go in a circle")
                parents[name] = []
        return parents

    def lineage(self, name: str) -> Iterator[str]:
        """A class's `is_a` ancestors, nearest first."""
        while (parent := self.classes[name].get("is_a")) in self._parents["classes"][name]:
            yield (name := parent)

    def _ancestors(self, section: str, name: str) -> list[str]:
        """The name itself comes first."""
        return closure(name, self._parents[section].__getitem__)

    def descendants(self, section: str, name: str) -> list[str]:
        """The name itself comes first."""
        return closure(name, lambda parent: self._children.get((section, parent), ()))

    def _class_slots(self, name: str) -> dict[str, Definition]:
        """A class's slots, each with all that it inherits. `owner` is the class that lists the slot."""
        lineage = {ancestor: self.classes[ancestor] for ancestor in self.ancestors("classes", name)}
        attributes = {k: v for cls in reversed(lineage.values()) for k, v in cls.get("attributes", {}).items()}
        slots: dict[str, Definition] = {}
        for owner, cls in lineage.items():
            shared = self._listed_slots(cls, attributes)
            for slot in (slot for slot in (*shared, *cls.get("attributes", ())) if slot not in slots):
                # As in LinkML, an attribute takes nothing from the slot that its is_a names.
                slots[slot] = self._resolved(attributes[slot]) if slot in attributes else self._inherit("slots", slot)
                slots[slot]["owner"] = owner
        for cls in reversed(lineage.values()):
            for slot, usage in cls.get("slot_usage", {}).items():
                if slot in slots:
                    _refine(slots[slot], self._resolved(usage))
        return self._one_slot_for_each_key(slots)

    def _listed_slots(self, cls: Definition, attributes: Container[str]) -> Iterator[str]:
        """The slots that a class lists. As in LinkML, it may name an attribute, or write `my_slot` for `my slot`."""
        for name in cls.get("slots", ()):
            if name in self.slots:
                yield name
            elif name in attributes:
                self.problems.warn(cls.at("slots"), f"{name} is an attribute, and need not be listed under slots")
                yield name
            elif name in self._slots_by_underscored_name:
                meant = self._slots_by_underscored_name[name]
                self.problems.warn(cls.at("slots"), f"{name} is read as the slot {meant}")
                yield meant
            else:
                self.problems.error(cls.at("slots"), self.undefined(name, "slot", "slots"))

    @functools.cached_property
    def _slots_by_underscored_name(self) -> dict[str, str]:
        return {underscore(name): name for name in self.slots}

    def _one_slot_for_each_key(self, slots: dict[str, Definition]) -> dict[str, Definition]:
        """A key holds one value, so slots that share a key are read as one. That of a subclass refines its parent's.

        LinkML writes such slots when it materialises a slot_usage: `Row_name`, with the alias `name`.
        """

        def precedence(name: str) -> tuple[int, bool]:
            """The first gives its name to the merged slot: that of the parent, or else one without an alias."""
            return len(self.ancestors("classes", slots[name]["owner"])), "alias" in slots[name]

        merged: dict[str, Definition] = {}
        names_by_key: dict[str, str] = {}
        for name in sorted(slots, key=precedence):
            key = key_of(name, slots[name])
            first = names_by_key.setdefault(key, name)
            if first == name:
                merged[name] = slots[name]
                continue
            message = f"the slot {first} also has the key {key}, so the two are read as one"
            self.problems.warn(slots[name].place, message, kind="two slots with one key")
            _refine(merged[first], slots[name])
        return {name: merged[name] for name in slots if name in merged}

    def _induced_type(self, name: str) -> Definition:
        return self._inherit("types", name)

    def _inherit(self, section: str, name: str) -> Definition:
        induced = self._resolved(self.sections[section][name])
        for ancestor in reversed(self.ancestors(section, name)):
            definition = self._resolved(self.sections[section][ancestor])
            for key, value in definition.items():
                # LinkML hands a slot no value that is false or 0.
                if key in inherited_keys() and (section == "types" or value or key == "array"):
                    induced.take(key, definition)
        return induced

    def _resolved(self, definition: Definition) -> Definition:
        resolved = definition.copy()
        if (pattern := self.pattern(definition)) is not None and "structured_pattern" in definition:
            resolved["pattern"], resolved.places["pattern"] = pattern, definition.at("structured_pattern")
        resolved.pop("structured_pattern", None)
        return resolved

    def pattern(self, definition: Definition) -> str | None:
        structured = definition.get("structured_pattern", {})
        if "syntax" not in structured:
            return definition.get("pattern")
        resolver = self._patterns(self.source_of(definition))
        unknown = [name for name in names_in_braces(structured["syntax"]) if name not in resolver.format_spec]
        if unknown and "interpolated" not in structured:
            message = f"{{{unknown[0]}}} names no setting, so all the braces are matched as they stand"
            self.problems.hint(definition.at("structured_pattern"), message, kind="braces that are not interpolated")
        fill = resolver.resolve if is_interpolated(structured, resolver.format_spec) else resolver.escape_uninterpolated
        pattern = str(fill(structured["syntax"]))
        return pattern if structured.get("partial_match") else f"^(?:{pattern})$"

    def _pattern_resolver(self, source: Source) -> Any:
        """A file's own settings win. Projects also keep them in the entry point, for all files to use."""
        files = (*self.sources, source)
        values = {k: v.get("setting_value", "") for file in files for k, v in file.schema.get("settings", {}).items()}
        settings = {name: SimpleNamespace(setting_value=value) for name, value in values.items()}
        return PatternResolver(SimpleNamespace(schema=SimpleNamespace(settings=settings)))

    def uri(self, section: str, name: str, definition: Definition | None = None) -> str:
        """The element's URI as the schema writes it, which is most often a CURIE."""
        definition = self.sections[section][name] if definition is None else definition
        if _URI_KEYS[section] in definition:
            return str(definition[_URI_KEYS[section]])
        schema = self.source_of(definition).schema
        local_name = underscore(name) if section == "slots" else camelcase(name)
        if "default_prefix" in schema and "://" not in schema["default_prefix"]:
            return f"{schema['default_prefix']}:{local_name}"
        return re.sub(r"(?<![/#_:])$", "/", schema.get("default_prefix", schema["id"])) + str(local_name)

    def expanded(self, uri: str) -> str:
        prefix, colon, local_name = uri.partition(":")
        is_curie = colon and ":" not in local_name and prefix in self._prefixes
        return self._prefixes[prefix] + local_name if is_curie else uri

    def shortened(self, uri: str) -> str:
        fitting = (prefix for prefix, start in self._prefixes.items() if uri.startswith(start))
        prefix = max(fitting, key=lambda prefix: len(self._prefixes[prefix]), default=None)
        return uri if prefix is None else f"{prefix}:{uri.removeprefix(self._prefixes[prefix])}"

    @functools.cached_property
    def _prefixes(self) -> dict[str, str]:
        namespaces = Namespaces()
        for name in self.entry.get("default_curi_maps", ()):
            try:
                namespaces.add_prefixmap(name, include_defaults=False)
            except (ValueError, OSError):
                self.problems.warn(self.entry.at("default_curi_maps"), f"LinkML has no prefix map {name}")
        own = (
            (k, v.get("prefix_reference")) for file in self.sources for k, v in file.schema.get("prefixes", {}).items()
        )
        return {str(prefix): str(start) for prefix, start in (*namespaces.items(), *own) if start}


def closure(start: str, step: Callable[[str], Iterable[str]]) -> list[str]:
    """All that `step` leads to, in the order in which LinkML's SchemaView finds it."""
    found, pending = {start: None}, [start]
    while pending:
        for name in step(pending.pop()):
            if name not in found:
                found[name] = None
                pending.append(name)
    return list(found)


def _refine(slot: Definition, usage: Definition) -> None:
    for key, value in usage.items():
        if key not in _TIGHTEST or key not in slot or _replaces(key, value, slot[key]):
            slot.take(key, usage)


def _replaces(key: str, bound: Any, inherited: Any) -> bool:
    """The tighter bound holds. A number and a date cannot be compared, so then the later definition does."""
    if isinstance(bound, str) != isinstance(inherited, str):
        return True
    if isinstance(bound, str):
        bound, inherited = moment(bound), moment(inherited)
    return bool(_TIGHTEST[key](inherited, bound) == bound)
