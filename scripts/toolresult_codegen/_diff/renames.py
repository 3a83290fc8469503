"""What each class, slot and enum value of the old schema is called in the new one. It goes only by what they say."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from linkml_runtime.utils.formatutils import underscore

from .._model import REPLACEMENT, Alias, Class, Model, Slot


class Rename(NamedTuple):
    """With `is_announced`, the old name is only deprecated, and still works."""

    new_name: str
    is_announced: bool = False


class _Named(NamedTuple):
    """`names` are those by which an alias may call it, and `uris` those by which a replacement may too."""

    definition: Mapping[str, Any]
    names: frozenset[str]
    uris: frozenset[str]


class Renames:
    """Each table is by the old names: `slots` by class and then slot, and `values` by enum and then value."""

    def __init__(self, old: Model, new: Model) -> None:
        self.old = old
        self.new = new
        self._prefixes = _prefixes(old) | _prefixes(new)
        self.elements = self._find(self._elements(old, old.classes), self._elements(new, new.classes))
        self.elements |= self._find(self._elements(old, old.aliases), self._elements(new, new.aliases))
        # A shared slot may stay in the schema to name its replacement, though no class has it any more.
        retired = {name: element.definition for name, element in new.elements["slots"].items()}
        self.slots: dict[str, dict[str, Rename]] = {}
        for name, cls in old.classes.items():
            if counterpart := new.classes.get(self.element(name)):
                self.slots[name] = self._find(self._slots(old, cls), self._slots(new, counterpart), retired)
        self.values: dict[str, dict[str, Rename]] = {}
        for name, enum in old.aliases.items():
            if new_enum := new.aliases.get(self.element(name)):
                self.values[name] = self._find(self._values(enum), self._values(new_enum))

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

    def _find(
        self, old: dict[str, _Named], new: dict[str, _Named], retired: Mapping[str, Mapping[str, Any]] | None = None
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
            claims = _aliased_as(element, old, new)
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


def _aliased_as(gone: _Named, old: dict[str, _Named], new: dict[str, _Named]) -> set[str]:
    """The new elements that have its name among their aliases, in either schema."""
    found = set()
    for name, element in new.items():
        aliases = list(element.definition.get("aliases", ()))
        if name in old:
            aliases += old[name].definition.get("aliases", ())
        if not gone.names.isdisjoint(map(str, aliases)):
            found.add(name)
    return found


def _prefixes(model: Model) -> dict[str, str]:
    prefixes = {}
    for header in model.headers:
        for prefix, definition in header.get("prefixes", {}).items():
            prefixes[prefix] = definition.get("prefix_reference", "")
    return prefixes
