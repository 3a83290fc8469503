"""A result as one typed value. MCP and each model API read into it and write from it.

Every kind of item has these four fields:

- `for_model` is false if the item is kept for the user.
- `annotations` and `meta` are MCP's `annotations` and `_meta`. These are the ones that are written.
- `origin` is the block or part that the item was read from. It is never changed. It supplies the fields that the
  item does not have: unknown keys, and whatever a schema edit has added.
"""

from dataclasses import dataclass
from typing import Any, Protocol

from toolresult_types import (
    Annotations,
    ContentBlock,
    EmbeddedResource,
    MetaObject,
    ResourceLink,
    ResultPart,
    TextContent,
    TextPart,
    ValidationError,
)
from toolresult_types._support import parse, write

from .payload import Payload

_SYMBOLS = str.maketrans("\n\r\v\f\x85\u2028\u2029", "\u240a\u240d\u240b\u240c\u2424\u2424\u2424")
_LINE_BREAKS = str.maketrans("\u240a\u240d\u240b\u240c", "\n\r\v\f")

NO_OUTPUT = "[no output]"
ERROR_OF_A_SUCCESS = "[the tool also gave this error] "
SHOWN_TO_USER = "[the result was shown to the user]"


class MediaPart(Protocol):
    """What is read from a part that carries bytes. It is no union, since a schema edit may add such a part."""

    data: str | None
    url: str | None
    mime: str | None
    mime_type: str | None
    name: str | None
    annotations: Annotations | None
    meta: MetaObject | None

    @property
    def type(self) -> str: ...

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(slots=True, eq=False, repr=False)
class Text:
    """Words, or with a `name`, a text file."""

    text: str
    for_model: bool = True
    annotations: Annotations | None = None
    meta: MetaObject | None = None
    origin: TextContent | EmbeddedResource | TextPart | None = None
    name: str | None = None

    @property
    def with_name(self) -> str:
        """The text, under a line that names the file if it is one."""
        return f"[file: {one_line(self.name)}]\n{self.text}" if self.name else self.text


@dataclass(slots=True, eq=False, repr=False)
class Link:
    """The address of something that is not sent."""

    uri: str
    name: str
    description: str | None
    for_model: bool = True
    annotations: Annotations | None = None
    meta: MetaObject | None = None
    origin: ResourceLink | None = None

    @property
    def text(self) -> str:
        link = one_line(f"[link: {self.name} at {self.uri}]")
        return f"{link}: {self.description}" if self.description else link


@dataclass(slots=True, eq=False, repr=False)
class Media:
    """An image, a recording or a file, as `tag` says. It has a `payload` or else a `url`."""

    tag: str
    mime: str
    name: str | None = None
    payload: Payload | None = None
    url: str | None = None
    detail: str | None = None
    for_model: bool = True
    annotations: Annotations | None = None
    meta: MetaObject | None = None
    origin: ContentBlock | MediaPart | None = None

    @property
    def raw(self) -> bytes:
        return self.payload.raw if self.payload else b""

    @property
    def is_web_url(self) -> bool:
        return (self.url or "").lower().startswith(("https://", "http://"))

    @property
    def label(self) -> str:
        place = f"{len(self.raw):,} bytes" if self.url is None else f"at {self.url}"
        return one_line(f"{self.name or self.tag} ({self.mime}, {place})")

    def base64(self) -> str:
        return self.payload.base64() if self.payload else ""

    def address(self) -> str:
        """The URL, or a data: URI."""
        return f"data:{self.mime};base64,{self.base64()}" if self.url is None else self.url


@dataclass(slots=True, eq=False, repr=False)
class Note:
    """Says what was left out or changed. A model reads it, and the caller is warned unless it `is_stored`."""

    words: str
    for_model: bool = True
    annotations: Annotations | None = None
    meta: MetaObject | None = None
    origin: ContentBlock | ResultPart | None = None
    reason: str = ""
    """Why something was left out, for code that must not parse the words."""
    is_stored: bool = False
    """Whether a Store has all that it speaks of, so that nothing is lost."""

    @property
    def text(self) -> str:
        return f"[{one_line(self.words)}]"


def left_out(what: str, why: str) -> Note:
    return Note(f"{what} was left out: {why}", reason=why)


Item = Text | Link | Media | Note


@dataclass(slots=True, eq=False, repr=False)
class Content:
    """`data` is the whole output as JSON data, hidden or not. `losses` are those that no Note stands for.

    `hides_data` is true if a model may not see all of the data. `mcp_fields` are the fields of an MCP result that
    nothing else here holds.
    """

    items: list[Item]
    failed: bool = False
    data: Any = None
    meta: dict[str, Any] | None = None
    losses: tuple[str, ...] = ()
    mcp_fields: dict[str, Any] | None = None
    hides_data: bool = False

    def leading_data(self) -> Any:
        """The data, if the first item is its JSON and so gives nothing away. Else None."""
        if self.data is None or not self.items:
            return None
        first = self.items[0]
        if not isinstance(first, Text):
            return None
        try:
            spelled = parse(first.text)
        except ValidationError:
            return None
        return spelled if spelled == self.data else None


def words(item: Item) -> str | None:
    """The text of a text part or block."""
    return item.text if isinstance(item, Text) and item.name is None else None


def is_blank(item: Item) -> bool:
    if not isinstance(item, Text) or item.name is not None:
        return False
    return not item.text or item.text.isspace()


def texts_for_model(items: list[Item]) -> list[Item]:
    return [item for item in items if item.for_model and words(item) and not is_blank(item)]


def one_line(text: str) -> str:
    """Each line break becomes Unicode's symbol for it."""
    return text if text.isprintable() else text.translate(_SYMBOLS)


def with_line_breaks(text: str) -> str:
    return text.translate(_LINE_BREAKS)


def to_text(data: Any) -> str:
    return data if isinstance(data, str) else write(data)
