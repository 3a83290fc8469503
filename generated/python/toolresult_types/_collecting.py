"""Find every independent fault of a value, where the classes stop at the first. `_faults` is built from these."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

from . import _choices, _deprecations, _entries, _unique
from ._error import ValidationError
from ._json import TOO_DEEP
from ._record import PARSED, Depth, Keys
from ._runtime import bad_field, mismatch, misspelling_of, unknown_key
from ._wording import pointer

Read = Callable[[Any, Depth], Any]
Errors = Iterator[ValidationError]


class Fault(NamedTuple):
    """With `is_key`, it is the last key of the path that is wrong, and not its value."""

    path: str
    message: str
    is_key: bool = False
    is_deprecation: bool = False


class Field(NamedTuple):
    """`required` has the words for what a missing value should have been."""

    read: Read
    required: str | None = None
    has_unique_keys: bool = False


Fields = dict[str, Field]


class _Table(NamedTuple):
    fields: Fields
    keys: Keys


class Target(NamedTuple):
    """A class that records can be checked as. `type_names` are the values of `@type` that name it."""

    read: Read
    keys: Keys
    type_names: Keys = frozenset()

    def without_type(self, data: Any) -> Any:
        """LinkML's tools write the class's name under `@type`, which is not a slot."""
        name = data.get("@type") if isinstance(data, dict) else None
        if not isinstance(name, str) or name not in self.type_names or "@type" in self.keys:
            return data
        return {key: value for key, value in data.items() if key != "@type"}

    def faults(self, data: Any, deprecations: _deprecations.Table | None = None) -> list[Fault]:
        """`data` is known to be JSON. If the class reads it, its only faults are the `deprecations` that it uses."""
        try:
            value = self.read(data, PARSED)
            uses = _deprecations.uses_in(value, data, deprecations) if deprecations else ()
            return [Fault(*use, is_deprecation=True) for use in uses]
        except ValidationError as error:
            return list(dict.fromkeys(_faults_of(error)))
        except RecursionError:
            return [Fault("", TOO_DEEP)]


class _Faults(ValidationError):
    """Several faults. For a list or a dictionary, `sound_items` has the items that could be read, by index or key."""

    def __init__(self, faults: list[Fault], sound_items: Any = None) -> None:
        super().__init__(faults[0].message, faults[0].path)
        self.faults = faults
        self.sound_items = sound_items


def _faults_of(error: ValidationError, *steps: str | int) -> list[Fault]:
    """The error's faults, as seen from `steps` further out."""
    faults = error.faults if isinstance(error, _Faults) else [Fault(error.path, error.message)]
    start = pointer(*steps)
    return [Fault(start + fault.path, fault.message, fault.is_key) for fault in faults]


class Reader:
    """Stands in for one generated class. That class gives the verdict, and only what it refuses is looked into."""

    _IS_OPEN: ClassVar[bool] = False

    @staticmethod
    def _read_to_first_fault(data: Any, depth: Depth) -> Any:
        raise NotImplementedError

    @staticmethod
    def _fields() -> Fields:
        raise NotImplementedError

    @staticmethod
    def _broken_conditions(data: Any, faulty: set[str]) -> Errors:
        """A condition on a `faulty` key is left out, since it counts on a value of the right kind."""
        return iter(())

    @classmethod
    @functools.cache
    def _table(cls) -> _Table:
        """Built when it is first needed, since the fields name readers that are defined further down."""
        fields = cls._fields()
        return _Table(fields, frozenset(fields))

    @classmethod
    def _read(cls, data: Any, depth: Depth) -> Any:
        try:
            return cls._read_to_first_fault(data, depth)
        except ValidationError as error:
            first = error
        if isinstance(data, dict):
            try:
                # As a choice of one, so that what is tried on the way is remembered.
                _choices.read_first(data, depth, cls._raise_all)
            except RecursionError:
                raise first from None
        raise first

    @classmethod
    def _raise_all(cls, data: dict[str, Any], depth: Depth) -> None:
        fields, keys = cls._table()
        faults: list[Fault] = []
        faulty = set()
        misspelt = set()
        for key, field in fields.items():
            if key not in data and field.required is not None:
                found = _faults_of(bad_field(data, key, field.required, keys))
                misspelt.add(misspelling_of(key, data, keys))
            else:
                found = _faults_of_field(key, field, data.get(key), depth)
            if found:
                faults += found
                faulty.add(key)
        if not cls._IS_OPEN:
            for key in data:
                if key not in keys and key not in misspelt:
                    error = unknown_key({key: None}, keys)
                    faults.append(Fault(error.path, error.message, is_key=True))
                    faulty.add(key)
        for error in cls._broken_conditions(data, faulty):
            faults += _faults_of(error)
        if faults:
            raise _Faults(faults)


def _faults_of_field(key: str, field: Field, value: Any, depth: Depth) -> list[Fault]:
    if isinstance(value, _entries.Key) or (value is None and field.required is None):
        return []
    faults = []
    try:
        items = field.read(value, depth)
    except ValidationError as error:
        faults = _faults_of(error, key)
        items = error.sound_items if isinstance(error, _Faults) else None
    if field.has_unique_keys:
        for repeat in _unique.repeats(items, key):
            faults += _faults_of(repeat)
    return faults


def read_best_fit(data: Any, depth: Depth, *readers: type[Reader]) -> Any:
    """If no class fits, the faults are those of the class that knows most of the keys."""
    candidates = [(reader._read_to_first_fault, reader._table().keys) for reader in readers]
    try:
        return _choices.read_best_fit(data, depth, *candidates)
    except ValidationError:
        likeliest = max(readers, key=lambda reader: len(reader._table().keys.intersection(data)))
    return likeliest._read(data, depth)


def _read_each(read: Read, pairs: Iterable[tuple[str | int, Any]], depth: Depth) -> dict[str | int, Any]:
    items: dict[str | int, Any] = {}
    faults: list[Fault] = []
    for step, value in pairs:
        try:
            items[step] = read(value, depth)
        except ValidationError as error:
            faults += _faults_of(error, step)
    if faults:
        raise _Faults(faults, items)
    return items


def read_list(read: Read, values: list[Any], depth: Depth) -> Any:
    return _read_each(read, enumerate(values), depth)


def read_nested(read: Read, value: Any, depth: Depth) -> Any:
    if not isinstance(value, list):
        return read(value, depth)
    return read_list(functools.partial(read_nested, read), value, depth)


def read_entries(read: Read, data: dict[str, Any], depth: Depth, *, key: str, simple: str | None) -> Any:
    readings = _entries.spelled_out(data, key, simple)

    def read_entry(name: str, depth: Depth) -> Any:
        failures = []
        for form, whole in readings[name]:
            try:
                return read(whole, depth)
            except ValidationError as error:
                unwritten = pointer(simple or "") if form == "simple" else ""
                failures.append(
                    [fault._replace(path=fault.path.removeprefix(unwritten)) for fault in _faults_of(error)]
                )
        raise _Faults(failures[0]) if failures else mismatch("an object", data[name])

    return _read_each(read_entry, ((name, name) for name in data), depth)


def miscounted(expected: str, value: Any, read_items: Callable[[], Any]) -> Any:
    """Raise for a list or a dictionary of the wrong length or with an item twice, and for its items' faults too."""
    faults = _faults_of(mismatch(expected, value))
    try:
        items = read_items()
    except _Faults as error:
        faults += error.faults
        items = error.sound_items
    raise _Faults(faults, items)
