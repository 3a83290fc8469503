"""The Markdown reference: a page for each element, and an index."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from linkml_runtime.utils.formatutils import camelcase, underscore

from .._model import (
    ALWAYS,
    AnyOf,
    Class,
    DictOf,
    Element,
    Instance,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Range,
    Rule,
    Scalar,
    Slot,
    deprecation_of,
    leaves,
    options_of,
    parts_of,
    walk,
)
from .._problems import Problem
from .merged import as_yaml
from .templates import environment
from .words import demand

_KINDS = {"classes": "class", "slots": "slot", "enums": "enum", "types": "type", "subsets": "subset"}


def reference_pages(model: Model, templates: Path) -> dict[str, str]:
    reference = _Reference(model)
    env = environment(templates / "docs")
    env.filters |= {
        "text": text,
        "fenced": fenced,
        "cardinality": cardinality,
        "node": model.type_names.get,
        "label": label,
        "deprecation_note": deprecation_note,
    }
    env.globals |= {"model": model, "gen": reference}
    pages = {"index": env.get_template("index.md.jinja2").render()}
    for header in model.headers:
        pages[f"schemas/{_file_name(header['name'])}"] = env.get_template("schema.md.jinja2").render(schema=header)
    for (section, name), page in reference.pages.items():
        template = env.get_template(f"{_KINDS[section]}.md.jinja2")
        pages[page] = template.render(name=name, element=model.elements[section].get(name))
    return {f"{page}.md": content.strip() + "\n" for page, content in pages.items()}


def text(value: object) -> str:
    """Text from a schema as one line of Markdown that shows just that text."""
    line = " ".join(str(value or "").split())
    line = re.sub(r"[\\`*\[\]{}]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|(?<=^\d)\.", r"\\\g<0>", line)
    return re.sub(r"[&<>|~]", lambda found: f"&#{ord(found[0])};", line)


def deprecation_note(definition: Mapping[str, Any]) -> str:
    """Empty unless the element is deprecated."""
    words = deprecation_of(definition)
    if words is None:
        return ""
    return f"**Deprecated:** {text(words)}" if words else "**Deprecated.**"


def fenced(definition: Mapping[str, Any]) -> str:
    source = as_yaml(definition)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}yaml\n{source.rstrip()}\n{fence}"


def label(key: str) -> str:
    """A key as text in a diagram, where punctuation is syntax."""
    return re.sub(r"\W", "_", key)


def cardinality(slot: Slot) -> str:
    """How many values the slot has. A required list may still be empty, and so starts at 0."""
    options = options_of(slot.range)
    counts = [(o.minimum, o.maximum) if isinstance(o, ListOf | DictOf) else (1, 1) for o in options]
    least = min(low for low, _ in counts) if slot.required else 0
    highs = [high for _, high in counts if high is not None]
    most = str(max(highs)) if len(highs) == len(counts) else "*"
    return most if most == str(least) else f"{least}..{most}"


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]|^\.|^$", "_", name)[:60]


def _limits(range_: Range) -> Iterator[str]:
    for inner in walk(range_):
        if isinstance(inner, ListOf) and inner.minimum:
            yield f"at least {inner.minimum} in the list"
        if isinstance(inner, ListOf) and inner.has_unique_items:
            yield "no item twice"
        if isinstance(inner, Scalar):
            named = {
                "minimum": inner.minimum,
                "maximum": inner.maximum,
                "not before": inner.earliest,
                "not after": inner.latest,
                "pattern": inner.pattern,
            }
            yield from (f"{name} {text(str(value))}" for name, value in named.items() if value is not None)


class _Reference:
    """What the templates ask of the model. It indexes the model once, so that time grows in step with the schema."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.classes = model.mixins | model.classes
        self.children: dict[str, list[str]] = {}
        self.uses: dict[tuple[str, str], list[tuple[str, Slot]]] = {}
        self._warnings: dict[tuple[str, str], list[Problem]] = {}
        for name in model.elements["classes"]:
            for parent in self.parents(name):
                self.children.setdefault(parent, []).append(name)
            for slot in self.classes[name].slots if name in self.classes else ():
                for key in (("slot", slot.name), *(("range", target) for target in _names(slot.range))):
                    self.uses.setdefault(key, []).append((name, slot))
        for problem in model.warnings:
            for subject in problem.place.path:
                self._warnings.setdefault(subject, []).append(problem)
        self.pages = dict(self._pages())

    def _pages(self) -> Iterator[tuple[tuple[str, str], str]]:
        elements = (element for section in self._model.elements.values() for element in section.values())
        keys = [(e.section, e.name) for e in elements if not (e.is_standard and e.section == "types")]
        taken = set()
        for section, name in dict.fromkeys([*keys, *(("slots", name) for kind, name in self.uses if kind == "slot")]):
            page = f"{section}/{_file_name(underscore(name) if section == 'slots' else camelcase(name))}"
            while page.lower() in taken:  # macOS and Windows ignore case.
                page += "_"
            taken.add(page.lower())
            yield (section, name), page

    def parents(self, name: str) -> list[str]:
        definition = self._model.elements["classes"][name].definition
        return list(filter(None, [definition.get("is_a"), *definition.get("mixins", ())]))

    def page(self, name: str, section: str = "") -> str | None:
        """Without a section, the page of the class, enum or type of that name."""
        sections = [section] if section else ["classes", "enums", "types"]
        return next(filter(None, (self.pages.get((section, name)) for section in sections)), None)

    def link(self, name: str, section: str = "", root: str = "../") -> str:
        page = self.page(name, section)
        return f"[{text(name)}]({root}{page}.md)" if page else text(name)

    def range_text(self, range_: Range, *, is_inner: bool = False) -> str:
        match range_:
            case JsonValue(takes_lists):
                return "any JSON value" if takes_lists else "any JSON value but a list"
            case ListOf(item):
                return ("a list of " if is_inner else "") + self.range_text(
                    item, is_inner=isinstance(item, ListOf | Nested)
                )
            case DictOf(item, key):
                return f"a dictionary of {self.range_text(item)} by {text(key)}"
            case Nested(item):
                return f"{self.range_text(item)}, in lists of any depth"
            case AnyOf(options):
                return " or ".join(self.range_text(option, is_inner=True) for option in options)
            case Instance(name):
                return f"{self.link(name)} (inlined)"
            case Scalar(name) if name in self._model.elements["classes"]:
                return f"{self.link(name)} (reference)"
        return self.link(range_.name)

    def demands(self, slot: Slot) -> str:
        """What a slot asks of its value beyond cardinality and range."""
        notes = [flag for flag in ("identifier", "key") if slot.definition.get(flag)]
        if slot.required:
            notes.append("required")
        for leaf in leaves(slot.range):
            if isinstance(leaf, Scalar) and leaf.choices and not self._model.is_whole_enum(leaf):
                notes.append("equals " + " or ".join(map(text, leaf.choices)))
        notes += _limits(slot.range)
        if slot.deprecation is not None:
            notes.append(deprecation_note(slot.definition))
        if slot.condition != ALWAYS:
            notes.append(f"must be {text(demand(slot.condition))}")
        if slot.default is not None:
            notes.append(f"default {text(str(slot.default))}")
        notes += [f"{text(tag)} {text(value)}" for tag, value in slot.annotations.items()]
        return ", ".join(notes)

    def conditions(self, cls: Class) -> Iterator[str]:
        for part in parts_of(cls.condition):
            yield f"{f'By {part.name}, it' if isinstance(part, Rule) else 'It'} must be {demand(part)}."
        for key in cls.unique_keys:
            yield f"No two in one list may have the same {' and '.join(key.keys)}."

    def targets(self, slot: Slot) -> list[str]:
        """The classes and enums that a slot leads to."""
        return [name for name in _names(slot.range) if self.page(name, "classes") or self.page(name, "enums")]

    def warnings(self, kind: str, name: str) -> list[Problem]:
        """Those of the element. A class also has those of the slots that it takes from elsewhere."""
        found = list(self._warnings.get((kind, name), ()))
        for slot in self.classes[name].slots if kind == "class" and name in self.classes else ():
            owners = ((), (("class", slot.declared_in),))
            found += (p for p in self._warnings.get(("slot", slot.name), ()) if p.place.path[:-1] in owners)
        return list(dict.fromkeys(found))

    def induced(self, element: Element) -> Mapping[str, Any]:
        """The class with all its slots spelled out. A slot that takes any JSON does not get the default range."""
        attributes = {}
        for slot in self.classes[element.name].slots if element.name in self.classes else ():
            has_options = slot.definition.keys() & {"any_of", "all_of", "exactly_one_of", "none_of"}
            hides_range = has_options and slot.definition["range"] == self._model.header.get("default_range", "string")
            attributes[slot.name] = {k: v for k, v in slot.definition.items() if k != "range" or not hides_range}
        own = {key: value for key, value in element.definition.items() if key not in ("slots", "slot_usage")}
        return {"name": element.name, **own} | ({"attributes": attributes} if attributes else {})


def _names(range_: Range) -> list[str]:
    return list(dict.fromkeys(leaf.name for leaf in leaves(range_) if not isinstance(leaf, JsonValue)))
