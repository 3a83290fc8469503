"""A part's bytes. They stay in the form in which they came until a reader needs the other one."""

import pybase64

from toolresult_types import ValidationError
from toolresult_types._wording import describe, describe_base64

from .outputs import BYTES

Payload = bytes | str
"""Raw bytes, or standard base64 with padding and without line breaks."""

_TO_STANDARD = str.maketrans("-_", "+/", "\r\n")


def is_data_uri(text: str) -> bool:
    return text[:5].lower() == "data:"


def read_payload(data: object) -> tuple[Payload, str | None]:
    """The payload in bytes, base64 or a data: URI, and the MIME type if it states one."""
    if isinstance(data, BYTES):
        return bytes(data), None
    if not isinstance(data, str):
        raise ValidationError(f"expected bytes, base64 or a data: URI, found {describe(data)}")
    if not is_data_uri(data):
        return _standard_base64(data), None
    from urllib.parse import unquote, unquote_to_bytes

    header, comma, body = data.partition(",")
    if not comma:
        raise ValidationError("expected a comma before the bytes of a data: URI, found none")
    if header.lower().endswith(";base64"):
        return _standard_base64(unquote(body)), header[5:-7] or None
    return unquote_to_bytes(body.encode(errors="replace")), header[5:] or None


def _decodes(text: str) -> bool:
    try:
        pybase64.b64decode(text, validate=True)
    except ValueError:
        return False
    return True


def _standard_base64(text: str) -> str:
    if _decodes(text):
        return text
    standard = text.translate(_TO_STANDARD).rstrip("=")
    standard += "=" * (-len(standard) % 4)
    if _decodes(standard):
        return standard
    if _decodes(standard.replace("=", "A")):
        raise ValidationError("expected base64, found some that is cut short or joined from pieces")
    found = describe_base64(text)
    advice = "; to attach a file, give a part helper a pathlib.Path" if found == describe(text) else ""
    raise ValidationError(f"expected base64, found {found}{advice}")


def as_base64(payload: Payload) -> str:
    return payload if isinstance(payload, str) else pybase64.b64encode_as_string(payload)


def as_bytes(payload: Payload) -> bytes:
    return payload if isinstance(payload, bytes) else pybase64.b64decode(payload, validate=True)


def head(payload: Payload, count: int = 6144) -> bytes:
    """About the first `count` bytes."""
    return payload[:count] if isinstance(payload, bytes) else as_bytes(payload[: count // 3 * 4])


def byte_count(payload: Payload) -> int:
    return len(payload) if isinstance(payload, bytes) else len(payload) // 4 * 3 - payload[-2:].count("=")
