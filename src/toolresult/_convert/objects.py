"""Objects with fields, as a dict. Their packages are not imported.

Pydantic models and generated classes write their own JSON, but must leave alone what a model may not see whole.
"""

import copy
import dataclasses
import functools
import itertools
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from .._content.payload import BYTES
from .._requirements import is_older
from .markers import ABSENT, ShownAndStored

HIDDEN = "[hidden]"

_LEAST_PYDANTIC = "2.12"

_Swap = Callable[[Any], Any]
_HasConverter = Callable[[type], bool]
"""Whether a class has a converter of its own, which must then get its instances whole."""


def by_unique_name(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """A name that comes again gets a number, as in "id.1"."""
    values: dict[Any, Any] = {}
    for name, value in pairs:
        key = name
        repeats = 0
        while key in values:
            repeats += 1
            key = f"{name}.{repeats}"
        values[key] = value
    return values


def from_fields(value: Any) -> Any:
    if hasattr(type(value), "__attrs_attrs__"):
        return _from_attrs(value)
    names = _field_names(value)
    if names is None:
        return NotImplemented
    values = {name: getattr(value, name) for name in names if hasattr(value, name)}
    for name in _hidden_names(value.__class__) & values.keys():
        values[name] = ShownAndStored(HIDDEN, values[name])
    if not hasattr(type(value), "__pydantic_serializer__"):
        return values
    # A pydantic dataclass may have serializers, which often mask a secret.
    if type(value).__pydantic_decorators__.model_serializers:
        return _by_pydantic(value, None)
    with_serializer = {name for name in values if _has_serializer(type(value), name)}
    return values | _by_pydantic(value, with_serializer) if with_serializer else values


@functools.lru_cache(maxsize=1024)
def _hidden_names(cls: Any) -> frozenset[str]:
    """The fields with `repr=False`, which is how a class marks a secret."""
    fields = dict(getattr(cls, "__pydantic_fields__", {}))
    fields |= getattr(cls, "__pydantic_computed_fields__", {})
    names = {name for name, field in fields.items() if not field.repr}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls) if not field.repr}
    return frozenset(names)


def _hidden_inside(value: Any) -> Any:
    """Where the hidden fields are, at any depth, in the form of pydantic's `exclude`. True means all of it."""
    places: dict[Any, Any] = {}
    members: Iterable[tuple[Any, Any]]
    if isinstance(value, dict):
        members = value.items()
    elif isinstance(value, list | tuple | deque):
        members = enumerate(value)
    elif isinstance(value, set | frozenset):
        # Its members have no place that `exclude` could name.
        return any(map(_hidden_inside, value))
    elif not is_record(value):
        return places
    elif getattr(type(value), "__pydantic_root_model__", False):
        return _hidden_inside(value.root)
    else:
        places = dict.fromkeys(_hidden_names(value.__class__), True)
        members = _fields_of(value).items()
    for key, member in members:
        if key not in places and (inside := _hidden_inside(member)):
            places[key] = inside
    return places


def _fields_of(record: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(record):
        names = [field.name for field in dataclasses.fields(record)]
    else:
        names = [*vars(record), *(record.model_extra or {})]
    if decorators := getattr(type(record), "__pydantic_decorators__", None):
        names += decorators.computed_fields
    return {name: getattr(record, name, None) for name in names}


def _with_fields_hidden(value: Any, dump: Callable[[dict[Any, Any]], Any]) -> Any:
    """`dump` takes an `exclude`. Only pydantic knows where it writes a field, so two dumps are compared."""
    whole = dump({})
    places = _hidden_inside(value)
    return _hiding_the_rest(whole, dump(places)) if places else whole


def _hiding_the_rest(whole: Any, shown: Any) -> Any:
    if whole is shown:
        return whole
    if isinstance(whole, dict) and isinstance(shown, dict):
        marked = {}
        for key, item in whole.items():
            marked[key] = _hiding_the_rest(item, shown[key]) if key in shown else ShownAndStored(HIDDEN, item)
        return marked
    if isinstance(whole, list | tuple | deque) and type(shown) is type(whole):
        return [_hiding_the_rest(*pair) for pair in itertools.zip_longest(whole, shown)]
    return whole


def _from_attrs(value: Any) -> dict[str, Any]:
    """What is kept out of the repr, or masked in it, is often a secret."""
    values = {}
    for field in type(value).__attrs_attrs__:
        if field.repr and hasattr(value, field.name):
            inner = getattr(value, field.name)
            values[field.name] = field.repr(inner) if callable(field.repr) else inner
    return values


def _has_serializer(cls: Any, name: str) -> bool:
    for decorator in cls.__pydantic_decorators__.field_serializers.values():
        if name in decorator.info.fields or "*" in decorator.info.fields:
            return True
    field = cls.__pydantic_fields__.get(name)
    return field is not None and any(hasattr(note, "when_used") for note in field.metadata)


def _by_pydantic(value: Any, names: set[str] | None) -> Any:
    serializer = type(value).__pydantic_serializer__

    def dump(exclude: dict[Any, Any]) -> Any:
        options = {"include": names, "exclude": exclude or None, "by_alias": False, "warnings": False}
        try:
            return serializer.to_python(value, mode="json", **options)
        except ValueError:  # JSON mode refuses some values that we can carry.
            return serializer.to_python(value, **options)

    return _with_fields_hidden(value, dump)


def _field_names(value: Any) -> Iterable[str] | None:
    cls = type(value)
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls) if not _is_excluded(value, field.name)]
    if isinstance(value, SimpleNamespace):
        return vars(value)
    return getattr(cls, "__struct_fields__", None)


