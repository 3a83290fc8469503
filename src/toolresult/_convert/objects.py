"""Objects with fields, as a dict. Their packages are not imported.

Pydantic models and generated classes write their own JSON, but must leave alone what a model may not see whole.
"""

import copy
import dataclasses
import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from .._content.payload import BYTES
from .._requirements import is_older
from .markers import ABSENT, ShownAndStored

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
    if not hasattr(type(value), "__pydantic_serializer__"):
        return values
    # A pydantic dataclass may have serializers, which often mask a secret.
    if type(value).__pydantic_decorators__.model_serializers:
        return _by_pydantic(value, None)
    with_serializer = {name for name in values if _has_serializer(type(value), name)}
    return values | _by_pydantic(value, with_serializer) if with_serializer else values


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
    try:
        return serializer.to_python(value, mode="json", include=names, by_alias=False, warnings=False)
    except ValueError:  # JSON mode refuses some values that we can carry.
        return serializer.to_python(value, include=names, by_alias=False, warnings=False)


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
    """A database's row is a sequence that knows its columns. A named tuple stays a list."""
    if isinstance(value, tuple) or not isinstance(value, Sequence):
        return NotImplemented
    row: Any = value
    if hasattr(type(row), "_fields"):
        return by_unique_name(zip(row._fields, row, strict=True))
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
        if is_record(inner) and has_converter(type(inner)):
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

    def hold(inner: Any) -> Any:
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
        if _computed_with_held(inner, hold):
            return HeldValue(inner)
        return inner

    def token(inner: Any) -> str:
        key = os.urandom(16).hex()
        by_token[key] = inner
        return key

    with_held_values = _swapped(model, hold)
    computed = _computed_with_held(model, hold)
    options = {"by_alias": by_alias, "exclude": set(computed)} if computed else {"by_alias": by_alias}
    try:
        data = with_held_values.model_dump(mode="json", warnings=False, fallback=token, **options)
    except ValueError:  # JSON mode refuses some values that we can carry.
        data = with_held_values.model_dump(**options)
    if by_token:
        (data,) = _swapped([data], lambda inner: by_token.get(inner, inner) if isinstance(inner, str) else inner)
    for name, value in computed.items():
        alias = type(model).model_computed_fields[name].alias
        data[alias if by_alias and alias else name] = value
    return _hiding_meta(data)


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
