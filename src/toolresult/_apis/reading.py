"""What the reader of an API finds in messages, each thing with its path, and the steps that all readers share."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toolresult_types import CallToolResult, ValidationError

from .._content.blocks import IS_ERROR, read_block
from .._content.cache import Cache
from .._content.items import NO_OUTPUT, Item, Media, Text, is_blank, left_out, to_text
from .._content.mime import UNKNOWN
from .._content.payload import BYTES, Payload, is_data_uri, read_payload
from .._convert.outputs import OutputConverter
from .labels import ERROR

Path = tuple[str | int, ...]

Fields = Mapping[str, Any]

# Each entry keeps the bytes, and as its key their base64.
_DECODED: Cache[tuple[Payload, str | None]] = Cache(64_000_000, lambda read: 1000 + len(read[0].raw) * 7 // 3)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}:")
_MCP_TYPES = ("text", "image", "audio", "resource", "resource_link")
_MCP_KEYS = ("data", "resource", "uri", "annotations", "_meta")


@dataclass(slots=True, eq=False)
class MessageBlock:
    """One item, and the path of the block that holds it."""

    item: Item
    path: Path
    key: Path = ()
    """Where in the block the text or the bytes are."""
    wrap: Callable[[str], Any] | None = None
    """If the path is of one value and not of a block in a list, this makes that value from a text."""
    data: Any = None
    """The JSON value, if the text is there as one."""
    is_foreign: bool = False
    """True for what we cannot read or write, such as an uploaded file. It is never rewritten."""
    fault: str | None = None
    """Why the API refuses the way in which it is written."""
    label: "MessageBlock | None" = None
    """The line that names the call, for media behind the results."""


class ToolCall(NamedTuple):
    id: str
    name: str
    path: Path
    needs_result: bool = True
    result_fields: Mapping[str, Any] = {}
    """What a result that we write for it has beyond an ordinary one."""
    echoed: Mapping[str, Any] = {}
    """Its fields that every result must repeat."""
    program: str | None = None
    """The id of the program that made it, if the model did not."""
    signature_path: Path | None = None
    """Set if a model may want a signature there, and it is missing."""


class ServerStep(NamedTuple):
    """The call or the result of a tool that the vendor runs."""

    id: str
    path: Path
    is_call: bool


@dataclass(slots=True, eq=False)
class MessageResult:
    """A tool result. `inside` are its own blocks, and `after` those that follow its turn under a label."""

    id: str
    failed: bool
    path: Path
    inside: list[MessageBlock]
    name: str = ""
    after: list[MessageBlock] = field(default_factory=list)
    end: Path = ()
    """The path behind which whatever follows its turn stands."""
    name_path: Path | None = None
    """Set if the API wants the tool's name there, and it is missing."""
    flag_path: Path | None = None
    """Set if it states success or failure there, and some models refuse that."""
    call: ToolCall | None = None
    """The latest one before it that has its id."""
    is_for_program: bool = False
    """True if a program reads it, and the model does not."""
    is_servers: bool = False
    """True if the vendor ran the tool, so that the result stands in the assistant's turn."""
    is_running: bool = False
    write_picture: Callable[[Media], Any] | None = None
    """Set if it holds one picture and nothing else. It makes the value at its block's path."""

    @property
    def title(self) -> str:
        return f"tool call {self.id} ({self.name})"

    @property
    def blocks(self) -> list[MessageBlock]:
        return self.inside + self.after

    @property
    def is_mute_failure(self) -> bool:
        return self.failed and all(is_blank(block.item) for block in self.inside)


class Thinking(NamedTuple):
    path: Path


REMOVE: Any = object()


class Malformed(NamedTuple):
    """A value that the API refuses, and the one to put in its place, or REMOVE."""

    path: Path
    reason: str
    mended: Any
    is_certain: bool = True
    """False if only one source says that it is refused."""
    new_path: Path | None = None
    """Set if the mended value belongs elsewhere."""


Event = ToolCall | MessageResult | ServerStep | MessageBlock | Thinking | Malformed


def message_index(path: Path) -> int:
    return int(path[0])


ReadBlock = Callable[[Fields, Path], MessageBlock]


def fields(node: Any) -> Fields:
    """The keys of a dict or of an SDK's object. Anything else has none."""
    if type(node) is dict or isinstance(node, Mapping):  # The first test is by far the quicker.
        return node
    return {key: value for key, value in node if value is not None} if hasattr(type(node), "model_fields") else {}


def items_in(node: Fields, key: str) -> list[Any] | tuple[Any, ...]:
    items = node.get(key)
    return items if isinstance(items, list | tuple) else ()


def children(node: Fields, key: str, path: Path) -> Iterator[tuple[Fields, Path]]:
    """The objects in the list under a key, with their paths."""
    for index, item in enumerate(items_in(node, key)):
        yield fields(item), (*path, key, index)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def node_at(node: Any, path: Path) -> Any:
    for step in path:
        node = node[step] if isinstance(step, int) else fields(node)[step]
    return node


