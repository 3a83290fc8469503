"""The Markdown reference: LinkML's documentation generator, with templates that take their facts from the model."""

import copy
import re
import tempfile
from pathlib import Path
from typing import Any

import jinja2
from linkml.generators.docgen import DocGenerator

from .._load.sources import Sources
from .._model import AnyOf, JsonValue, ListOf, Model, Range, Scalar, Slot, leaves, options_of
from .._names import type_name

_FOLDERS = {"class_definition": "classes", "enum_definition": "enums", "slot_definition": "slots"}


def reference_pages(sources: Sources, model: Model, templates: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        _Reference(sources, model, templates).serialize(folder)
        pages = {page.relative_to(folder).as_posix(): page for page in Path(folder).rglob("*.md")}
        return {name: page.read_text(encoding="utf-8").strip() + "\n" for name, page in pages.items()}


def text(value: object) -> str:
    """Text from a schema as one line of Markdown that shows just that text."""
    line = " ".join(str(value or "").split())
    line = re.sub(r"[\\`*\[\]{}]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|(?<=^\d)\.", r"\\\g<0>", line)
    return re.sub(r"[&<>|~]", lambda found: f"&#{ord(found[0])};", line)


def fenced(source: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", source)))
    return f"{fence}yaml\n{source.rstrip()}\n{fence}"


def label(key: str) -> str:
    """A key as text in a diagram, where punctuation is syntax."""
    return re.sub(r"\W", "_", key)


def cardinality(slot: Slot) -> str:
    """How many values the slot has. A required list may still be empty, and so starts at 0."""
    options = options_of(slot.range)
    counts = [(option.minimum, option.maximum) if isinstance(option, ListOf) else (1, 1) for option in options]
    least = min(low for low, _ in counts) if slot.required else 0
    highs = [high for _, high in counts if high is not None]
    most = str(max(highs)) if len(highs) == len(counts) else "*"
    return most if most == str(least) else f"{least}..{most}"


def _limits(range_: Range) -> list[str]:
    match range_:
        case ListOf(item, minimum):
            return [*([f"at least {minimum} in the list"] if minimum else []), *_limits(item)]
        case Scalar(minimum=minimum, maximum=maximum, pattern=pattern):
            named = {"minimum": minimum, "maximum": maximum, "pattern": pattern}
            return [f"{name} {text(str(value))}" for name, value in named.items() if value is not None]
    return []


class _Reference(DocGenerator):  # type: ignore[misc]
    def __init__(self, sources: Sources, model: Model, templates: Path) -> None:
        self.model = model
        view = sources.view()
        super().__init__(
            view.schema,
            importmap=view.importmap,
            mergeimports=False,  # Keeps each element's source schema.
            subfolder_type_separation=True,  # Else Annotations.md and annotations.md collide on macOS and Windows.
            template_directory=str(templates / "docs"),
        )

    def customize_environment(self, env: jinja2.Environment) -> None:
        env.trim_blocks = env.lstrip_blocks = True
        env.filters |= {"text": text, "fenced": fenced, "cardinality": cardinality, "node": type_name}
        env.filters["label"] = label
        env.globals["model"] = self.model

    def name(self, element: Any) -> str:
        return re.sub(r"[^\w.-]|^\.", "_", super().name(element))

    def uri(self, element: Any, expand: bool = True) -> str:
        """Unlike the stock method, this leaves the page's folder out of the URI."""
        return str(self.schemaview.get_uri(element, expand=expand))

    def named(self, name: str) -> Any:
        """The class, enum or type of that name. A slot may share it, as `uri` does."""
        view = self.schemaview
        return view.get_class(name) or view.get_enum(name) or view.get_type(name)

    def page(self, element: Any) -> str:
        return f"{_FOLDERS.get(type(element).class_name, 'types')}/{self.name(element)}"

    def link_to(self, element: Any, root: str = "../") -> str:
        if self._is_external(element):
            return text(element.name)
        return f"[{text(element.name)}]({root}{self.page(element)}.md)"

    def induced_yaml(self, element: Any) -> str:
        """The class with all its slots spelled out. A slot that lists its options does not get the default range."""
        view = self.schemaview
        induced = copy.deepcopy(element)
        induced.slots = []
        for slot in map(copy.copy, view.class_induced_slots(element.name)):
            if (slot.any_of or slot.all_of) and slot.range == view.schema.default_range:
                slot.range = None
            slot.domain_of = []
            induced.attributes[slot.name] = slot
        return str(self.yaml(induced))

    def range_text(self, range_: Range, *, is_option: bool = False) -> str:
        match range_:
            case JsonValue(takes_lists):
                return "any JSON value" if takes_lists else "any JSON value but a list"
            case ListOf(item):
                return ("a list of " if is_option else "") + self.range_text(item)
            case AnyOf(options):
                return " or ".join(self.range_text(option, is_option=True) for option in options)
        return self.link_to(self.named(range_.name))

    def demands(self, slot: Slot) -> str:
        """What a slot asks of its value beyond cardinality and range."""
        notes = ["required"] if slot.required else []
        for leaf in leaves(slot.range):
            alias = self.model.aliases.get(getattr(leaf, "name", ""))
            if isinstance(leaf, Scalar) and leaf.choices and not (alias and alias.range == leaf):
                notes.append("equals " + " or ".join(map(text, leaf.choices)))
        notes += [limit for option in options_of(slot.range) for limit in _limits(option)]
        if slot.default is not None:
            notes.append(f"default {text(str(slot.default))}")
        notes += [f"{text(tag)} {text(value)}" for tag, value in slot.annotations.items()]
        return ", ".join(notes)

    def targets(self, slot: Slot) -> list[Any]:
        """The classes and enums that a slot leads to."""
        names = dict.fromkeys(leaf.name for leaf in leaves(slot.range) if not isinstance(leaf, JsonValue))
        return [self.named(name) for name in names if name not in self.schemaview.all_types()]

    def slots_of(self, name: str) -> tuple[Slot, ...]:
        return self.model.classes[name].slots if name in self.model.classes else self.model.mixin_slots.get(name, ())

    def declared_in(self, class_name: str, slot: Slot) -> Any:
        view = self.schemaview
        owners = (name for name in view.class_ancestors(class_name) if slot.name in view.class_slots(name, direct=True))
        return view.get_class(next(owners))

    def uses_of_slot(self, name: str) -> list[tuple[Any, Slot]]:
        return [(cls, slot) for cls, slot in self._uses() if slot.name == name]

    def uses_of_range(self, name: str) -> list[tuple[Any, Slot]]:
        return [
            (cls, slot)
            for cls, slot in self._uses()
            if name in (getattr(leaf, "name", None) for leaf in leaves(slot.range))
        ]

    def _uses(self) -> list[tuple[Any, Slot]]:
        return [(cls, slot) for cls in self.schemaview.all_classes().values() for slot in self.slots_of(cls.name)]
