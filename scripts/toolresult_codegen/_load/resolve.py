"""Turn a schema's files into the typed model, collecting every problem on the way."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

from linkml.generators.common.type_designators import get_type_designator_value, get_uriorcurie_type_designator_values
from linkml_runtime.utils.formatutils import underscore

from .._model import Alias, Class, Instance, JsonObject, Model, Range, Scalar, SchemaError, Slot, leaves
from .._names import attribute_name, type_name
from . import support
from .conditions import check_union, needed_keys
from .defaults import default_value
from .ranges import Ranges
from .sources import Sources


def resolve(sources: Sources) -> Model:
    try:
        return _Resolver(sources).model()
    except (ValueError, TypeError, KeyError, AttributeError, OSError) as error:
        # LinkML reports a malformed definition with any of these.
        raise SchemaError(f"{sources.entry.path}: LinkML cannot read this schema: {error}") from None


class _Resolver:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._view = sources.view()
        self._ranges = Ranges(self._view)
        self._problems: list[str] = []

    def model(self) -> Model:
        self._check_definitions()
        self._stop_on_problems()
        definitions = sorted(self._view.all_classes().values(), key=lambda c: len(self._lineage(c)))
        classes = {str(c.name): self._class(c) for c in definitions if self._is_dataclass(c)}
        borrowed = (file for file in self._sources.files if file.borrowed)
        model = Model(
            name=str(self._view.schema.name),
            description=_description(self._view.schema),
            root=self._sources.root,
            classes=classes,
            aliases={alias.name: alias for alias in self._aliases(classes)},
            mixin_slots={str(c.name): self._slots(c) for c in definitions if c.mixin},
            borrowed=frozenset(
                name for file in borrowed for name in (*file.section("classes"), *file.section("enums"))
            ),
        )
        self._check_distinct("Python name", ((name, type_name(name)) for name in (*classes, *model.aliases)))
        self._stop_on_problems()
        for definition in definitions:
            if definition.union_of:
                with self._at(f"class {definition.name}"):
                    check_union(definition, model)
        self._stop_on_problems()
        return model

    @contextlib.contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except SchemaError as error:
            self._problems += [f"{place}: {problem}" for problem in error.args]

    def _stop_on_problems(self) -> None:
        if self._problems:
            raise SchemaError(*dict.fromkeys(self._problems))

    def _check_definitions(self) -> None:
        view = self._view
        if view.schema.bindings:
            self._problems.append("bindings is not supported, so the generated classes would not enforce it")
        standard_types = {name for schema in view.all_schema() if schema.name == "types" for name in schema.types}
        for file in self._sources.files:
            for name in standard_types & {*file.section("types"), *file.section("enums"), *file.section("classes")}:
                self._problems.append(f"{name}: name clash with LinkML's type {name}; rename yours")
        for name, definition in view.all_types().items():
            with self._at(f"type {name}"):
                support.require_supported(definition, support.TYPE)
                if definition.typeof and definition.typeof not in view.all_types():
                    raise SchemaError(f"undefined type {definition.typeof} in typeof")
        for name, definition in view.all_enums().items():
            with self._at(f"enum {name}"):
                support.require_supported(definition, support.ENUM)
        for name, definition in view.all_classes().items():
            with self._at(f"class {name}"):
                self._check_class(definition)

    def _check_class(self, definition: Any) -> None:
        view = self._view
        support.require_supported(definition, support.UNION if definition.union_of else support.CLASS)
        if definition.extra_slots and definition.extra_slots.range_expression:
            raise SchemaError("extra_slots with a range_expression is not supported")
        for parent in filter(None, [definition.is_a, *definition.mixins]):
            if parent not in view.all_classes():
                raise SchemaError(f"undefined class {parent} in is_a or mixins")
            if view.get_class(parent).union_of:
                raise SchemaError(f"is_a or mixins cannot name the union {parent}; add to its union_of")
            if view.get_class(parent).any_of and not definition.any_of:
                raise SchemaError(f"LinkML does not hand down the any_of of {parent}; repeat it here")
        self._lineage(definition)
        for name in definition.slots:
            if view.get_slot(name, attributes=False) is None:
                raise SchemaError(f"undefined slot {name}")
        if not self._problems and (
            stray := sorted(set(definition.slot_usage) - set(view.class_slots(definition.name)))
        ):
            raise SchemaError(f"slot_usage names {stray[0]}, which is not one of its slots")

    def _lineage(self, definition: Any) -> list[Any]:
        """The class's `is_a` ancestors, nearest first."""
        ancestors: list[Any] = []
        while definition.is_a and (definition := self._view.get_class(definition.is_a)):
            if any(definition is seen for seen in ancestors):
                raise SchemaError(f"is_a goes in a circle through {definition.name}")
            ancestors.append(definition)
        return ancestors

    def _is_dataclass(self, definition: Any) -> bool:
        return not (definition.mixin or definition.union_of or self._ranges.is_free_form(definition.name))

    def _slots(self, definition: Any) -> tuple[Slot, ...]:
        slots = []
        for induced in self._view.class_induced_slots(definition.name):
            with self._at(f"class {definition.name}, slot {induced.name}"):
                slots.append(self._slot(induced, definition))
        # A tag comes first, so that an object of the wrong class is reported as that.
        return tuple(sorted(slots, key=lambda slot: slot.constant is None))

    def _class(self, definition: Any) -> Class:
        name = str(definition.name)
        slots = self._slots(definition)
        self._check_distinct(f"key in class {name}", ((slot.name, slot.key) for slot in slots))
        self._check_distinct(f"attribute in class {name}", ((slot.name, slot.attribute) for slot in slots))
        needs_one_of: tuple[str, ...] = ()
        with self._at(f"class {name}"):
            needs_one_of = needed_keys(definition, slots, self._ranges)
        instance = self._ranges.of_class(name)
        assert isinstance(instance, Instance)
        return Class(
            name=name,
            description=_description(definition),
            source=str(definition.from_schema),
            parent=next((str(c.name) for c in self._lineage(definition) if self._is_dataclass(c)), None),
            abstract=bool(definition.abstract),
            is_open=self._ranges.is_open(name),
            slots=slots,
            needs_one_of=needs_one_of,
            members=instance.members,
            annotations=_annotations(definition),
        )

    def _slot(self, slot: Any, owner: Any) -> Slot:
        support.require_supported(slot, support.SLOT)
        key = str(slot.alias or slot.name)
        if key != underscore(key):
            raise SchemaError(f"alias {key!r} is not supported: LinkML's validator would look for {underscore(key)}")
        range_ = self._ranges.of_slot(slot)
        if slot.designates_type:
            range_ = self._designator(slot, owner, range_)
        return Slot(
            name=str(slot.name),
            key=key,
            attribute=attribute_name(str(slot.name)),
            description=_description(slot),
            range=range_,
            required=bool(slot.required),
            default=default_value(slot.ifabsent, range_),
            is_designator=bool(slot.designates_type),
            annotations=_annotations(slot),
        )

    def _designator(self, slot: Any, owner: Any, range_: Range) -> Scalar:
        if not isinstance(range_, Scalar) or range_.kind != "string" or slot.range not in self._view.all_types():
            raise SchemaError("designates_type needs a single string, uri or uriorcurie")
        values = [get_type_designator_value(self._view, slot, owner)]
        if "uriorcurie" in self._view.type_ancestors(slot.range):
            values += get_uriorcurie_type_designator_values(self._view, owner)
        # An abstract class has no value of its own to narrow its descendants to.
        choices = None if owner.abstract else tuple(dict.fromkeys(map(str, values)))
        return dataclasses.replace(range_, choices=choices)

    def _aliases(self, classes: dict[str, Class]) -> Iterator[Alias]:
        for name, definition in self._view.all_enums().items():
            with self._at(f"enum {name}"):
                yield Alias(str(name), _description(definition), self._ranges.of_enum(str(name)))
        used = (leaf for cls in classes.values() for slot in cls.slots for leaf in leaves(slot.range))
        ranges = {leaf.name for leaf in used if isinstance(leaf, Instance)}
        for name, definition in self._view.all_classes().items():
            # A mixin is only a way to share slots, unless a slot has it as its range.
            if name not in classes and (not definition.mixin or name in ranges):
                with self._at(f"class {name}"):
                    if isinstance(range_ := self._ranges.of_class(str(name)), Instance | JsonObject):
                        yield Alias(str(name), _description(definition), range_)

    def _check_distinct(self, what: str, names: Iterable[tuple[str, str]]) -> None:
        owners: dict[str, str] = {}
        for name, derived in names:
            if (other := owners.setdefault(derived, name)) != name:
                self._problems.append(f"name clash: {other} and {name} both give {derived} as their {what}")


def _description(element: Any) -> str:
    return str(element.description or "").strip()


def _annotations(element: Any) -> dict[str, str]:
    # An induced slot holds them in a JsonObj, which lists its own private members too.
    tags = (tag for tag in element.annotations or () if not tag.startswith("_"))
    return {str(tag): str(element.annotations[tag].value) for tag in tags}
