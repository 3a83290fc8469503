"""The bytes of a part or block, from every form in which they come."""

import codecs
from typing import NamedTuple

import pybase64

from toolresult_types import ValidationError
from toolresult_types._support import describe, describe_base64

BYTES = (bytes, bytearray, memoryview)
HEAD = 6144
"""How many bytes it takes to tell a file's type."""

_TO_STANDARD = str.maketrans("-_", "+/", "\r\n")
# One mark of UTF-32 starts with one of UTF-16, and so comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Payload(NamedTuple):
    """Bytes that are known to be sound. `text` is their standard base64 if they came as base64."""

    raw: bytes
    text: str | None = None

    def base64(self) -> str:
        return pybase64.b64encode_as_string(self.raw) if self.text is None else self.text


def is_data_uri(text: str) -> bool:
    return text[:5].lower() == "data:"


def read_payload(data: object) -> tuple[Payload, str | None]:
    """The payload in bytes, base64 or a data: URI, and the MIME type if it states one."""
    if isinstance(data, BYTES):
        return Payload(bytes(data)), None
    if not isinstance(data, str):
        raise ValidationError(f"expected bytes, base64 or a data: URI, found {describe(data)}")
    if not is_data_uri(data):
        return _from_base64(data), None
    from urllib.parse import unquote, unquote_to_bytes

    header, comma, body = data.partition(",")
    if not comma:
        raise ValidationError("expected a comma before the bytes of a data: URI, found none")
    if header.lower().endswith(";base64"):
        return _from_base64(unquote(body)), well_formed(header[5:-7]) or None
    return Payload(unquote_to_bytes(well_formed(body))), well_formed(header[5:]) or None


def _decoded(text: str) -> Payload | None:
    try:
        return Payload(pybase64.b64decode(text, validate=True), text)
    except ValueError:
        return None


def _from_base64(text: str) -> Payload:
    if payload := _decoded(text):
        return payload
    standard = text.translate(_TO_STANDARD).rstrip("=")
    standard += "=" * (-len(standard) % 4)
    if payload := _decoded(standard):
        return payload
    if _decoded(standard.replace("=", "A")):
        raise ValidationError("expected base64, found some that is cut short or joined from pieces")
    found = describe_base64(text)
    advice = "; to attach a file, give a part helper a pathlib.Path" if found == describe(text) else ""
    raise ValidationError(f"expected base64, found {found}{advice}")


def first_bytes(data: object) -> bytes:
    """The start of bytes or of base64, without reading the rest. It is empty for anything else."""
    if isinstance(data, BYTES):
        return bytes(data[:HEAD])
    start = data[: HEAD * 2].translate(_TO_STANDARD).rstrip("=") if isinstance(data, str) else ""
    payload = _decoded(start + "=" * (-len(start) % 4)) or _decoded(start[: len(start) // 4 * 4])
    return payload.raw[:HEAD] if payload else b""


class DecodedText(NamedTuple):
    """`fault` has the words for a note, if some bytes stand in the text as escapes."""

    text: str
    fault: str | None = None


def decode_text(raw: bytes, mime: str = "text/plain") -> DecodedText:
    """In the charset that a byte-order mark or the MIME type declares, else in UTF-8. No encoding is guessed."""
    charset = _charset_of(raw, mime)
    try:
        return DecodedText(well_formed(raw.decode(charset)))
    except UnicodeError:
        fault = f"bytes that do not fit the charset {charset.removesuffix('-sig')} are shown as \\x and two hex digits"
        return DecodedText(well_formed(raw.decode(charset, "backslashreplace")), fault)


def _charset_of(raw: bytes, mime: str) -> str:
    from email.message import Message

    for mark, charset in _BYTE_ORDER_MARKS.items():
        if raw.startswith(mark):
            return charset
    header = Message()
    header["content-type"] = mime
    declared = header.get_content_charset("utf-8")
    try:
        b"\xff".decode(declared, "backslashreplace")
    except (LookupError, ValueError):  # It is unknown, or a codec that is no charset.
        return "utf-8"
    return declared


def well_formed(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which no JSON reader or API accepts."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
