"""A conversation in any API's shape: where its tool results and its media are, and how to change them in a copy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toolresult_types import ValidationError

from .._content.centre import Item, Media, Text, is_blank, left_out
from .._content.mime import UNKNOWN
from .._content.outputs import Reader, to_text
from .._content.payload import BYTES, is_data_uri, read_payload
from .labels import FROM_CALL, LABEL, PLACEHOLDER

Path = tuple[str | int, ...]


@dataclass(slots=True)
class Spot:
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
    label: Path | None = None
    """The line that names the call, for media behind the results."""


@dataclass(slots=True)
class Found:
    """A tool result. `end` is the path of the last one of its turn."""

    id: str
    failed: bool
    path: Path
    inside: list[Spot]
    name: str = ""
    after: list[Spot] = field(default_factory=list)
    end: Path = ()

    @property
    def is_mute_failure(self) -> bool:
        return self.failed and all(is_blank(spot.item) for spot in self.inside)


class Asked(NamedTuple):
    id: str
    name: str


Event = Asked | Found | Spot


class History(NamedTuple):
    """`own` is the media of the user and the assistant."""

    results: list[Found]
    own: list[Spot]


def history_of(events: Iterable[Event]) -> History:
    history = History([], [])
    names: dict[str, str] = {}
    turns: list[list[Found]] = []
    turn: list[Found] = []
    previous: Event | None = None
    label: tuple[Found, Spot] | None = None
    for event in events:
        labelled, label = label, None
        if isinstance(event, Asked):
            names[event.id], turn = event.name, []
        elif isinstance(event, Found):
            event.name = event.name or names.get(event.id, "")
            # A turn's results share a message, unless each is a message itself.
            if not (isinstance(previous, Found) and event.path[:-1][:1] == previous.path[:-1][:1]):
                turns.append(turn := [])
            turn.append(event)
            history.results.append(event)
        elif labelled and not isinstance(event.item, Text):
            event.label = labelled[1].path
            labelled[0].after.append(event)
        elif isinstance(event.item, Text) and turn and (found := FROM_CALL.fullmatch(event.item.text)):
            if (owner := _owner(turn, found["id"], found["tool"])) and LABEL.fullmatch(found["rest"]):
                label = owner, event
            elif owner:
                owner.after.append(Spot(Text(found["rest"]), event.path, is_foreign=True))
        elif isinstance(event.item, Media) or event.fault:
            history.own.append(event)
        previous = event
    for turn in turns:
        for result in turn:
            result.end = turn[-1].end or turn[-1].path
    return history


def _owner(turn: list[Found], call_id: str, name: str) -> Found | None:
    """Gemini's calls may lack ids. Then it is the first result that still waits for media."""

    def waits(result: Found) -> bool:
        texts = (spot.item.text for spot in result.inside if isinstance(spot.item, Text))
        return sum(not found["attached"] for text in texts for found in PLACEHOLDER.finditer(text)) > len(result.after)

    same = [result for result in turn if result.id == call_id and (call_id or result.name == name)]
    return next(filter(waits, same[:-1]), same[-1] if same else None)


def fields(node: Any) -> Mapping[str, Any]:
    """The keys of a dict or of an SDK's object. Anything else has none."""
    if isinstance(node, Mapping):
        return node
    return {key: value for key, value in node if value is not None} if hasattr(type(node), "model_fields") else {}


def children(node: Mapping[str, Any], key: str, path: Path) -> Iterator[tuple[Mapping[str, Any], Path]]:
    """The objects in the list under a key, with their paths."""
    items = node.get(key)
    for index, item in enumerate(items if isinstance(items, list | tuple) else ()):
        yield fields(item), (*path, key, index)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def content_spots(
    node: Mapping[str, Any], key: str, path: Path, read: Callable[[Mapping[str, Any], Path], Spot]
) -> list[Spot]:
    """Content that is one string, or a list of blocks."""
    if isinstance(text := node.get(key) or "", str):
        return [Spot(Text(text), (*path, key), wrap=str)]
    return [read(block, at) for block, at in children(node, key, path)]


def json_spot(data: Any, path: Path, wrap: Callable[[str], Any] | None = None) -> Spot:
    if isinstance(data, str):
        return Spot(Text(data), path, wrap=wrap)
    data = Reader().read(data, "content").shown
    return Spot(Text(to_text(data)), path, wrap=wrap, data=data)


def foreign_spot(what: object, path: Path) -> Spot:
    return Spot(left_out(f"a block of type {what}", "only its own API can read it"), path, is_foreign=True)


def media_spot(media: Media, data: object, path: Path, *key: str) -> Spot:
    """`data` is the bytes, base64 or data: URI that `media` still lacks."""
    if not isinstance(data, (str, *BYTES)):
        return Spot(media, path, key, is_foreign=True)
    try:
        media.payload, stated = read_payload(data)
    except ValidationError:
        fault = "its data is not base64, or is cut short"
        return Spot(left_out(media.name or media.tag, fault), path, key, fault=fault)
    media.mime = stated or media.mime or UNKNOWN
    return Spot(media, path, key)


def address_spot(media: Media, address: object, path: Path, *key: str) -> Spot:
    if isinstance(address, str) and not is_data_uri(address):
        media.url = address
        return Spot(media, path, key)
    return media_spot(media, address, path, *key)


class Edits:
    """Changes to a conversation by path. What they do not touch is shared with the original."""

    def __init__(self) -> None:
        self._replaced: dict[Path, Any] = {}
        self._new_keys: dict[Path, list[Any]] = {}
        self._added: dict[Path, list[Any]] = {}
        self._on_the_way: set[Path] = set()

    def replace(self, path: Path, new: Any) -> None:
        """In a list, `new` is the list of what takes the place."""
        self._replaced[path] = new
        self._new_keys.setdefault(path[:-1], []).append(path[-1])
        self._on_the_way.update(path[:end] for end in range(len(path)))

    def add_after(self, path: Path, new: list[Any]) -> None:
        self._added.setdefault(path, []).extend(new)
        self._on_the_way.update(path[:end] for end in range(len(path)))

    def applied(self, node: Any, path: Path = ()) -> Any:
        if path in self._replaced:
            return self._replaced[path]
        if path not in self._on_the_way:
            return node
        if not isinstance(node, list | tuple):
            olds = {**fields(node), **{key: fields(node).get(key) for key in self._new_keys.get(path, ())}}
            pairs = ((key, old, self.applied(old, (*path, key))) for key, old in olds.items())
            return {key: new for key, old, new in pairs if new is old or new != []}
        items: list[Any] = []
        for index, item in enumerate(node):
            new = self.applied(item, at := (*path, index))
            items += [*(new if at in self._replaced else [new]), *self._added.get(at, ())]
        return items


def node_at(node: Any, path: Path) -> Any:
    for step in path:
        node = node[step] if isinstance(step, int) else fields(node)[step]
    return node
