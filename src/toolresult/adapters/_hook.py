"""What the hooks share. They get a result in the framework's own blocks, and change only those that need it."""

from collections.abc import Callable, Hashable, Mapping
from math import inf
from typing import Any, NamedTuple

from .._apis.limits import FOR_ANY_TOOL
from .._content.centre import Content, Item, Media, is_blank
from .._fitting.store import READ_RESULT, Store, holds
from ._delivery import Delivery, FailureMedia, one_text
from ._wrapping import Tool


class Native(NamedTuple):
    """One of a framework's blocks. `item` is None if we cannot read it, as for an uploaded file."""

    block: Any
    item: Item | None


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
        return self.store.read_result(arguments["id"], arguments.get("find", ""), arguments.get("offset", 0))


def refitted(
    delivery: Delivery,
    tool: Tool | str,
    natives: list[Native],
    write: Callable[[Item], Any],
    *,
    failed: bool = False,
    failure_media: FailureMedia = "inside",
) -> str | list[Any] | None:
    """The result as one text or as blocks, or None if it needs no change. What we cannot read stays, at the end."""
    items = [native.item for native in natives if native.item is not None]
    unread = [native.block for native in natives if native.item is None]
    if all(map(is_blank, items)) and (unread or not failed):
        return None
    fitted = delivery.fit(tool, Content(items, failed), failure_media=failure_media).content.items
    if list(map(_substance, fitted)) == list(map(_substance, items)):
        return None
    if not unread and (text := one_text(fitted)):
        return text
    unchanged = {_substance(native.item): native.block for native in natives if native.item is not None}
    return [unchanged.get(_substance(item)) or write(item) for item in fitted] + unread


def _substance(item: Item) -> Hashable:
    if isinstance(item, Media):
        return item.tag, item.mime if item.url is None else item.url, item.raw
    return item.text
