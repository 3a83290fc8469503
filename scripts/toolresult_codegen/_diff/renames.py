"""What each class, slot and enum value of the old schema is called in the new one. It never guesses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from linkml_runtime.utils.formatutils import underscore

from .._model import REPLACEMENT, Alias, Class, Model, Slot
from .._problems import SchemaError, suggestion


class Rename(NamedTuple):
    """With `is_announced`, the old name is only deprecated, and still works."""

    new_name: str
    is_announced: bool = False


class _Named(NamedTuple):
    """`names` are those by which an alias may call it, and `uris` those by which a replacement may too."""

    definition: Mapping[str, Any]
    names: frozenset[str]
    uris: frozenset[str]


class _Stated(NamedTuple):
    """One `--rename`. `by_class` has the old and the new slot's name, for `owner` and its subclasses."""

    option: str
    owner: str
    by_class: dict[str, tuple[str, str]]


class Renames:
    """Each table is by the old names: `slots` by class and then slot, and `values` by enum and then value.

    `slot_renames` are the values of `--rename`, each `CLASS.OLD=NEW`. A faulty one raises SchemaError.
    """

    def __init__(self, old: Model, new: Model, slot_renames: Sequence[str] = ()) -> None:
        self.old = old
        self.new = new
        self._prefixes = _prefixes(old) | _prefixes(new)
        self.elements = self._find(self._elements(old, old.classes), self._elements(new, new.classes), _aliased_as)
        self.elements |= self._find(self._elements(old, old.aliases), self._elements(new, new.aliases), _aliased_as)
        stated = self._stated(slot_renames)
        aliased_as = partial(_new_slots_aliased_as, old)
        # A shared slot may stay in the schema to name its replacement, though no class has it any more.
        retired = {name: element.definition for name, element in new.elements["slots"].items()}
        self.slots: dict[str, dict[str, Rename]] = {}
        for name, cls in old.classes.items():
            if counterpart := new.classes.get(self.element(name)):
                self.slots[name] = self._find(self._slots(old, cls), self._slots(new, counterpart), aliased_as, retired)
                self.slots[name] |= stated.get(name, {})
        self.values: dict[str, dict[str, Rename]] = {}
        for name, enum in old.aliases.items():
            if new_enum := new.aliases.get(self.element(name)):
                self.values[name] = self._find(self._values(enum), self._values(new_enum), _aliased_as)

    def element(self, name: str) -> str:
        """What a class, an enum or a union is now called."""
        return now_called(name, self.elements)

    def slot_counterparts(self, name: str) -> dict[str, Slot]:
        """The new slot for each old slot of a class that has one: by a rename, its name, its key or its attribute."""
        old, new = self.old.classes[name], self.new.classes[self.element(name)]
        by_name = {slot.name: slot for slot in new.slots}
        counterparts = {}
        for slot in old.slots:
            if counterpart := by_name.get(now_called(slot.name, self.slots[name])):
                counterparts[slot.name] = counterpart
        taken = {counterpart.name for counterpart in counterparts.values()}
        for trait in ("key", "attribute"):
            free = {getattr(slot, trait): slot for slot in new.slots if slot.name not in taken}
            for slot in old.slots:
                if slot.name not in counterparts and (counterpart := free.get(getattr(slot, trait))):
                    counterparts[slot.name] = counterpart
                    taken.add(counterpart.name)
        return counterparts

    def family(self, option: str, class_name: str) -> list[Class]:
        """The old class that an option names, by either of its names, and then its subclasses."""
        known = [*self.old.mixins, *self.old.classes]
        names = {self.element(name): name for name in known}
        names |= {self.old.type_names[name]: name for name in self.old.classes}
        names |= {name: name for name in known}
        if class_name not in names:
            raise _refusal(option, f"the old schema has no class {class_name}{suggestion(class_name, names)}")
        name = names[class_name]
        subclasses = [cls for cls in self.old.classes.values() if name in self.old.lineage(cls.name)[1:]]
        return [self.old.classes.get(name) or self.old.mixins[name], *subclasses]

    def _stated(self, slot_renames: Sequence[str]) -> dict[str, dict[str, Rename]]:
        """The renames that the user gave, by class and then slot. One for a subclass wins over one for its parent."""
        found = [self._stated_rename(text) for text in slot_renames]
        stated: dict[str, dict[str, Rename]] = {}
        first_given: dict[tuple[str, str], _Stated] = {}
        for given in sorted(found, key=lambda given: len(self.old.lineage(given.owner))):
            for name, (slot, new_name) in given.by_class.items():
                other = first_given.setdefault((given.owner, slot), given)
                if other.by_class.get(name, (slot, new_name)) != (slot, new_name):
                    raise _refusal(given.option, f"{other.option} gives the slot another name; keep one of the two")
                stated.setdefault(name, {})[slot] = Rename(new_name)
        return stated

    def _stated_rename(self, text: str) -> _Stated:
        option = f"--rename {text}"
        element, _, new_name = text.partition("=")
        class_name, _, old_name = element.partition(".")
        if not (class_name and old_name and new_name):
            raise _refusal(option, "expected CLASS.OLD=NEW, such as Person.surname=family_name")
        family = self.family(option, class_name)
        slot = old_slot_named(option, family[0], old_name).name
        by_class = {}
        candidates: set[str] = set()
        for cls in family:
            counterpart = self.new.class_or_mixin(self.element(cls.name))
            new_slots = slots_by_spelling(counterpart) if counterpart else {}
            candidates.update(new_slots)
            if new_name in new_slots:
                by_class[cls.name] = slot, new_slots[new_name].name
        if not candidates:
            raise _refusal(
                option, f"the new schema has no class {class_name}; if it was renamed, say so in its aliases"
            )
        if not by_class:
            advice = suggestion(new_name, candidates)
            raise _refusal(option, f"{self.element(family[0].name)} has no slot {new_name} in the new schema{advice}")
        if old_name == new_name:
            raise _refusal(option, "the two names are the same")
        return _Stated(option, family[0].name, by_class)

    def _find(
        self,
        old: dict[str, _Named],
        new: dict[str, _Named],
        aliased_as: Callable[[_Named, dict[str, _Named], dict[str, _Named]], set[str]],
        retired: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> dict[str, Rename]:
        renames = {}
        for name, element in old.items():
            before = self._replacement(element.definition, new)
            if name in new:
                after = self._replacement(new[name].definition, new)
                if after is not None and after not in (before, name):
                    renames[name] = Rename(after, is_announced=True)
                continue
            after = self._replacement((retired or {}).get(name, {}), new)
            claims = aliased_as(element, old, new)
            if replacement := after or before:
                claims.add(replacement)
            if len(claims) == 1:
                renames[name] = Rename(claims.pop())
        return renames | self._reused_names(old, new, renames)

    def _reused_names(
        self, old: dict[str, _Named], new: dict[str, _Named], renames: dict[str, Rename]
    ) -> dict[str, Rename]:
        """In a chain or a swap, an old name is in the new schema too, but as the replacement of another element."""
        replacements = {}
        for name, element in old.items():
            if name not in new or REPLACEMENT in new[name].definition:
                continue
            replacement = self._replacement(element.definition, new)
            if replacement is not None and replacement != name:
                replacements[name] = replacement
        targets = {*replacements.values(), *(rename.new_name for rename in renames.values() if not rename.is_announced)}
        return {name: Rename(replacement) for name, replacement in replacements.items() if name in targets}

    def _replacement(self, definition: Mapping[str, Any], candidates: dict[str, _Named]) -> str | None:
        if REPLACEMENT not in definition:
            return None
        wanted = definition[REPLACEMENT]
        if wanted in candidates:
            return str(wanted)
        uri = self._expanded(wanted)
        found = [name for name, element in candidates.items() if wanted in element.names or uri in element.uris]
        return found[0] if len(found) == 1 else None

    def _expanded(self, uri: str) -> str:
        prefix, colon, local_name = uri.partition(":")
        return self._prefixes[prefix] + local_name if colon and prefix in self._prefixes else uri

    def _uris(self, model: Model, local_name: str, *stated: str | None) -> frozenset[str]:
        """Those that the element states, and the one that its name has under the schema's default prefix."""
        prefixes = [header["default_prefix"] for header in model.headers if "default_prefix" in header]
        uris = [*filter(None, stated), *(f"{prefix}:{local_name}" for prefix in prefixes)]
        return frozenset(map(self._expanded, uris))

    def _elements(self, model: Model, names: Iterable[str]) -> dict[str, _Named]:
        elements = model.elements["enums"] | model.elements["classes"]
        named = {}
        for name in names:
            uris = self._uris(model, model.definition_names[name], elements[name].uri, elements[name].full_uri)
            named[name] = _Named(elements[name].definition, frozenset([name]), uris)
        return named

    def _slots(self, model: Model, cls: Class) -> dict[str, _Named]:
        named = {}
        for slot in cls.slots:
            uris = self._uris(model, underscore(slot.name), slot.definition.get("slot_uri"))
            named[slot.name] = _Named(slot.definition, frozenset([slot.name, slot.key]), uris)
        return named

    def _values(self, enum: Alias) -> dict[str, _Named]:
        named = {}
        for value, definition in enum.values.items():
            uris = [self._expanded(definition["meaning"])] if "meaning" in definition else []
            named[value] = _Named(definition, frozenset([value]), frozenset(uris))
        return named


def now_called(name: str, renames: Mapping[str, Rename]) -> str:
    """The name itself, if it still works."""
    rename = renames.get(name)
    return name if rename is None or rename.is_announced else rename.new_name


def slots_by_spelling(cls: Class) -> dict[str, Slot]:
    """An option may call a slot by its name or by its key."""
    return cls.by_key | {slot.name: slot for slot in cls.slots}


def old_slot_named(option: str, cls: Class, name: str) -> Slot:
    """The slot that an option names. Raises SchemaError if the class has none."""
    slots = slots_by_spelling(cls)
    if name not in slots:
        raise _refusal(option, f"{cls.name} has no slot {name} in the old schema{suggestion(name, slots)}")
    return slots[name]


def _refusal(option: str, message: str) -> SchemaError:
    return SchemaError(f"error: {option}: {message}")


def _has_alias(definition: Mapping[str, Any], element: _Named) -> bool:
    return not element.names.isdisjoint(map(str, definition.get("aliases", ())))


def _new_slots_aliased_as(old_model: Model, gone: _Named, old: dict[str, _Named], new: dict[str, _Named]) -> set[str]:
    """LinkML means an alias as a synonym, so it marks a rename only on a slot that the class did not have."""
    old_spellings = {name for slot in old.values() for name in slot.names}
    found = set()
    for name, slot in new.items():
        if not _has_alias(slot.definition, gone) or not old_spellings.isdisjoint(slot.names - gone.names):
            continue
        # The slot may have been there with this synonym, under another name or in another class.
        earlier = [each.definition for each in old.values() if each is not gone and _has_alias(slot.definition, each)]
        if shared := old_model.elements["slots"].get(name):
            earlier.append(shared.definition)
        if name not in old and not any(_has_alias(definition, gone) for definition in earlier):
            found.add(name)
    return found


def _aliased_as(gone: _Named, old: dict[str, _Named], new: dict[str, _Named]) -> set[str]:
    """The new elements that have its name among their aliases, in either schema."""
    found = set()
    for name, element in new.items():
        if _has_alias(element.definition, gone) or (name in old and _has_alias(old[name].definition, gone)):
            found.add(name)
    return found


def _prefixes(model: Model) -> dict[str, str]:
    prefixes = {}
    for header in model.headers:
        for prefix, definition in header.get("prefixes", {}).items():
            prefixes[prefix] = definition.get("prefix_reference", "")
    return prefixes