def _is_excluded(value: Any, name: str) -> bool:
    field = getattr(type(value), "__pydantic_fields__", {}).get(name)
    if field is None:
        return False
    _refuse_old_pydantic()
    return bool(field.exclude or (field.exclude_if and field.exclude_if(getattr(value, name))))


def _refuse_old_pydantic() -> None:
    version = getattr(sys.modules.get("pydantic"), "VERSION", _LEAST_PYDANTIC)
    if is_older(version, _LEAST_PYDANTIC):
        raise ImportError(f"an output of pydantic's needs version {_LEAST_PYDANTIC} or later, and found {version}")


def from_row(value: Any) -> Any:
    """A named tuple or a database's row, which is a sequence that knows its columns."""
    if not isinstance(value, Sequence):
        return NotImplemented
    row: Any = value
    if hasattr(type(row), "_fields"):
        return by_unique_name(zip(row._fields, row, strict=True))
    # The named tuples that are written in C, such as time.struct_time.
    if hasattr(type(row), "n_sequence_fields") and len(getattr(row, "__match_args__", ())) == len(row):
        return dict(zip(row.__match_args__, row, strict=True))
    if hasattr(type(row), "keys"):
        return by_unique_name(zip(row.keys(), row, strict=True))
    return NotImplemented


class HeldValue:
    """Stands in for a value while the object around it is written."""

    def __init__(self, value: Any) -> None:
        self.original = value

    def __getattr__(self, name: str) -> Any:
        # A serializer may read the value, but pydantic must not take this for the value itself.
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.original, name)

    def to_dict(self) -> Any:
        return self


def _is_generated(value: object) -> bool:
    return dataclasses.is_dataclass(value) and hasattr(value, "json_schema") and hasattr(value, "to_dict")


def is_record(value: object) -> bool:
    return not isinstance(value, type) and (dataclasses.is_dataclass(value) or hasattr(type(value), "model_copy"))


def dump_generated(value: Any, has_converter: _HasConverter) -> Any:
    if not _is_generated(value):
        return NotImplemented

    def hold(inner: Any) -> Any:
        if is_record(inner) and (has_converter(type(inner)) or _hidden_names(inner.__class__)):
            return HeldValue(inner)
        return inner

    return _hiding_meta(_swapped(value, hold).to_dict())


