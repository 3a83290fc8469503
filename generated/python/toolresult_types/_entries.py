"""Lists that are inlined as dictionaries: each object stands under its identifier, in one of four forms."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from ._choices import remembered
from ._error import ValidationError
from ._json import within
from ._record import Depth
from ._runtime import mismatch, write_any
from ._wording import pointer

_Form = Literal["full", "compact", "simple", "null"]
"""With the identifier; without it; only the value of the one other slot; or nothing at all."""


class Key(str):
    """A dictionary's key in the place of an identifier. Like LinkML's validator, a class takes it unchecked."""

    def as_text(self) -> str:
        return str(self)

    def as_number(self) -> int | str:
        is_number = self.removeprefix("-").isdecimal() and len(self) < 100 and str(int(self)) == self
        return int(self) if is_number else str(self)


class Entries(dict[str, Any]):
    """A dict that remembers the form in which each of its objects came."""

    _key = ""
    _simple: str | None = None
    _forms: Mapping[str, _Form] = {}

    def to_dict(self) -> dict[str, Any]:
        return {name: self._entry(name, write_any(item)) for name, item in self.items()}

    def key_of_short_entry(self, name: str) -> str | None:
        """The slot whose value the entry came as, if it came as just that."""
        return self._simple if self._forms.get(name) == "simple" else None

    def _entry(self, name: str, data: dict[str, Any]) -> Any:
        """The object in its old form, or in the next that still holds all of it."""
        form = self._forms.get(name, "full")
        if form == "full" or str(data.get(self._key)) != name:
            return data
        del data[self._key]
        if form == "simple" and data.keys() == {self._simple}:
            return data[self._simple or ""]
        return None if form == "null" and not data else data


def read_entries(
    read: Callable[[Any, Depth], Any], data: dict[str, Any], depth: Depth, *, key: str, simple: str | None
) -> Entries:
    entries, forms = Entries(), {}
    for name, readings in spelled_out(data, key, simple).items():
        errors = []
        for form, whole in readings:
            try:
                entries[name], forms[name] = read(whole, depth if form == "simple" else depth + 1), form
                break
            except ValidationError as error:
                path = error.path.removeprefix(pointer(simple or "")) if form == "simple" else error.path
                errors.append(ValidationError(error.message, path))
        else:
            raise within(errors[0] if errors else mismatch("an object", data[name]), name) from None
    entries._key, entries._simple, entries._forms = key, simple, forms
    return entries


def spelled_out(data: dict[str, Any], key: str, simple: str | None) -> dict[str, list[tuple[_Form, Any]]]:
    def spell_out(entries: dict[str, Any]) -> dict[str, list[tuple[_Form, Any]]]:
        return {name: list(_readings(name, value, key, simple)) for name, value in entries.items()}

    return remembered((key, simple), data, spell_out)


def _readings(name: str, value: Any, key: str, simple: str | None) -> Iterator[tuple[_Form, Any]]:
    """Each form that the entry could be in, with the whole object that it would then stand for."""
    if isinstance(value, dict):
        yield ("full", value) if key in value else ("compact", {key: Key(name), **value})
    if value is None:
        yield "null", {key: Key(name)}
    if simple is not None:
        yield "simple", {key: Key(name), simple: value}
