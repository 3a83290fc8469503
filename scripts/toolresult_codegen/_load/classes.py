"""Build the model's classes and their slots."""

import dataclasses
from collections.abc import Iterator

from .._model import Class, Range, Scalar, Slot, UniqueKey, deprecation_of
from .._problems import suggestion
from .conditions import Conditions
from .defaults import default_value
from .definitions import Definition
from .naming import attribute_names
from .ranges import Ranges
from .schema import Schema, key_of


class Classes:
    def __init__(self, schema: Schema, ranges: Ranges, conditions: Conditions) -> None:
        self._schema = schema
        self._problems = schema.problems
        self._ranges = ranges
        self._conditions = conditions

    def build(self, name: str, ancestor: Class | None) -> Class:
        """`ancestor` is the nearest by is_a, which may be a mixin.

        The class's `parent` and the simplest form of its conditions are left for when all classes are known.
        """
        definition = self._schema.classes[name]
        induced = self._schema.class_slots(name)
        attributes = attribute_names(self._schema, induced, ancestor)
        slots = [self._slot(name, slot_name, attributes[slot_name], slot) for slot_name, slot in induced.items()]
        extra = definition.get("extra_slots", {})
        return Class(
            name=name,
            description=description_of(definition),
            source=self._schema.source_of(definition).schema["id"],
            parent=None,
            abstract=bool(definition.get("abstract")),
            # Like LinkML's validator, this does not look at parents.
            is_open=extra.get("allowed", "range_expression" in extra),
            # A tag comes first, so that an object of the wrong class is reported as that.
            slots=tuple(sorted(slots, key=lambda slot: slot.constant is None)),
            condition=self._conditions.of_class(name),
            unique_keys=tuple(self._unique_keys(name)),
            members=self._ranges.members(name),
            annotations=_annotations(definition),
            deprecation=deprecation_of(definition),
        )

    def _slot(self, owner: str, name: str, attribute: str, induced: Definition) -> Slot:
        slot = induced.copy()
        declared_in = slot.pop("owner")
        if "range" not in slot:
            slot["range"] = self._schema.default_range
            if "default_range" in self._schema.entry:
                slot.places["range"] = self._schema.entry.at("default_range")
        key = key_of(name, slot)
        if slot.get("alias", key) != key:
            message = f"the key is {key}, as LinkML's validator has it, and not the alias {slot['alias']}"
            self._problems.warn(slot.at("alias"), message, kind="an alias that is respelled")
        self._ranges.require_defined(slot)
        range_ = self._ranges.of_slot(slot)
        designator = self._designator(owner, slot, range_) if slot.get("designates_type") else None
        is_identifier = bool(slot.get("identifier") or slot.get("key"))
        return Slot(
            name=name,
            key=key,
            attribute=attribute,
            uri=self._schema.expanded(self._schema.uri("slots", name, slot)),
            description=description_of(slot),
            range=designator or range_,
            condition=self._conditions.of_slot(slot),
            required=is_identifier or self._conditions.presence(slot) == "PRESENT" or slot.get("required", False),
            default=default_value(self._schema, owner, name, slot, designator or range_),
            is_designator=designator is not None,
            is_identifier=is_identifier,
            annotations=_annotations(slot),
            declared_in=declared_in,
            definition=slot,
        )

    def _designator(self, owner: str, slot: Definition, range_: Range) -> Scalar | None:
        schema = self._schema
        if (
            not isinstance(range_, Scalar)
            or range_.kind != "string"
            or slot["range"] in (*schema.enums, *schema.classes)
        ):
            feature = "designates_type on anything but one string, uri or uriorcurie"
            self._problems.unenforced(slot.at("designates_type"), feature)
            return None
        types = schema.ancestors("types", slot["range"]) if slot["range"] in schema.types else ["string"]
        uri = schema.uri("classes", owner)
        if "uri" in types:
            values = [schema.expanded(uri)]
        elif "uriorcurie" in types:
            values = [uri, schema.shortened(uri), schema.expanded(uri)]
        else:
            values = [owner if "string" in types else uri]
        # An abstract class has no value of its own to narrow its descendants to.
        is_open = schema.classes[owner].get("abstract") and owner not in self._ranges.members(owner)
        return dataclasses.replace(range_, choices=None if is_open else tuple(dict.fromkeys(values)))

    def _unique_keys(self, name: str) -> Iterator[UniqueKey]:
        slots = self._schema.class_slots(name)
        for owner in self._schema.ancestors("classes", name):
            for key_name, key in self._schema.classes[owner].get("unique_keys", {}).items():
                names = key.get("unique_key_slots", [])
                if missing := [slot for slot in names if slot not in slots]:
                    message = (
                        f"the unique key {key_name} is not enforced, since {missing[0]} is not a slot of the class"
                    )
                    self._problems.warn(key.place, message + suggestion(missing[0], slots), kind="stray unique key")
                elif names:
                    keys = tuple(key_of(slot, slots[slot]) for slot in names)
                    yield UniqueKey(owner, key_name, keys, key.get("consider_nulls_inequal", False))


def description_of(definition: Definition) -> str:
    return str(definition.get("description", "")).strip()


def _annotations(definition: Definition) -> dict[str, str]:
    return {tag: str(annotation.get("value", "")) for tag, annotation in definition.get("annotations", {}).items()}
