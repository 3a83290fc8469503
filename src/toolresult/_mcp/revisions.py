"""What the schema's annotations say of each protocol revision. Revisions are dates, so they sort as text."""

from typing import get_args

from toolresult_types import CallToolResult, ProtocolRevision
from toolresult_types._support import CLASSES, ClassInfo, SlotInfo

from .._arguments import require_known

REVISIONS: tuple[str, ...] = get_args(ProtocolRevision)
_RESULT_TYPES = CLASSES[CallToolResult.__name__].slots["resultType"].annotations
FINISHED_TYPE = _RESULT_TYPES["finished"]
UNFINISHED_TYPES = tuple(_RESULT_TYPES["unfinished"].split())


def check_revision(protocol: str | None) -> None:
    if protocol is not None:
        require_known("protocol revision", protocol, REVISIONS)


def is_before(protocol: str, element: ClassInfo | SlotInfo, annotation: str = "since") -> bool:
    """Whether the element has this annotation, and it names a later revision."""
    return protocol < element.annotations.get(annotation, "")


def requires(protocol: str, slot: SlotInfo) -> bool:
    return "required_since" in slot.annotations and not is_before(protocol, slot, "required_since")
