"""Whom a block is for, wherever and however that was written."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from toolresult_types import Annotations, Role, TextContent

from .nodes import DROP, Fault, Faults, Mend, Node, Unmendable, find_scalars, meant_key

_ROLES: tuple[str, ...] = get_args(Role)


def _roles_in(value: Any) -> list[str]:
    words: list[str] = []
    find_scalars(value, lambda each: words.extend(re.findall(r"[\w-]+", each.lower()) if isinstance(each, str) else ()))
    return [word for word in dict.fromkeys(words) if word in _ROLES]


def _is_audience(key: str) -> bool:
    return meant_key(key, Annotations.__name__, 0.8) == "audience"


def _stated(holder: Any, path: str = "", *, is_strict: bool = False) -> Iterator[tuple[str, Any]]:
    """Each audience in a block, with its path. Outside `annotations`, only one that names a role counts."""
    for key, value in holder.items() if isinstance(holder, dict) else ():
        if _is_audience(key):
            if _roles_in(value) or (is_strict and key == "audience" and value not in (None, "", [])):
                yield f"{path}/{key}", value
        elif meant_key(key, TextContent.__name__, 0.8) == "annotations":
            yield from _stated(value, f"{path}/{key}", is_strict=(path, key) == ("", "annotations"))
            yield from [(f"{path}/{key}", value)] if not isinstance(value, dict) and _roles_in(value) else ()
        elif key.lower() == "resource":
            yield from _stated(value, f"{path}/{key}")


def audience_of(block: Any) -> list[str] | None:
    """The roles that every stated audience allows. None if none is stated."""
    stated = [_roles_in(value) for _, value in _stated(block)]
    return [role for role in stated[0] if all(role in others for others in stated)] if stated else None


def _restated(node: Node) -> dict[str, Any]:
    """The block's annotations, with the audience that it means."""
    if not (roles := audience_of(node.data)):
        raise Unmendable("it is not clear whom it is for")
    annotations = node.data.get("annotations")
    pairs = annotations.items() if isinstance(annotations, dict) else ()
    return {"annotations": {key: value for key, value in pairs if not _is_audience(key)} | {"audience": roles}}


def unreadable_audience(node: Node) -> Faults:
    """For a repair. It leaves `annotations.audience` as narrow as any audience that the block states."""
    annotations = node.data.get("annotations")
    own = annotations.get("audience") if isinstance(annotations, dict) else None
    if (roles := audience_of(node.data)) is not None:
        is_sound = isinstance(own, list) and all(role in _ROLES for role in own)
        if not (roles and is_sound and set(own or ()) == set(roles)):
            yield Fault("/annotations/audience", "", Mend(f"set to {', '.join(roles)}", _restated(node)))


def misplaced_audience(node: Node) -> Faults:
    if "audience" not in node.data and "annotations" not in node.data:
        return
    message = "clients look for an audience only in a block's own annotations; move it there"
    if "audience" not in node.info.slots and _roles_in(node.data.get("audience")):
        # In a repair, `unreadable_audience` has put it there already.
        mend = Mend("moved to the block's annotations", {"audience": DROP}) if node.path else None
        yield Fault("/audience", message, mend)
    for _, annotations in () if "annotations" in node.info.slots else node.objects("annotations")[:1]:
        if _roles_in(annotations.get("audience")) and annotations is node.data["annotations"]:
            rest = {key: value for key, value in annotations.items() if key != "audience"}
            mend = Mend("moved to the block's annotations", {"annotations": rest or DROP}) if node.path else None
            yield Fault("/annotations/audience", message, mend)
