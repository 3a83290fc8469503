"""Stand-ins for blocks that an older protocol revision lacks."""

from typing import get_args

from toolresult_types import CallToolResult, ContentBlock, ValidationError
from toolresult_types._reflection import CLASSES

from .._content.blocks import NAME, Block, meta_of, own_uri, text_block, with_meta, without_meta
from .revisions import REVISIONS, is_before

_ORIGINAL = "toolresult/block"
_BLOCK_CLASSES = {CLASSES[cls.__name__].slots["type"].constant: CLASSES[cls.__name__] for cls in get_args(ContentBlock)}


def link_text(block: Block) -> str:
    described = f": {block['description']}" if block.get("description") else ""
    return f"[link: {block['name']} at {block['uri']}]{described}"


def downgraded(block: Block, protocol: str, index: int) -> Block:
    """The block, or a stand-in that carries it in `_meta` so that `restored` can bring it back."""
    if not is_before(protocol, _BLOCK_CLASSES[block["type"]]):
        return block
    hints = {"annotations": block["annotations"]} if block.get("annotations") else {}
    if block["type"] == "audio":
        uri = own_uri(str(meta_of(block).get(NAME, "")), index)
        resource = {"uri": uri, "mimeType": block["mimeType"], "blob": block["data"]}
        return with_meta({"type": "resource", "resource": resource} | hints, {_ORIGINAL: block | {"data": ""}})
    note = f"[a block of type {block['type']}, which this protocol revision lacks]"
    text = link_text(block) if block["type"] == "resource_link" else note
    return with_meta(text_block(text) | hints, {_ORIGINAL: block})


def restored(block: Block, index: int) -> Block:
    """The block that this one stands in for, if it is a true stand-in. Else the block itself."""
    original = meta_of(block).get(_ORIGINAL)
    if not isinstance(original, dict):
        return block
    if block["type"] == "resource":
        original = original | {"data": block["resource"].get("blob")}
    try:
        candidate: Block = CallToolResult.from_dict({"content": [original]}).content[0].to_dict()
    except ValidationError:
        return block
    stand_in = downgraded(candidate, min(REVISIONS), index)
    return candidate if without_meta(stand_in, _ORIGINAL) == without_meta(block, _ORIGINAL) else block
