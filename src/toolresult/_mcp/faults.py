"""The faults of a sloppy result that have a repair. One that the generated classes report has no message here."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, get_args

from toolresult_types import (
    Annotations,
    BlobResourceContents,
    EmbeddedResource,
    ResourceLink,
    Role,
    TextContent,
    TextResourceContents,
    ValidationError,
)
from toolresult_types._support import CLASSES, near_miss, parse, pointer, quoted

from .._content.blocks import AUDIO, FILE, IMAGE, IS_ERROR, STRUCTURED_CONTENT, TEXT, file_name, own_uri
from .._content.decoding import damage
from .._content.items import Media, to_text
from .._content.mime import PDF, UNKNOWN, actual_type, essence, from_name
from .._content.payload import HEAD, Payload, first_bytes, is_data_uri, read_payload
from .nodes import BLOCK_CLASSES, DROP, Fault, Faults, Mend, Node, Unmendable, find_scalars, keys_with_range, meant_key

_ROLES: tuple[str, ...] = get_args(Role)

BODIES = (TextResourceContents.__name__, BlobResourceContents.__name__)
_BODY_KEYS = {key for name in BODIES for key in CLASSES[name].slots} - {"_meta"}
_FAILED_STATUSES = ("error", "errored", "fail", "failed", "failure")

# RFC 6838 for the type and subtype, RFC 9110 for the parameters.
_NAME, _TOKEN = r"[A-Za-z0-9][\w!#$&^.+-]*", r"[\w!#$%&'*+.^`|~-]+"
_MIME = re.compile(rf'{_NAME}/{_NAME}(?:[ \t]*;[ \t]*{_TOKEN}=(?:{_TOKEN}|"[^"]*"))*', re.ASCII)

Check = Callable[[Node], Faults]


def _roles_in(value: Any) -> list[str]:
    words: list[str] = []
    find_scalars(value, lambda each: words.extend(re.findall(r"[\w-]+", each.lower()) if isinstance(each, str) else ()))
    return [word for word in dict.fromkeys(words) if word in _ROLES]


def _is_audience(key: str) -> bool:
    return meant_key(key, Annotations.__name__, 0.8) == "audience"


def _stated(fields: Any, path: str = "", *, is_strict: bool = False) -> Iterator[tuple[str, Any]]:
    """Each audience in a block, with its path. Outside `annotations`, only one that names a role counts."""
    for key, value in fields.items() if isinstance(fields, dict) else ():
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


def _mended(key: str, words: str, value: Any, **others: Any) -> Fault:
    return Fault(pointer(key), "", Mend(words, {key: value} | others))


def block_list(node: Node) -> Faults:
    content = node.data.get("content")
    if isinstance(content, list):
        if any(isinstance(item, list) for item in content):
            blocks = [block for item in content for block in (item if isinstance(item, list) else [item])]
            yield _mended("content", "made one list of the lists in it", blocks)
    elif content is None:
        if node.data.get(STRUCTURED_CONTENT) is None:
            yield _mended("content", "added an empty list", [])
    elif isinstance(content, dict) and ("type" in content or likely_tag(content)):
        yield _mended("content", "put the block in a list", [content])
    else:
        yield _mended("content", "made it a text block", [text_block(content)])


def error_flag(node: Node) -> Faults:
    flag = node.data.get(IS_ERROR)
    if not isinstance(flag, bool | None):
        yield _mended(IS_ERROR, f"read as {to_text(says_yes(flag))}", says_yes(flag))
    elif flag is None and (sign := _sign_of_failure(node.data)):
        yield _mended(IS_ERROR, f"set to true, since {sign}", True)


def _sign_of_failure(data: dict[str, Any]) -> str | None:
    """How a result says that it failed in the words of another format, such as Bedrock's or LangChain's."""
    for key, value in data.items():
        name = key.lower()
        if name in ("success", "ok") and value is not None and not says_yes(value):
            return f"{key} is false"
        if name == "status" and isinstance(value, str) and value.strip().lower() in _FAILED_STATUSES:
            return f"{key} is {quoted(value)}"
    return None


def likely_tag(block: dict[str, Any]) -> str | None:
    """The type that a block states in another spelling, or else the only one that its keys allow."""
    if (stated := next((value for key, value in block.items() if key.lower() == "type"), None)) is not None:
        return near_miss(stated, BLOCK_CLASSES, 1) if isinstance(stated, str) else None
    if "data" in block:
        major = actual_type(first_bytes(block["data"]), None).partition("/")[0]
        return major if major in BLOCK_CLASSES and "data" in CLASSES[BLOCK_CLASSES[major]].slots else None
    tags = [
        tag
        for tag, name in BLOCK_CLASSES.items()
        if all(key in block for key, slot in CLASSES[name].slots.items() if slot.required and not slot.constant)
    ]
    return tags[0] if len(tags) == 1 else None


def block_tag(block: dict[str, Any]) -> Faults:
    stated = block.get("type")
    if isinstance(stated, str) and stated in BLOCK_CLASSES:
        return
    if tag := likely_tag(block):
        other_spellings = {key: DROP for key in block if key.lower() == "type" != key}
        yield Fault("/type", "", Mend(f"set to {quoted(tag)}", other_spellings | {"type": tag}))
    else:
        raise Unmendable("it has no type" if stated is None else "MCP has no such type")


def nesting(node: Node) -> Faults:
    """Fields that stand one level too high, or as Anthropic's do, one level too low."""
    data = node.data
    if node.name == EmbeddedResource.__name__ and "resource" not in data:
        body = {key: data[key] for key in data if any(meant_key(key, name, 1) in _BODY_KEYS for name in BODIES)}
        yield _mended("resource", "gathered its fields here", body, **dict.fromkeys(body, DROP))
    source = data.get("source")
    if "data" in node.info.slots and "data" not in data and isinstance(source, dict) and "data" in source:
        declared = {"mimeType": source["media_type"]} if "media_type" in source and "mimeType" not in data else {}
        yield _mended("data", "took it from source", source["data"], source=DROP, **declared)