def content_blocks(node: Fields, key: str, path: Path, read: ReadBlock) -> list[MessageBlock]:
    """Content that is a list of blocks, or else one text."""
    if items_in(node, key):
        return [read(block, at) for block, at in children(node, key, path)]
    return [MessageBlock(Text(string(node.get(key))), (*path, key), wrap=str)]


def result_blocks(
    node: Fields, key: str, path: Path, read: ReadBlock, type_key: str | None = "type"
) -> list[MessageBlock]:
    """The blocks in a result's list, which may be raw MCP or plain data. With `type_key`, each must have that key."""
    blocks = []
    for index, item in enumerate(items_in(node, key)):
        block, at = fields(item), (*path, key, index)
        if _is_mcp(block, has_typed_blocks=type_key is not None):
            blocks.append(_mcp_block(block, at))
        elif not block or (type_key and not isinstance(block.get(type_key), str)):
            blocks.append(data_block(item, at))
        else:
            blocks.append(read(block, at))
    return blocks


def _is_mcp(block: Fields, *, has_typed_blocks: bool) -> bool:
    if block.get("type") not in _MCP_TYPES or "source" in block:
        return False
    return not has_typed_blocks or any(block.get(key) for key in _MCP_KEYS)


def _mcp_block(block: Fields, path: Path) -> MessageBlock:
    fault = "it is a block of MCP, which this API does not take"
    try:
        (parsed,) = CallToolResult.from_dict({"content": [dict(block)]}).content
        item = read_block(parsed)
    except ValidationError as error:
        return MessageBlock(left_out(f"a block of type {block['type']}", error.message), path, fault=fault)
    return MessageBlock(item if item.for_model else Text(""), path, fault=fault)


def data_block(value: Any, path: Path) -> MessageBlock:
    return MessageBlock(Text(as_text(value)), path, fault="it is plain data where a block belongs")


def as_text(value: Any) -> str:
    return to_text(OutputConverter().read(value, "content").shown)


def malformed_content(node: Fields, key: str, path: Path, write_text: Callable[[str], Any]) -> Malformed:
    """For content that is of neither kind that the API takes. `write_text` makes the value that holds a text."""
    value, at = node.get(key), (*path, key)
    if value is None or value == []:
        return Malformed(at, f"its {key} is missing or empty", write_text(NO_OUTPUT))
    reason = f"its {key} is plain data, and not what the API takes there"
    block = fields(value)
    if block.get("type") in _MCP_TYPES:
        return Malformed(at, reason, [value])
    if (blocks := items_in(block, "content")) and all(fields(each).get("type") in _MCP_TYPES for each in blocks):
        flag = [{"type": "text", "text": ERROR}] if block.get(IS_ERROR) else []
        return Malformed(at, reason, [*flag, *blocks])
    return Malformed(at, reason, write_text(as_text(value)))


def unknown_keys(node: Fields, known: Collection[str], path: Path) -> Iterator[Malformed]:
    for key in node:
        if key not in known:
            yield Malformed((*path, key), f"the API does not know the key {key} here", REMOVE)


def json_block(data: Any, path: Path, wrap: Callable[[str], Any] | None = None) -> MessageBlock:
    if isinstance(data, str):
        return MessageBlock(Text(data), path, wrap=wrap)
    data = OutputConverter().read(data, "content").shown
    return MessageBlock(Text(to_text(data)), path, wrap=wrap, data=data)


def foreign_block(what: object, path: Path) -> MessageBlock:
    return MessageBlock(left_out(f"a block of type {what}", "only its own API can read it"), path, is_foreign=True)


def _payload_of(data: object) -> tuple[Payload, str | None]:
    """The same base64 comes again with every turn."""
    if not isinstance(data, str):
        return read_payload(data)
    return _DECODED.recall(data, lambda: read_payload(data))


def media_block(media: Media, data: object, path: Path, key: Path, *, as_data_uri: bool = False) -> MessageBlock:
    """`data` is what `media` still lacks. The API wants a data: URI, or else bytes or bare base64."""
    if not isinstance(data, (str, *BYTES)):
        return MessageBlock(media, path, key, is_foreign=True)
    try:
        media.payload, stated = _payload_of(data)
    except ValidationError:
        fault = "its data is not base64, or is cut short"
        return MessageBlock(left_out(media.name or media.tag, fault), path, key, fault=fault)
    media.mime = stated or media.mime or UNKNOWN
    if (isinstance(data, str) and is_data_uri(data)) == as_data_uri:
        return MessageBlock(media, path, key)
    fault = "its data is bare base64, and not a data: URI" if as_data_uri else "its data is a data: URI, not base64"
    return MessageBlock(media, path, key, fault=fault)


def address_block(media: Media, address: object, path: Path, key: Path) -> MessageBlock:
    """For a field that takes a URL or a data: URI."""
    if isinstance(address, str) and _SCHEME.match(address) and not is_data_uri(address):
        media.url = address
        return MessageBlock(media, path, key)
    return media_block(media, address, path, key, as_data_uri=True)


def url_block(media: Media, url: object, path: Path, key: Path) -> MessageBlock:
    """For a field that takes only an address, which need not have a scheme."""
    if isinstance(url, str) and not is_data_uri(url):
        media.url = url
        return MessageBlock(media, path, key)
    return media_block(media, url, path, key)
