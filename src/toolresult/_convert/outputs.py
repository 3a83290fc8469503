"""Whatever a tool returns, as JSON data and the media that was in it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeVar, cast

from toolresult_types import ValidationError
from toolresult_types._support import MAX_DEPTH, TOO_DEEP, within

from .._content.attributes import ReadItems
from .._content.blocks import user_only
from .._content.items import NO_OUTPUT, SHOWN_TO_USER, Item, Link, Media, Note, Text, left_out, to_text
from .._content.parts import json_number, part_of, read_parts
from .._content.payload import well_formed
from .markers import ABSENT, NestedResult, Restated, ShownAndStored, Spliced, Unordered, Unsupported
from .table import convert_object, register

_T = TypeVar("_T")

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
    register(cls, convert)


class OutputConverter:
    """Reads the values of one result, and collects their media and what was lost from them.

    With `inline`, media stays where it stood, as a part.
    """

    def __init__(self, *, inline: bool = False) -> None:
        self.media: list[Item] = []
        self.losses: list[str] = []
        self.withheld_something = False
        self._inline = inline
        self._for_model = True
        self._has_markers = False
        self._depths_of_open: dict[int, int] = {}

    def read(self, value: Any, field: str, *, for_model: bool = True) -> ShownAndStored:
        self._for_model = for_model
        self._has_markers = False
        try:
            data = self._convert(value, 1)
        except ValidationError as error:
            raise within(error, field) from None
        except RecursionError:
            raise within(ValidationError(_TOO_DEEP), field) from None
        if not self._has_markers:
            return ShownAndStored(data, data)
        return ShownAndStored(_resolved(data, "shown"), _resolved(data, "stored"))

    def _convert(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is str:
            return well_formed(value)
        if value is None or cls is int or cls is bool:
            return value
        if cls is float:
            return json_number(value)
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
        if type(key) is str:
            return well_formed(key)
        return to_text(_resolved(self._convert(key, depth), "shown"))

    def _convert_object(self, value: Any, depth: int) -> Any:
        match value:
            case ShownAndStored():
                return self._both_forms(value, depth)
            case NestedResult(values, failed):
                self._has_markers = True
                return NestedResult([self._convert(each, depth + 1) for each in values], failed)
            case Spliced(pieces):
                return self._spliced(pieces, depth)
            case Unordered(members):
                return self._convert(sorted(members, key=_set_order), depth)
            case ReadItems() if value.has_more:
                note = left_out(f"all after the first {len(value):,} items", "no more of an iterator is read")
                return self._convert([*value, note], depth)
            case Unsupported():
                return self._unsupported(value)
            case Text() | Link() | Note() | Media():
                if value.for_model:
                    return self._item(value)
                self._has_markers = True
                self.withheld_something = True
                return ShownAndStored(ABSENT, self._item(value))
        return self._opened(value, depth)

    def _opened(self, value: object, depth: int) -> Any:
        """Objects often refer back to their owner, as the rows of an ORM do."""
        if self._depths_of_open.get(id(value), depth) < depth:
            return f"[the enclosing {type(value).__name__}]"
        self._depths_of_open[id(value)] = depth
        try:
            return self._convert(convert_object(value), depth)
        finally:
            self._depths_of_open.pop(id(value), None)

    def _both_forms(self, value: ShownAndStored, depth: int) -> ShownAndStored:
        self._has_markers = True
        if self._for_model and not isinstance(value, Restated):
            self.withheld_something = True
        shown = stored = ABSENT
        if self._for_model and value.shown is not ABSENT:
            shown = self._convert(value.shown, depth)
        if value.stored is not ABSENT:
            was_for_model = self._for_model
            self._for_model = False
            stored = self._convert(value.stored, depth)
            self._for_model = was_for_model
        return ShownAndStored(shown, stored)

    def _spliced(self, pieces: list[Any], depth: int) -> ShownAndStored:
        self._has_markers = True
        converted = self._convert(pieces, depth)
        shown = "".join(map(to_text, _resolved(converted, "shown")))
        stored = "".join(map(to_text, _resolved(converted, "stored")))
        return ShownAndStored(shown, stored)

    def _unsupported(self, value: Unsupported) -> str:
        if self._for_model:
            self.losses.append(left_out(value.what, value.advice).words)
        return f"[{value.what} left out]"

    def _item(self, item: Item) -> Any:
        if isinstance(item, Media):
            return self._media(item)
        if isinstance(item, Text):
            return item.with_name
        if isinstance(item, Note) and item.for_model and self._for_model:
            self.losses.append(item.words)
        return item.text

    def _media(self, media: Media) -> Any:
        if self._inline:
            return part_of(media, 0)
        if media.origin is None:
            (media,) = cast(list[Media], read_parts([part_of(media, 0)]))
        if media.for_model and not self._for_model:
            media = replace(media, for_model=False, annotations=user_only())
        self.media.append(media)
        return f"[{media.tag} {len(self.media)}]"


def stored_value(value: Any, field: str) -> Any:
    """The whole of a value that no model reads, as JSON data with its media inline."""
    return OutputConverter(inline=True).read(value, field, for_model=False).stored


def _set_order(member: Any) -> tuple[bool, Any]:
    """Numbers by their size, then the rest by their text."""
    data = OutputConverter().read(member, "output").shown
    if isinstance(data, int | float):
        return False, data
    return True, to_text(data)


def _resolved(data: Any, form: Literal["shown", "stored"]) -> Any:
    """The data without markers, in one of its two forms."""
    if isinstance(data, ShownAndStored):
        return _resolved(data.shown if form == "shown" else data.stored, form)
    if isinstance(data, NestedResult):
        return _joined(data, _resolved(data.values, form))
    if isinstance(data, dict):
        fields = {key: _resolved(value, form) for key, value in data.items()}
        return {key: value for key, value in fields.items() if value is not ABSENT}
    if isinstance(data, list):
        values = [_resolved(value, form) for value in data]
        return [value for value in values if value is not ABSENT]
    return data


def _joined(result: NestedResult, values: list[Any]) -> Any:
    """The values that are left of a nested result, as one."""
    if not values:
        values = [SHOWN_TO_USER if result.values else NO_OUTPUT]
    if result.failed:
        if isinstance(values[0], str):
            values[0] = f"Error: {values[0]}"
        else:
            values.insert(0, "Error:")
    if len(values) == 1:
        return values[0]
    if all(isinstance(value, str) for value in values):
        return "\n".join(values)
    return values