def address(node: Node) -> Faults:
    if "uri" not in node.data and isinstance(node.data.get("url"), str):
        yield _mended("uri", "took it from url", node.data["url"], url=DROP)
    elif "uri" not in node.data and node.name in BODIES:
        yield _mended("uri", "made one up", own_uri(None, int(node.path.split("/")[2])))


def link_name(node: Node) -> Faults:
    if node.name == ResourceLink.__name__ and "name" not in node.data and isinstance(uri := node.data.get("uri"), str):
        yield _mended("name", "took it from uri", file_name(uri) or uri)


def scalar(node: Node) -> Faults:
    """A value in place of a text, and a text in place of a number."""
    for key, value in node.data.items():
        slot = node.info.slots.get(key)
        if slot and slot.required and slot.ranges == ("string",) and not isinstance(value, str):
            yield _mended(key, "wrote it as JSON text", to_text(value))
        elif slot and slot.ranges in (("integer",), ("float",)) and isinstance(value, str):
            with contextlib.suppress(ValidationError):
                if type(number := parse(value)) in (int, float):
                    yield _mended(key, "read it as a number", number)


def null_field(node: Node) -> Faults:
    for key, value in node.data.items():
        if value is None and key in node.info.slots:
            message = "null in an optional field, which strict clients refuse; leave the key out"
            yield Fault(pointer(key), message, Mend("left out the null", {key: DROP}))


def near_miss_key(node: Node) -> Faults:
    slots = node.info.slots
    for key in node.data:
        meant = None if key in slots else meant_key(key, node.name, 0.8)
        # Beside the key that it resembles, only another spelling of that key is suspect.
        if meant and (meant not in node.data or meant_key(key, node.name, 1)):
            effect = "see a success" if meant == IS_ERROR and not node.data.get(meant) else "ignore it"
            message = f"unknown key, so readers will {effect}; did you mean {quoted(meant)}?"
            yield Fault(pointer(key), message, _renamed(node, key, meant))


def _renamed(node: Node, key: str, meant: str) -> Mend | None:
    value, present = node.data[key], node.data.get(meant)
    if meant == IS_ERROR and value is not None:
        failed = any(says_yes(each) for name, each in node.data.items() if meant_key(name, node.name, 0.8) == meant)
        # An `error` key may hold the message, which must stay.
        stays = not isinstance(value, bool) and not meant_key(key, node.name, 1)
        return Mend(f"read as {quoted(meant)}", {meant: failed} | ({} if stays else {key: DROP}))
    if value is None or value == present:
        return Mend(f"left out this spelling of {quoted(meant)}, which adds nothing", {key: DROP})
    return Mend(f"renamed to {quoted(meant)}", {key: DROP, meant: value}) if present is None else None


def says_yes(flag: object) -> bool:
    """In doubt it does, so that no failure becomes a success."""
    return flag.strip().lower() not in ("", "0", "false", "no", "none", "null") if isinstance(flag, str) else bool(flag)


def text_block(value: object) -> dict[str, object]:
    return {"type": TEXT, "text": to_text(value)}


