"""The table of the types that the library knows as outputs, and how the converters of a type are found in it."""

import enum
import functools
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any, get_args

from toolresult_types import ResultPart, ToolResultRecord

from .._content.attributes import Attributes, attributes_of, is_wrapper
from .._content.blocks import FILE, IMAGE
from .._content.items import ERROR_OF_A_SUCCESS, Media, is_blank
from .._content.mime import UNKNOWN, actual_type
from .._content.parts import read_parts
from .._content.payload import BYTES, Payload, first_bytes
from . import arrays, outcomes
from .class_names import ATTACHMENTS, BLOCKS, MCP_RESULTS, RESOURCES, class_names
from .guard import guarded
from .markers import ABSENT, NestedResult, ShownAndStored, Spliced, Unordered, Unsupported
from .objects import HeldValue, dump_generated, dump_model, from_fields, from_row
from .pictures import Undrawable, picture_data

Converter = Callable[[Any], Any]
"""It gives anything that may be an output, an item or a marker. It declines with NotImplemented."""

_Row = tuple[Sequence[type | str], Converter]

_LONGEST_RANGE = 1_000_000
_ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+>")


def from_wrapper(value: Any) -> Any:
    if not is_wrapper(value):
        return NotImplemented
    result = attributes_of(value)
    values = []
    if not result.success and result.error is not None:
        values.append(result.error)
    if result.model_output is not None:
        is_hidden = isinstance(result.model_output, str) and not result.model_output.strip()
        shown = ABSENT if is_hidden else result.model_output
        stored = ABSENT if result.output is None else result.output
        values.append(ShownAndStored(shown, stored))
    elif result.output is not None:
        values.append(result.output)
    if result.success and result.error:
        values.append(Spliced([ERROR_OF_A_SUCCESS, as_error(result.error)]))
    for item in read_parts(result.content):
        if not is_blank(item):
            values.append(item)
    return NestedResult(values, not result.success)


def from_stored_result(record: ToolResultRecord) -> ShownAndStored:
    return ShownAndStored(from_wrapper(record), record.to_dict())


def from_part(part: ResultPart) -> ShownAndStored:
    items = read_parts([part.to_dict()])
    return ShownAndStored(NestedResult(items), part.to_dict())


def _picture(value: Any) -> Any:
    try:
        data = picture_data(value)
    except Undrawable as error:
        return Unsupported("a picture", error.why)
    if data is None:
        return NotImplemented
    part = {"type": IMAGE, "mime": actual_type(first_bytes(data), "image/png"), "data": data}
    return read_parts([part])[0]


def _collection(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Set):
        return Unordered(list(value))
    if isinstance(value, ValuesView):
        return list(value)
    for method in ("tolist", "to_pylist"):
        if hasattr(type(value), method):
            return getattr(value, method)()
    if isinstance(value, Sequence):
        return list(value)
    return NotImplemented


def _range(numbers: range) -> Any:
    """A range takes no memory, however long it is."""
    return str(numbers) if numbers[_LONGEST_RANGE:] else list(numbers)


def _interactive_figure(figure: Any) -> Unsupported:
    return Unsupported("an interactive figure", "return a PNG of it, or its data")


def _anything(value: Any) -> Any:
    what = f"an object of type {type(value).__name__}"
    if isinstance(value, Iterator | AsyncIterator | Awaitable):
        return Unsupported(what, "reading it would use it up, so return its values")
    text = str(value)
    if _ADDRESS.fullmatch(text):
        return Unsupported(what, "convert it, or name a converter with register_output")
    return guarded(value, text)


def _binary(value: Any) -> ShownAndStored:
    payload = Payload(bytes(value))
    note = Unsupported(f"{len(payload.raw):,} bytes of binary data", "to send bytes, make them a part")
    return ShownAndStored(note, Media(FILE, UNKNOWN, payload=payload).address())


def _mcp_object(value: Any) -> Any:
    from .mcp_objects import nested_result  # It converts what the object holds, by this table.

    return nested_result(value)


