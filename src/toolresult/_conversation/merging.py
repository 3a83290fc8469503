"""Make one result of several that came for one call."""

from typing import Any

from .._apis.labels import text_for
from .._apis.reading import MessageBlock, MessageResult, Path, node_at
from .._content.items import Text, is_blank
from .edits import Edits
from .history import Conversation


def add_earlier(conversation: Conversation, latest: MessageResult, earlier: list[MessageResult], edits: Edits) -> None:
    """The latest result's words come first, since on some APIs its start is its flag."""
    blocks = list(latest.inside)
    for result in earlier:
        outcome = "failed" if result.failed else "succeeded"
        line = Text(f"[this call had an earlier result, which {outcome}:]")
        blocks += [MessageBlock(line, (), wrap=str), *result.inside]
    blocks = [block for block in blocks if not is_blank(block.item)]
    first = latest.inside[0]
    texts = [text_for(block.item) for block in blocks if block.wrap]
    listed = [block for block in blocks if not block.wrap]
    if first.wrap and not (listed and conversation.api.has_text_blocks):
        edits.set(first.path, first.wrap("\n".join(texts)))
        if listed:
            key_of_media = listed[0].path[-2]
            edits.set((*first.path[:-1], key_of_media), [_node_of(conversation, block) for block in listed])
    else:
        content: Path = first.path if first.wrap else first.path[:-1]
        edits.set(content, [_node_of(conversation, block) for block in blocks])


def _node_of(conversation: Conversation, block: MessageBlock) -> Any:
    if block.wrap:
        return conversation.api.block(block.item, "")
    return node_at(conversation.messages, block.path)