def structured_without_blocks(node: Node) -> Faults:
    if not node.data.get("content") and (data := node.data.get(STRUCTURED_CONTENT)) is not None:
        message = "structuredContent with no blocks, so many clients show nothing; add its JSON as a text block"
        yield Fault("/content", message, Mend("added structuredContent as text", {"content": [text_block(data)]}))


def _start(node: Node) -> bytes:
    return b"".join(first_bytes(data) for _, data in node.texts("Base64"))


def _retyped(node: Node, key: str, mime: str) -> Mend | None:
    """A recording in an image block makes that an audio block, and the reverse."""
    major, tags = mime.partition("/")[0], (IMAGE, AUDIO)
    retagged = {"type": major} if major in tags and node.data.get("type") in tags else {}
    return None if mime == UNKNOWN else Mend(f"set to {mime}", {key: mime} | retagged)


def mime_malformed(node: Node) -> Faults:
    for key, mime in node.texts("MimeText"):
        if not _MIME.fullmatch(mime):
            mend = _retyped(node, key, actual_type(start, None) if (start := _start(node)) else from_name(f"a.{mime}"))
            yield Fault(pointer(key), f"{quoted(mime)} is not a MIME type; write type/subtype, as in image/png", mend)


def mime_mismatch(node: Node) -> Faults:
    for key, mime in node.texts("MimeText"):
        declared = essence(mime)
        if declared != UNKNOWN and _MIME.fullmatch(mime) and (start := _start(node)):
            actual = actual_type(start, mime)
            if actual == UNKNOWN:
                yield Fault(pointer(key), f"the bytes are not {declared}")
            elif actual != declared:
                message = f"the bytes are {actual}, not {declared}; write {actual}"
                yield Fault(pointer(key), message, _retyped(node, key, actual))


def mime_missing(node: Node) -> Faults:
    """For a repair. The bytes tell the type, or else a key such as `media_type` does."""
    for key in keys_with_range(node.name, "MimeText"):
        if node.info.slots[key].required and not isinstance(node.data.get(key), str):
            hints = (value for value in node.data.values() if isinstance(value, str) and len(value) < 100)
            hint = next((value for value in hints if value.startswith(f"{node.data['type']}/")), None)
            mime = actual_type(_start(node), hint if _MIME.fullmatch(hint or "") else "image/png")
            if mime != UNKNOWN:
                yield Fault(pointer(key), "", _retyped(node, key, mime))


def base64_form(node: Node) -> Faults:
    """For a repair. It leaves only base64 that every decoder takes."""
    for key, data in node.texts("Base64"):
        # Spaces are what tells prose from base64, unless the bytes begin as a known type does.
        compact = "".join(data.split())
        is_media = actual_type(first_bytes(compact), None).startswith((IMAGE, AUDIO, PDF))
        try:
            payload, stated = read_payload(compact if is_media else data.strip())
        except ValidationError:
            raise Unmendable("its data is not base64, or is cut short") from None
        if (standard := payload.base64()) != data:
            # Padding would hide that the data was cut.
            if len(standard) > len(compact) and not is_data_uri(data) and (fault := payload_damage(payload)):
                raise Unmendable(fault)
            declared = {"mimeType": stated} if stated and not node.data.get("mimeType") else {}
            yield Fault(pointer(key), "", Mend("rewrote it as plain, standard base64", {key: standard} | declared))


def payload_damage(payload: Payload) -> str | None:
    return damage(Media(FILE, actual_type(payload.raw[:HEAD], None), payload=payload))


class Lint(NamedTuple):
    """`check` is None for a warning that takes more than one record to see.

    It runs on the classes that have a slot with the key or range `needs`, or else on all.
    """

    summary: str
    check: Check | None = None
    needs: str | None = None
    is_about_key: bool = False


NULL_FIELD = "null-field"


def applies(needs: str | None, class_name: str) -> bool:
    return needs is None or any(needs in (key, *slot.ranges) for key, slot in CLASSES[class_name].slots.items())


REPAIRED_LINTS = {
    NULL_FIELD: Lint("An optional field is null, which strict clients refuse.", null_field),
    "near-miss-key": Lint(
        "An unknown key resembles one of the schema's, as `is_error` does.", near_miss_key, is_about_key=True
    ),
    "audience-misplaced": Lint("An `audience` is not in its block's `annotations`.", misplaced_audience),
    "mime-malformed": Lint("A MIME type is not of the form `type/subtype`.", mime_malformed, "MimeText"),
    "mime-mismatch": Lint("A MIME type contradicts the bytes.", mime_mismatch, "Base64"),
    "structured-without-blocks": Lint(
        "A result has `structuredContent` and no blocks.", structured_without_blocks, STRUCTURED_CONTENT
    ),
}
"""The faults that `validate` warns about too."""