# A class may be named as "package.Class", which needs no import. Among the rows for one class, the first wins.
_TABLE: tuple[_Row, ...] = (
    # Some blocks are parts too, and are read as blocks.
    (MCP_RESULTS + BLOCKS + RESOURCES + ATTACHMENTS, _mcp_object),
    ([ToolResultRecord], from_stored_result),
    (get_args(ResultPart), from_part),
    ([HeldValue], lambda held: held.original),
    # The standard library. Plain JSON data never gets here, but its subclasses do.
    ([type], str),
    ([enum.Enum], lambda member: member.value),
    ([str], str.__str__),
    ([int], int.__int__),
    ([float], float.__float__),
    ([dict], _collection),
    (BYTES, _binary),
    (["datetime.date", "datetime.time"], lambda moment: moment.isoformat()),
    (["collections.UserString"], str),
    ([range], _range),
    # What may be a failure.
    ([BaseException], outcomes.from_exception),
    (["subprocess.CompletedProcess"], outcomes.from_process),
    (["httpx.Response", "httpx2.Response", "requests.Response"], outcomes.from_response),
    # Arrays and tables.
    (["numpy.ndarray", "numpy.generic"], arrays.from_numpy),
    (["pandas.DataFrame"], arrays.from_pandas_frame),
    (["pandas.Series"], arrays.from_pandas_series),
    (["numpy.MaskedConstant", "pandas.NaTType", "pandas.NAType"], lambda _: None),
    (["polars.DataFrame"], lambda frame: frame.to_dicts()),
    (["polars.Series"], lambda series: series.to_list()),
    # Other packages.
    (["plotly.BaseFigure", "altair.TopLevelMixin"], _interactive_figure),
    (["msgspec.UnsetType"], lambda _: ShownAndStored(ABSENT, ABSENT)),
    # What is told by its attributes and not by its class. Each is tried in turn, and the last never declines.
    ([object], from_wrapper),
    ([object], _picture),
    ([object], lambda value: dump_generated(value, _has_own_converter)),
    ([object], from_fields),
    ([object], from_row),
    ([object], lambda value: dump_model(value, _has_own_converter, is_registered)),
    ([object], _collection),
    ([object], _anything),
)

_registered: list[_Row] = []
"""The rows from `register_output`, the latest first. They come before the table."""


def register(cls: type, convert: Converter) -> None:
    _registered.insert(0, ([cls], convert))
    converters_for.cache_clear()


@functools.lru_cache(maxsize=1024)
def converters_for(cls: type) -> list[Converter]:
    """Those of the class and its bases, then those of abstract classes, then those for any object."""
    rows = [*_registered, *_TABLE]
    bases = cls.__mro__[:-1]
    of_bases = []
    for base, name in zip(bases, class_names(cls), strict=False):
        for classes, convert in rows:
            if base in classes or name in classes:
                of_bases.append(convert)
    of_abstract_classes = []
    of_any_object = []
    for classes, convert in rows:
        for key in classes:
            if key is object:
                of_any_object.append(convert)
            elif isinstance(key, type) and key not in bases and issubclass(cls, key):
                of_abstract_classes.append(convert)
    return of_bases + of_abstract_classes + of_any_object


def _has_own_converter(cls: type) -> bool:
    return len(converters_for(cls)) > len(converters_for(object))


def is_registered(cls: type) -> bool:
    return any(convert is converters_for(cls)[0] for _, convert in _registered)


def outcome_of(value: object) -> Attributes | None:
    """The result that a response or a process stands for, unless `register_output` says otherwise."""
    cls: type = type(value)
    first = converters_for(cls)[0]
    return first(value) if first in (outcomes.from_process, outcomes.from_response) else None


def as_error(value: object) -> object:
    """An exception in a result's `error` gives its message, without its type."""
    if isinstance(value, BaseException) and not is_registered(type(value)):
        return outcomes.message_of(value)
    return value


def convert_object(value: object) -> Any:
    """What the first converter that does not decline makes of the value."""
    cls: type = type(value)
    for convert in converters_for(cls):
        converted = convert(value)
        if converted is not NotImplemented:
            return converted
    raise AssertionError("the table's last converter takes anything")
