"""Rules on base64, and on the type that it is said to be."""

import contextlib
import re

from toolresult_types import ValidationError
from toolresult_types._support import pointer, quoted

from ..._content.blocks import AUDIO, FILE, IMAGE
from ..._content.items import Media
from ..._content.mime import PDF, UNKNOWN, actual_type, essence, from_name
from ..._content.payload import HEAD, Payload, first_bytes, is_data_uri, read_payload
from ..nodes import Node, keys_with_range
from .problem import Mend, Problem, Problems, Unmendable

# RFC 6838 for the type and subtype, RFC 9110 for the parameters.
_NAME, _TOKEN = r"[A-Za-z0-9][\w!#$&^.+-]*", r"[\w!#$%&'*+.^`|~-]+"
_MIME = re.compile(rf'{_NAME}/{_NAME}(?:[ \t]*;[ \t]*{_TOKEN}=(?:{_TOKEN}|"[^"]*"))*', re.ASCII)


def _start(node: Node) -> bytes:
    return b"".join(first_bytes(data) for _, data in node.texts("Base64"))


def _retyped(node: Node, key: str, mime: str) -> Mend | None:
    """A recording in an image block makes that an audio block, and the reverse."""
    major, tags = mime.partition("/")[0], (IMAGE, AUDIO)
    retagged = {"type": major} if major in tags and node.data.get("type") in tags else {}
    return None if mime == UNKNOWN else Mend(f"set to {mime}", {key: mime} | retagged)


def mime_malformed(node: Node) -> Problems:
    for key, mime in node.texts("MimeText"):
        if not _MIME.fullmatch(mime):
            mend = _retyped(node, key, actual_type(start, None) if (start := _start(node)) else from_name(f"a.{mime}"))
            yield Problem(pointer(key), f"{quoted(mime)} is not a MIME type; write type/subtype, as in image/png", mend)


def mime_mismatch(node: Node) -> Problems:
    for key, mime in node.texts("MimeText"):
        declared = essence(mime)
        if declared != UNKNOWN and _MIME.fullmatch(mime) and (start := _start(node)):
            actual = actual_type(start, mime)
            if actual == UNKNOWN:
                yield Problem(pointer(key), f"the bytes are not {declared}")
            elif actual != declared:
                message = f"the bytes are {actual}, not {declared}; write {actual}"
                yield Problem(pointer(key), message, _retyped(node, key, actual))


def mime_missing(node: Node) -> Problems:
    """For a repair. The bytes tell the type, or else a key such as `media_type` does."""
    for key in keys_with_range(node.name, "MimeText"):
        if node.info.slots[key].required and not isinstance(node.data.get(key), str):
            hints = (value for value in node.data.values() if isinstance(value, str) and len(value) < 100)
            hint = next((value for value in hints if value.startswith(f"{node.data['type']}/")), None)
            mime = actual_type(_start(node), hint if _MIME.fullmatch(hint or "") else "image/png")
            if mime != UNKNOWN:
                yield Problem(pointer(key), "", _retyped(node, key, mime))


def base64_form(node: Node) -> Problems:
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
            if len(standard) > len(compact) and not is_data_uri(data) and (fault := _damage(payload)):
                raise Unmendable(fault)
            declared = {"mimeType": stated} if stated and not node.data.get("mimeType") else {}
            yield Problem(pointer(key), "", Mend("rewrote it as plain, standard base64", {key: standard} | declared))


def base64_wrapped(node: Node) -> Problems:
    for key, data in node.texts("Base64"):
        if "\n" in data or "\r" in data:
            yield Problem(pointer(key), "base64 with line breaks, which strict decoders refuse; write it on one line")


def base64_empty(node: Node) -> Problems:
    for key, data in node.texts("Base64"):
        if not data.strip():
            yield Problem(pointer(key), "empty base64, which model APIs refuse; leave the block out")


def base64_length(node: Node) -> Problems:
    for key, data in node.texts("Base64"):
        bare = data.replace("\r", "").replace("\n", "")
        if len(bare) % 4:
            message = f"base64 cannot be {len(bare):,} characters long; it is cut short or lacks its padding"
            yield Problem(pointer(key), message)
        elif "=" in bare[:-2] or (bare[-2:-1] == "=" and bare[-1] != "="):
            yield Problem(pointer(key), "base64 with padding before its end; encode the bytes in one piece")


def media_damaged(node: Node) -> Problems:
    for key, data in () if any(base64_length(node)) else node.texts("Base64"):
        with contextlib.suppress(ValidationError):
            if fault := _damage(read_payload(data)[0]):
                yield Problem(pointer(key), f"{fault}, so a model API would refuse every request that holds it")


def _damage(payload: Payload) -> str | None:
    from ..._fit.media import damage

    return damage(Media(FILE, actual_type(payload.raw[:HEAD], None), payload=payload))
