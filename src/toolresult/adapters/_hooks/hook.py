"""What the three hooks share: their options, their store, and which values of a tool they convert."""

import sys
from collections.abc import Hashable, Mapping
from typing import Any

from pydantic_core import to_json  # Every framework brings it.

from ..._apis.limits import FOR_ANY_TOOL, Limits
from ..._content.cache import Cache, fingerprint
from ..._content.items import Item, Media
from ..._convert.values import Returned
from ..._fit.store import READ_RESULT, Store, answer_to, can_answer
from ..._fit.types import Block
from .._delivery import Delivery
from .._wrapping import is_json

_MOST_REMEMBERED_BYTES = 128_000_000
# None would lift the limit too, but then a huge result draws the warning that it was sent whole.
_WHOLE_TEXT: dict[str, int | None] = {"tokens": sys.maxsize, "text_characters": None}

FOR_HISTORY = Delivery("auto", dict.fromkeys(Limits._fields) | _WHOLE_TEXT, None)
"""Converts what a framework cannot keep, and sets it no limit."""

_NewItems = dict[int, list[Item]]
"""For each block of a result that has changed, by its index."""


class Hook:
    """A result is cut only in a request. So the history keeps it whole, and a new process can store it again."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, store: Store | None) -> None:
        if not isinstance(store, Store | None):
            raise TypeError(f"store must be a Store or None, not a {type(store).__name__}")
        self.store = Store() if store is None else store
        self.given_limits = dict(limits or {})
        self.for_request = Delivery(media, {**FOR_ANY_TOOL, **self.given_limits}, self.store)
        self.for_media = Delivery(media, {**FOR_ANY_TOOL, **self.given_limits, **_WHOLE_TEXT}, self.store)
        self._fitted: Cache[_NewItems] = Cache(_MOST_REMEMBERED_BYTES, _size_of)

    def is_for_store(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """The agent may have a `read_result` of its own in place of ours, which lacks our texts."""
        return tool == READ_RESULT and self.holds(arguments)

    def holds(self, arguments: Mapping[str, Any]) -> bool:
        return can_answer(self.store, arguments)

    def page(self, arguments: Mapping[str, Any]) -> str:
        return answer_to(self.store, arguments)

    def read(self, /, **arguments: Any) -> str:
        """The function of our own `read_result`."""
        return self.page(arguments)

    def fitted(self, tool: str, blocks: list[Block[Any]], *, failed: bool) -> list[Block[Any]]:
        """One result within its own limits. It comes again with every request, and is cut only the first time."""

        def fit() -> _NewItems:
            copies = [block.copy() for block in blocks]
            self.for_request.fit_in_place(tool, copies, failed=failed, failure_media="inside")
            return {index: block.items for index, block in enumerate(copies) if block.is_changed}

        new_items = self._fitted.recall((tool, failed, *map(_fingerprint, blocks)), fit)
        fitted = []
        for index, block in enumerate(blocks):
            if index in new_items:
                fitted += [Block(None, item) for item in new_items[index]]
            else:
                fitted.append(block)
        return fitted


def _fingerprint(block: Block[Any]) -> Hashable:
    item = block.item
    if isinstance(item, Media):
        return block.is_foreign, block.fault, item.label, item.detail, fingerprint(item.raw)
    return block.is_foreign, block.fault, len(item.text), hash(item.text)


def _size_of(new_items: _NewItems) -> int:
    size = 1000
    for items in new_items.values():
        for item in items:
            size += len(item.raw if isinstance(item, Media) else item.text)
    return size


def is_json_output(value: Any, returned: Returned) -> bool:
    """A dict may also be a whole result, with a flag and things to hide."""
    return returned.attributes().output is value and is_json(value)


def is_plain_record(value: Any, returned: Returned) -> bool:
    """Whether it is data such as a dataclass, with no table, no media, no failure and nothing hidden."""
    if returned.attributes().output is not value:
        return False
    content = returned.for_model()
    if content.failed or len(content.items) != 1:
        return False
    if not isinstance(content.data, str) and content.leading_data() is None:
        return False
    try:
        to_json(value)
    except ValueError:
        return False
    return True
