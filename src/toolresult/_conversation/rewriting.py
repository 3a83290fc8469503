"""Write a result's new items into a conversation, keeping what else their old blocks said."""

from collections.abc import Mapping
from typing import Any

from .._apis.labels import from_call, text_for
from .._apis.reading import MessageBlock, MessageResult, Path, fields, node_at
from .._content.items import Item, Media, Text
from .edits import Edits
from .history import Conversation

_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")
_KEPT_BESIDE_BYTES = ("citations", "context", "name", "displayName")


class Rewriter:
    def __init__(self, conversation: Conversation, result: MessageResult, edits: Edits) -> None:
        self._api = conversation.api
        self._messages = conversation.messages
        self._result = result
        self._edits = edits

    def replace(self, block: MessageBlock, items: list[Item]) -> None:
        if items == [block.item] and not block.fault:
            return
        if block.wrap:
            self._edits.set(block.path, block.wrap("\n".join(map(text_for, items))))
        elif block.label:
            self._replace_follow_up(block, block.label, items)
        elif _is_text_for_text(block, items):
            self._edits.set(block.path + block.key, text_for(items[0]))
        else:
            self._edits.replace(block.path, self._written(block, items))

    def add_follow_up(self, following: list[tuple[MessageBlock, Item]]) -> None:
        nodes = []
        for number, (block, item) in enumerate(following):
            old = node_at(self._messages, block.path)
            if item is block.item and isinstance(old, Mapping) and not block.fault:
                nodes.append(old)  # We may have no way to write it, as for a video.
            else:
                nodes.append(self._node(block, item, (*self._result.path, number)))
        if nodes:
            self._edits.add_after(self._result.end, self._api.follow_up(nodes))

    def _replace_follow_up(self, block: MessageBlock, label: MessageBlock, items: list[Item]) -> None:
        labelled = [each for item in items for each in from_call(self._result.title, item)]
        nodes = self._written(block, labelled)
        if label.wrap:  # The label and its picture are a message of their own.
            self._edits.replace(label.path[:1], self._api.follow_up(nodes))
        else:
            self._edits.replace(label.path, [])
            self._edits.replace(block.path, nodes)

    def _written(self, block: MessageBlock, items: list[Item]) -> list[Any]:
        """A cache mark stays at the end of what it covered."""
        nodes = [self._node(block, item, (*block.path, number)) for number, item in enumerate(items)]
        old = fields(node_at(self._messages, block.path))
        for mark in _CACHE_MARKS:
            if nodes and old.get(mark):
                nodes[-1][mark] = old[mark]
        return nodes

    def _node(self, block: MessageBlock, item: Item, place: Path) -> Any:
        numbers = (str(step) for step in place if isinstance(step, int))
        node = self._api.block(item, "-".join([self._result.id, *numbers]))
        old_item = block.item
        is_same_kind = isinstance(item, Media) and isinstance(old_item, Media) and item.tag == old_item.tag
        if not is_same_kind or not block.key:
            return node
        return _with_other_keys(node, fields(node_at(self._messages, block.path)), block.key[0])


def _is_text_for_text(block: MessageBlock, items: list[Item]) -> bool:
    """Then only the text is replaced, so that a document stays one and keeps its citations."""
    is_one_text = len(items) == 1 and not isinstance(items[0], Media)
    return is_one_text and isinstance(block.item, Text) and bool(block.key)


def _with_other_keys(new: dict[str, Any], old: Mapping[str, Any], bytes_key: str | int) -> dict[str, Any]:
    """`bytes_key` is the key of the old block under which its bytes were."""
    kept = {key: value for key, value in old.items() if key != bytes_key and key not in _CACHE_MARKS}
    node = new | {key: value for key, value in kept.items() if key not in new}
    old_body = fields(old.get(str(bytes_key)))
    if isinstance(body := node.get(str(bytes_key)), dict):
        node[str(bytes_key)] = body | {key: old_body[key] for key in _KEPT_BESIDE_BYTES if key in old_body}
    return node
