"""Fit a result for a framework, which does not tell a tool what model API it talks to."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from math import inf
from typing import Any, Literal, NamedTuple, get_args

from .._apis import anthropic, openai
from .._apis.api import Answer
from .._apis.limits import FOR_ANY_TOOL, Limits
from .._arguments import require_known
from .._content.items import SHOWN_TO_USER, Content, Item, Media, Note, Text, is_blank, left_out
from .._content.mime import UNKNOWN, essence
from .._content.visible import readable, seen_by_model
from .._content.warning import warn
from .._fit.cutting import cut, flagged
from .._fit.placing import fit_item
from .._fit.store import READ_RESULT, Spill, Store, answer_to, holds
from .._fit.turn import fit_turn
from ._wrapping import Tool, name_of

# What Anthropic and OpenAI both take.
CAPABILITIES = anthropic.CAPABILITIES._replace(
    limits=Limits(*map(min, anthropic.CAPABILITIES.limits, openai.RESPONSES.capabilities.limits)),
    may_take=re.compile(""),  # The API in use may well take any other type.
    call_id=None,
    has_error_flag=False,
    takes_animations=False,
)
_FAILURES_HOLD_MEDIA = CAPABILITIES._replace(takes_inside=lambda media, failed: anthropic.takes(media))


MediaMode = Literal["auto", "none"]
_FailureMedia = Literal["inside", "after", "nowhere"]
"""Where a framework can send the media of a failure."""


class _Run(Answer):
    @property
    def title(self) -> str:
        return f"tool {self.name}"


class Delivery:
    """The options of one decorator or hook."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, spill: Spill | None) -> None:
        require_known("media", media, get_args(MediaMode))
        self.media = media
        self.spill = spill
        self.limits = CAPABILITIES.limits.overridden(limits or {})

    def fit(self, tool: Tool | str, content: Content, *, failure_media: _FailureMedia) -> Answer:
        """`tool` is the function or, for a hook, its name."""
        call = _Run("", name_of(tool), seen_by_model(content))
        if call.content.failed and failure_media == "nowhere":
            call.content.items = [*map(text_only, call.content.items)]
        capabilities = _FAILURES_HOLD_MEDIA if failure_media == "inside" else CAPABILITIES
        warn(fit_turn(capabilities, [call], self.media, self.limits, self.spill), tool)
        return call


def text_only(item: Item) -> Item:
    return left_out(item.label, "a failure can hold only text here") if isinstance(item, Media) else item


def one_text(items: list[Item]) -> str | None:
    """The items as one string, which every API takes. None if there is media among them."""
    texts = [item.text for item in items if not isinstance(item, Media)]
    return "\n".join(texts) if len(texts) == len(items) else None


class Hook(Delivery):
    def __init__(self, media: str, limits: Mapping[str, int | None] | None, store: Store | None) -> None:
        if not isinstance(store, Store | None):
            raise TypeError(f"store must be a Store or None, not a {type(store).__name__}")
        super().__init__(media, {**FOR_ANY_TOOL, **(limits or {})}, store)


class HookWithStore(Hook):
    """One that sees each call, and so can answer those of `read_result`."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, store: Store | None) -> None:
        self.store = Store() if store is None else store
        super().__init__(media, limits, self.store)
        if self.limits.total_tokens < inf:
            raise ValueError("this hook sees one result at a time, so it cannot keep total_tokens; set tokens")

    def is_for_store(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """The agent may have another `read_result` in place of ours, such as a proxy's, which lacks our texts."""
        return tool == READ_RESULT and holds(self.store, str(arguments.get("id")))

    def page(self, arguments: Mapping[str, Any]) -> str:
        return answer_to(self.store, arguments)


class Native(NamedTuple):
    """One of a framework's blocks. `item` is None if we cannot read it, as for an uploaded file."""

    block: Any
    item: Item | None


def refitted(
    delivery: Delivery, tool: Tool | str, natives: list[Native], write: Callable[[Item], Any], *, failed: bool = False
) -> str | list[Any] | None:
    """The result as one text or as blocks, or None if it needs no change.

    With `failed`, its text is made to say so. It then holds no media, as Anthropic takes none in a failure.
    """
    natives = [
        Native(block, None) if _is_left_alone(item, delivery) else Native(block, item) for block, item in natives
    ]
    used: Counter[str] = Counter()
    groups = [[] if item is None else _fitted(delivery, item, used, failed) for _, item in natives]
    if failed:
        _flag(groups)
    name = name_of(tool)
    losses = [item.words for group in groups for item in group if isinstance(item, Note)]
    if note := cut(groups, delivery.limits, name, "", delivery.spill):
        losses.append(note.words)
    warn((f"tool {name}: {loss}" for loss in losses), tool)

    if all(map(_is_unchanged, natives, groups)):
        return None
    if all(item is not None for _, item in natives):
        items = [item for group in groups for item in group]
        if text := one_text(items or [Text(SHOWN_TO_USER)]):
            return text
    blocks: list[Any] = []
    for native, group in zip(natives, groups, strict=True):
        blocks += [native.block] if _is_unchanged(native, group) else map(write, group)
    return blocks


def _is_left_alone(item: Item | None, delivery: Delivery) -> bool:
    """The API may well take a file on the web whose type nobody has stated."""
    is_untyped = isinstance(item, Media) and item.is_web_url and essence(item.mime) == UNKNOWN
    return is_untyped and delivery.media != "none"


def _fitted(delivery: Delivery, item: Item, used: Counter[str], failed: bool) -> list[Item]:
    if not item.for_model:
        return []
    if is_blank(item):
        return [item]
    items = readable(item)
    if failed:
        items = [*map(text_only, items)]
    return [new for each in items for new in fit_item(CAPABILITIES, each, delivery.media, delivery.limits, used)]


def _flag(groups: list[list[Item]]) -> None:
    for group in groups:
        if group:
            group[:] = flagged(group)
            return


def _is_unchanged(native: Native, items: list[Item]) -> bool:
    return native.item is None or list(map(_substance, items)) == [_substance(native.item)]


def _substance(item: Item) -> Hashable:
    if isinstance(item, Media):
        return item.tag, item.mime if item.url is None else item.url, item.raw
    return item.text
