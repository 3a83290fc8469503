"""What the schema says of each protocol revision, and stand-ins for the blocks that an older one lacks.

Revisions are dates, so they sort as text.
"""

from typing import Any, get_args

from toolresult_types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ProtocolRevision,
    ResourceLink,
    TextContent,
    ValidationError,
)
from toolresult_types._support import CLASSES, ClassInfo, SlotInfo

from .._content.blocks import BLOCK_KEY, NAME_KEY, RESULT_SLOTS, RESULT_TYPE, is_for_model, own_uri, tag_of, user_only
from .._content.items import Link
from .._requirements import require_known

REVISIONS: tuple[str, ...] = get_args(ProtocolRevision)
_RESULT_TYPES = RESULT_SLOTS[RESULT_TYPE].annotations
FINISHED_TYPE = _RESULT_TYPES["finished"]
UNFINISHED_TYPES = tuple(_RESULT_TYPES["unfinished"].split())

_BY_TAG = {tag_of(cls): CLASSES[cls.__name__] for cls in get_args(ContentBlock)}


def check_revision(protocol: str | None) -> None:
    if protocol is not None:
        require_known("protocol revision", protocol, REVISIONS)


def is_before(protocol: str, element: ClassInfo | SlotInfo, annotation: str = "since") -> bool:
    """Whether the element has this annotation, and it names a later revision."""
    return protocol < element.annotations.get(annotation, "")


def requires(protocol: str, slot: SlotInfo) -> bool:
    return "required_since" in slot.annotations and not is_before(protocol, slot, "required_since")


def downgraded(block: Any, protocol: str, index: int) -> ContentBlock:
    """The block, or a stand-in that carries it in `_meta` so that `restored` can bring it back."""
    if not is_before(protocol, _BY_TAG[block.type]):
        kept: ContentBlock = block
        return kept
    original = block.to_dict()
    annotations = None
    if original.get("annotations"):
        annotations = block.annotations
    elif not is_for_model(block):
        annotations = user_only()
    if isinstance(block, AudioContent):
        uri = own_uri(str((block.meta or {}).get(NAME_KEY, "")), index)
        body = BlobResourceContents(uri=uri, mime_type=block.mime_type, blob=block.data)
        return EmbeddedResource(resource=body, annotations=annotations, meta={BLOCK_KEY: original | {"data": ""}})
    text = f"[a block of type {block.type}, which this protocol revision lacks]"
    if isinstance(block, ResourceLink):
        text = Link(block.uri, block.name, block.description).text
    return TextContent(text=text, annotations=annotations, meta={BLOCK_KEY: original})


def restored(block: Any, index: int) -> Any:
    """The block that this one stands in for, if it is a true stand-in. Else the block itself."""
    original = block.meta.get(BLOCK_KEY)
    if not isinstance(original, dict):
        return block
    if isinstance(block, EmbeddedResource):
        original = original | {"data": getattr(block.resource, "blob", None)}
    try:
        (candidate,) = CallToolResult.from_dict({"content": [original]}).content
    except ValidationError:
        return block
    # Anyone can write the key, and what it holds must not say other things than the block that clients show.
    return candidate if _visible(downgraded(candidate, min(REVISIONS), index)) == _visible(block) else block


def _visible(block: ContentBlock) -> dict[str, Any]:
    data = block.to_dict()
    return data | {"_meta": {key: value for key, value in data.get("_meta", {}).items() if key != BLOCK_KEY}}
