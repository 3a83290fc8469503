"""Objects that name their fields, as a dict. Their packages are not imported."""

import dataclasses
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any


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
    exclude_if = getattr(field, "exclude_if", None)  # Since pydantic 2.12.
    return bool(field.exclude or (exclude_if and exclude_if(getattr(value, name))))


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
