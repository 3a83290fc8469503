"""A schema's model as it is kept in the cache, for what reads a dataset by its schema.

Each definition is unpacked when it is first needed, since a large schema has thousands and a file uses few.
"""

import dataclasses
import io
import pickle
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from .._model import Model

_T = TypeVar("_T")

# Most of a schema's bytes, which say nothing about data.
_PROSE = frozenset({"description", "comments", "notes", "examples", "todos", "see_also", "keywords"})


class _Unpacking(Mapping[str, _T]):
    def __init__(self, packed: dict[str, bytes]) -> None:
        self._packed = packed
        self._unpacked: dict[str, _T] = {}

    def __getitem__(self, name: str) -> _T:
        if name not in self._unpacked:
            self._unpacked[name] = pickle.loads(zlib.decompress(self._packed[name]))
        return self._unpacked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._packed

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


class _Pickler(pickle.Pickler):
    """The loader's definitions become plain dicts, since their module imports LinkML."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, dict) and type(value) is not dict:
            return dict, ([(key, item) for key, item in value.items() if key not in _PROSE],)
        return NotImplemented


def _pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


def _one_by_one(definitions: Mapping[str, Any]) -> Any:
    return _Unpacking({name: zlib.compress(_pickled(definition)) for name, definition in definitions.items()})


def packed(model: Model) -> bytes:
    """Without the schema's files and its prose."""
    slim = dataclasses.replace(
        model,
        files={},
        addresses={},
        classes=_one_by_one(model.classes),
        aliases=_one_by_one(model.aliases),
        mixins=_one_by_one(model.mixins),
        elements={section: _one_by_one(elements) for section, elements in model.elements.items()},
    )
    return _pickled(slim)


def unpacked(raw: bytes) -> Model:
    """The bytes come from the archive whose code is run anyway, so they are trusted as much."""
    model: Model = pickle.loads(raw)
    return model
