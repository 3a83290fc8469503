"""A result as text, and as HTML for a notebook."""

import contextlib
import reprlib
from typing import Any

from toolresult_types import TextPart, ValidationError

from .._content.attributes import Attributes, ReadItems
from .._content.items import NO_OUTPUT, Item, Media, Text, left_out, to_text
from .._content.mime import WEB_IMAGES
from .._content.parts import read_parts
from .._content.payload import BYTES, well_formed
from .._content.visible import readable
from .guard import objects_in, shows_what_it_hides
from .outcomes import may_name_a_url
from .outputs import OutputConverter
from .table import is_registered
from .values import as_output, error_text


def to_html(result: Attributes) -> str:
    """A person is looking, so it shows the output and every part, whatever is hidden from the model."""
    converter = OutputConverter()
    error = None
    if result.error is not None:
        error = to_text(converter.read(result.error, "error").shown)
    items: list[Item] = []
    if not result.success:
        items.append(Text(f"Error: {error}"))
    if result.output is not None:
        items.append(Text(to_text(converter.read(as_output(result.output), "output").stored)))
    for item in converter.media + read_parts(result.content):
        items += readable(item)
    return f"<div>{''.join(map(_element, items))}</div>"


def _element(item: Item) -> str:
    from html import escape  # Its table of entities is slow to load.

    if not isinstance(item, Media):
        return f"<pre>{escape(item.text)}</pre>"
    if item.mime.startswith("image/") and (item.is_web_url or (item.url is None and item.mime in WEB_IMAGES)):
        return f'<img src="{escape(item.address())}" alt="{escape(item.name or "image")}">'
    return f"<pre>[{escape(item.label)}]</pre>"


def to_str(result: Attributes) -> str:
    """Only what a model may see, since frameworks send it to theirs. Where nothing is hidden, it is PraisonAI's."""
    if not result.success:
        return f"Error: {error_text(result.error)}"
    if result.model_output is None and (result.output is not None or not result.content):
        return _str_of(result.output)
    if result.model_output is not None and (replacement := _str_of(result.model_output)).strip():
        return replacement
    parts = _parts_for_model(result)
    texts = [item.text for item in parts if isinstance(item.origin, TextPart) and isinstance(item, Text)]
    if texts:
        return well_formed("\n".join(filter(None, texts)))
    return "[multimodal tool result]" if parts else NO_OUTPUT


def to_repr(result: Attributes) -> str:
    fields = [f"success={result.success}"]
    if result.model_output is None:
        fields.append(f"output={_short_repr(result.output)}")
    else:
        fields.append(f"model_output={_short_repr(result.model_output)}")
    if not result.success:
        fields.append(f"error={_short_repr(result.error)}")
    if result.content:
        fields.append(f"parts={len(result.content)}")
    return f"ToolResult({', '.join(fields)})"


def _parts_for_model(result: Attributes) -> list[Item]:
    return [item for item in read_parts(result.content) if item.for_model]


def _str_of(value: Any) -> str:
    """The value's own `str`, unless that would spell out bytes or something hidden."""
    converter = OutputConverter()
    with contextlib.suppress(ValidationError):  # What JSON cannot hold still has a str.
        shown, stored = converter.read(as_output(value), "output")
        has_note = isinstance(value, ReadItems) and value.has_more
        if shown != stored or has_note or isinstance(value, BYTES) or (converter.media and shown is not stored):
            return to_text(shown)
    text = well_formed(str(value))
    return to_text(_as_shown(value)) if _may_show_hidden(value, text) else text


def _short_repr(value: Any) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 200
    if _may_show_hidden(value, repr(value)):
        value = _as_shown(value)
    return short.repr(value)


def _as_shown(value: Any) -> Any:
    try:
        return OutputConverter().read(value, "output").shown
    except ValidationError as error:
        return left_out("a value", error.message).text


def _may_show_hidden(value: Any, text: str) -> bool:
    return any(True for _ in objects_in([value], text, _keeps_something_back))


def _keeps_something_back(value: object) -> bool:
    """Whether a model gets less of it than its own text may show."""
    cls: type = type(value)
    if isinstance(value, BaseException) and may_name_a_url(value):
        return True
    return shows_what_it_hides(value) or is_registered(cls) or _masks_fields(cls)


def _masks_fields(cls: Any) -> bool:
    """Pydantic leaves an excluded field out of the JSON, and lets a serializer mask one, but prints both."""
    decorators = getattr(cls, "__pydantic_decorators__", None)
    if decorators is None:
        return False
    if decorators.field_serializers or decorators.model_serializers:
        return True
    for field in cls.__pydantic_fields__.values():
        if field.exclude or field.exclude_if or any(hasattr(note, "when_used") for note in field.metadata):
            return True
    return False
