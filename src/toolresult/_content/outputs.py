"""Whatever a tool returns, as JSON data and the media that was in it."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from toolresult_types import ValidationError
from toolresult_types._support import MAX_DEPTH, TOO_DEEP, within, write

from .blocks import user_only
from .centre import Item, Link, Media, Note, Text, left_out
from .markers import ABSENT, NestedResult, ShownAndStored, Unsupported
from .parts import part_of
from .payload import well_formed

_T = TypeVar("_T")
Converter = Callable[[Any], Any]

NO_OUTPUT = "[no output]"
SHOWN_TO_USER = "[the result was shown to the user]"

_CONVERTERS: list[tuple[type | str, Converter]] = []
_JSON = (str, int, float, bool, type(None), list, dict)
_TOO_DEEP = f"{TOO_DEEP}; does the value contain itself?"


def register_output(cls: type[_T], convert: Callable[[_T], Any]) -> None:
    """Teach the library a type and its subclasses.

    `convert` takes an instance, and gives anything that may be an output. The nearest base class wins, and then
    the latest call.
    """
    if not isinstance(cls, type) or not callable(convert):
        raise TypeError("register_output takes a class, and a function that converts an instance of it")
    if cls in _JSON:
        raise ValueError(f"a {cls.__name__} is JSON data already; register a class of your own")
    register((cls, convert))


def register(*converters: tuple[type | str, Converter]) -> None:
    """A class may be named as "package.Class", which needs no import. A converter declines with NotImplemented."""
    _CONVERTERS[:0] = converters
    converters_for.cache_clear()


def class_names(cls: type) -> list[str]:
    return [f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in cls.__mro__]


@functools.lru_cache(maxsize=1024)
def converters_for(cls: type) -> list[Converter]:
    """Those of the class and its bases, then those of abstract classes, then those for any object."""
    found = [c for pair in zip(cls.__mro__[:-1], class_names(cls), strict=False) for k, c in _CONVERTERS if k in pair]
    rest = [(k, c) for k, c in _CONVERTERS if isinstance(k, type) and k not in cls.__mro__[:-1] and issubclass(cls, k)]
    return found + [convert for key, convert in sorted(rest, key=lambda entry: entry[0] is object)]


def to_text(data: Any) -> str:
    return data if isinstance(data, str) else write(data)


class Reader:
    """Reads the values of one result, and collects their media and what was lost from them.

    With `inline`, media stays where it stood, as a part.
    """

    def __init__(self, *, inline: bool = False) -> None:
        self.media: list[Item] = []
        self.losses: list[str] = []
        self.met_bytes = False
        self._inline = inline
        self._for_model = True
        self._splits = 0

    def read(self, value: Any, field: str, *, for_model: bool = True) -> ShownAndStored:
        self._for_model, self._splits = for_model, 0
        try:
            data = self._convert(value, 1)
        except ValidationError as error:
            raise within(error, field) from None
        except RecursionError:
            raise within(ValidationError(_TOO_DEEP), field) from None
        return ShownAndStored(_side(data, 0), _side(data, 1)) if self._splits else ShownAndStored(data, data)

    def _convert(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is str:
            return well_formed(value)
        if value is None or cls is int or cls is bool:
            return value
        if cls is float:
            return value if math.isfinite(value) else None
        if cls is not dict and cls is not list:
            return self._convert_object(value, depth)
        if depth >= MAX_DEPTH:
            raise ValidationError(_TOO_DEEP)
        if cls is list:
            return [self._convert(item, depth + 1) for item in value]
        data = {self._key(key, depth + 1): self._convert(item, depth + 1) for key, item in value.items()}
        if len(data) < len(value):
            raise ValidationError("expected keys that differ as text, found two that do not")
        return data

    def _key(self, key: Any, depth: int) -> str:
        return well_formed(key) if type(key) is str else to_text(_side(self._convert(key, depth), 0))

    def _convert_object(self, value: Any, depth: int) -> Any:
        match value:
            case ShownAndStored(shown, whole):
                shown = self._convert(shown, depth) if self._for_model and shown is not ABSENT else ABSENT
                return self._split(shown, self._hidden(whole, depth))
            case NestedResult(values, failed):
                self._splits += 1
                return NestedResult([self._convert(each, depth + 1) for each in values], failed)
            case Unsupported():
                self.losses += [left_out(value.what, value.advice).words] * self._for_model
                self.met_bytes |= value.is_binary
                return f"[{value.what} left out]"
            case Text() | Link() | Note() | Media():
                return self._item(value) if value.for_model else self._split(ABSENT, self._item(value))
        cls: type = type(value)
        results = (convert(value) for convert in converters_for(cls))
        return self._convert(next(result for result in results if result is not NotImplemented), depth)

    def _split(self, shown: Any, whole: Any) -> ShownAndStored:
        self._splits += 1
        return ShownAndStored(shown, whole)

    def _hidden(self, value: Any, depth: int) -> Any:
        for_model, self._for_model = self._for_model, False
        data = ABSENT if value is ABSENT else self._convert(value, depth)
        self._for_model = for_model
        return data

    def _item(self, item: Item) -> Any:
        if isinstance(item, Note) and item.for_model and self._for_model:
            self.losses.append(item.words)
        if not isinstance(item, Media):
            return item.with_name if isinstance(item, Text) else item.text
        if self._inline:
            return part_of(item, 0)
        if item.for_model and not self._for_model:
            item = replace(item, for_model=False, annotations=user_only())
        self.media.append(item)
        return f"[{item.tag} {len(self.media)}]"


def stored_value(value: Any, field: str) -> Any:
    """The whole of a value that no model reads, as JSON data with its media inline."""
    return Reader(inline=True).read(value, field, for_model=False).stored


def _side(data: Any, side: int) -> Any:
    """The data with one side of every ShownAndStored in it."""
    if isinstance(data, ShownAndStored):
        return _side(data[side], side)
    if isinstance(data, dict):
        return {key: kept for key, item in data.items() if (kept := _side(item, side)) is not ABSENT}
    if isinstance(data, list):
        return [kept for item in data if (kept := _side(item, side)) is not ABSENT]
    if not isinstance(data, NestedResult):
        return data
    values = _side(data.values, side) or [SHOWN_TO_USER if data.values else NO_OUTPUT]
    if data.failed:
        values[:1] = [f"Error: {values[0]}"] if isinstance(values[0], str) else ["Error:", values[0]]
    return values[0] if len(values) == 1 else "\n".join(values) if all(isinstance(v, str) for v in values) else values
