"""Check a PDF, and take its first pages."""

import functools
import io
from typing import Any, NamedTuple

from .memory import Memory, fingerprint

_END = 2048  # Readers look about this far back for the end marker.


class Facts(NamedTuple):
    pages: int = 0
    fault: str | None = None


_FACTS: Memory[Facts] = Memory(20_000)
_SHORTENED: Memory[bytes | None] = Memory(64_000_000, lambda raw: 1000 + len(raw or b""))


@functools.cache
def _pypdf() -> Any:
    import logging

    import pypdf

    # Else its remarks on odd files reach standard error in a program that has not set up logging.
    logging.getLogger(pypdf.__name__).addHandler(logging.NullHandler())
    return pypdf


def facts_of(raw: bytes) -> Facts:
    return _FACTS.recall(fingerprint(raw), lambda: _read(raw))


def _read(raw: bytes) -> Facts:
    encrypted, damaged = Facts(fault="it is encrypted"), Facts(fault="it is damaged or cut short")
    if b"%%EOF" not in raw.rstrip(b"\0\r\n\t ")[-_END:]:
        return damaged  # pypdf would piece together what is left.
    try:
        reader = _pypdf().PdfReader(io.BytesIO(raw))
        if reader.is_encrypted:
            return encrypted
        pages = len(reader.pages)
    except Exception:  # pypdf raises all kinds on bad bytes, and on AES without an optional package.
        return encrypted if b"/Encrypt" in raw else damaged
    return Facts(pages) if pages else Facts(fault="it has no pages")


def first_pages(raw: bytes, count: int) -> bytes | None:
    """None if the pages cannot be copied."""
    return _SHORTENED.recall((fingerprint(raw), count), lambda: _copy(raw, count))


def _copy(raw: bytes, count: int) -> bytes | None:
    writer, buffer = _pypdf().PdfWriter(), io.BytesIO()
    try:
        for page in _pypdf().PdfReader(io.BytesIO(raw)).pages[:count]:
            writer.add_page(page)
        writer.write(buffer)
    except Exception:
        return None
    _FACTS.remember(fingerprint(buffer.getvalue()), Facts(count))
    return buffer.getvalue()