def dump_model(model: Any, has_converter: _HasConverter, is_registered: _HasConverter) -> Any:
    if not hasattr(type(model), "model_dump"):
        return NotImplemented
    _refuse_old_pydantic()
    by_alias = getattr(model, "model_config", {}).get("serialize_by_alias", True)
    by_token: dict[str, Any] = {}

    @functools.cache
    def unserialized() -> set[bytes]:
        return set(map(bytes, _bytes_in(model.model_dump(warnings=False))))

    has_infinity = False

    def hold(inner: Any) -> Any:
        nonlocal has_infinity
        if isinstance(inner, float) and math.isinf(inner):
            has_infinity = True
        # Pydantic would write bytes as text, use an iterator up, and open a result with all that it hides.
        if isinstance(inner, BYTES) and bytes(inner) in unserialized():
            return HeldValue(inner)
        if isinstance(inner, Iterator) or _is_generated(inner):
            return HeldValue(inner)
        if is_record(inner) and (hasattr(inner, "model_output") or has_converter(type(inner))):
            return HeldValue(inner)
        if isinstance(inner, str | int | float) and is_registered(type(inner)):
            return HeldValue(inner)
        if isinstance(inner, dict) and any(is_registered(type(key)) for key in inner):
            return HeldValue(inner)
        if isinstance(inner, set | frozenset) and _hidden_inside(inner):
            return HeldValue(inner)
        if _computed_with_held(inner, hold):
            return HeldValue(inner)
        return inner

    def token(inner: Any) -> str:
        key = os.urandom(16).hex()
        by_token[key] = inner
        return key

    with_held_values = _swapped(model, hold)
    computed = _computed_with_held(model, hold)

    def dump(hidden: dict[Any, Any]) -> Any:
        exclude = hidden | dict.fromkeys(computed, True)
        options = {"by_alias": by_alias, "exclude": exclude} if exclude else {"by_alias": by_alias}
        try:
            data = with_held_values.model_dump(mode="json", warnings=False, fallback=token, **options)
            if has_infinity:
                data = _with_infinities(data, with_held_values.model_dump(warnings=False, **options))
        except ValueError:  # JSON mode refuses some values that we can carry.
            data = with_held_values.model_dump(**options)
        if by_token:
            (data,) = _swapped([data], lambda inner: by_token.get(inner, inner) if isinstance(inner, str) else inner)
        return data

    data = _with_fields_hidden(with_held_values, dump)
    for name, value in computed.items():
        field = type(model).model_computed_fields[name]
        key = field.alias if by_alias and field.alias else name
        data[key] = value if field.repr else ShownAndStored(HIDDEN, value)
    return _hiding_meta(data)


def _with_infinities(data: Any, in_python: Any) -> Any:
    """In a field that is not declared a float, pydantic's JSON has null for one."""
    if data is None and isinstance(in_python, float):
        return in_python
    if isinstance(data, dict) and isinstance(in_python, dict) and len(data) == len(in_python):
        return dict(zip(data, map(_with_infinities, data.values(), in_python.values()), strict=True))
    if isinstance(data, list) and isinstance(in_python, list | tuple) and len(data) == len(in_python):
        return list(map(_with_infinities, data, in_python))
    return data


def _computed_with_held(model: Any, hold: _Swap) -> dict[str, Any]:
    """The computed fields in which `hold` would replace something. No copy of the model can have that replaced."""
    decorators = getattr(type(model), "__pydantic_decorators__", None)
    if decorators is None:
        return {}
    computed = {name: getattr(model, name) for name in decorators.computed_fields}
    return {name: value for name, value in computed.items() if _has_held(value, hold)}


def _has_held(value: Any, hold: _Swap) -> bool:
    held = []

    def noting(inner: Any) -> Any:
        swapped = hold(inner)
        if swapped is not inner:
            held.append(inner)
        return swapped

    _swapped([value], noting)
    return bool(held)


def _bytes_in(data: Any) -> Iterator[Any]:
    if isinstance(data, BYTES):
        yield data
    elif isinstance(data, dict | list | tuple | deque | set | frozenset):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _bytes_in(item)


def _hiding_meta(data: Any) -> Any:
    if isinstance(data, dict) and data.get("_meta"):
        return data | {"_meta": ShownAndStored(ABSENT, data["_meta"])}
    return data


def _swapped(value: Any, swap: _Swap) -> Any:
    """A copy in which `swap` has replaced what it likes, at any depth."""

    def inside(inner: Any) -> Any:
        swapped = swap(inner)
        if swapped is not inner:
            return swapped
        return _swapped(inner, swap)

    if isinstance(value, dict):
        return {key: inside(item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(inside, value))
    for container in (list, tuple, deque, set, frozenset):
        if isinstance(value, container):
            return container(map(inside, value))
    if not is_record(value):
        return value
    if not dataclasses.is_dataclass(value):
        return value.model_copy(
            update={name: inside(item) for name, item in (vars(value) | (value.model_extra or {})).items()}
        )
    clone = copy.copy(value)
    for field in dataclasses.fields(value):
        object.__setattr__(clone, field.name, inside(getattr(value, field.name)))
    return clone
