"""What type some bytes are, given what they were said to be."""

import codecs
import functools
import os
import re

UNKNOWN = "application/octet-stream"
PDF = "application/pdf"
WEB_IMAGES = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp"})
OFFICE_FORMATS = {
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}

_SVG = "image/svg+xml"
_SIGNED = WEB_IMAGES | {PDF, "audio/wav"}
"""Types whose bytes always begin with a signature."""

_SYNONYMS = {
    "application/x-pdf": PDF,
    "application/ogg": "audio/ogg",
    "audio/m4a": "audio/mp4",
    "audio/mp3": "audio/mpeg",
    "audio/vnd.wave": "audio/wav",
    "audio/wave": "audio/wav",
    "audio/x-aiff": "audio/aiff",
    "audio/x-flac": "audio/flac",
    "audio/x-m4a": "audio/mp4",
    "audio/x-wav": "audio/wav",
    "image/apng": "image/png",
    "image/jpg": "image/jpeg",
    "image/vnd.microsoft.icon": "image/x-icon",
    "image/x-ms-bmp": "image/bmp",
}
# These types share a signature with the one that they map to, so the bytes cannot contradict them.
_SHARED_SIGNATURES = {"audio/opus": "audio/ogg", "video/ogg": "audio/ogg", "image/heif": "image/heic"}
_NEWER_EXTENSIONS = {
    "jsonl": "application/jsonl",
    "md": "text/markdown",
    "toml": "application/toml",
    "yaml": "application/yaml",
    "yml": "application/yaml",
}
_TEXT = re.compile(
    r"text/.*|application/(.*\+(json|xml|yaml)|(x-)?(json|jsonl|ndjson|xml|yaml|toml|sql|csv|sh|javascript|typescript))"
)
# The header of a frame of layer II or III, in any version, with a checksum or without. `filetype` knows only three.
_MPEG_FRAME = re.compile(rb"\xff[\xe2-\xe5\xf2-\xf5\xfa-\xfd][\x00-\xeb]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]")


def essence(mime: str | None) -> str:
    """The type in its usual spelling, without parameters."""
    bare = (mime or "").partition(";")[0].strip().lower()
    return _SYNONYMS.get(bare, bare) or UNKNOWN


def is_text(mime: str) -> bool:
    return bool(_TEXT.fullmatch(mime))


def is_source(start: bytes, mime: str) -> bool:
    """Whether bytes of another type than text are text all the same, as SVG, source code and mail are."""
    is_media = mime in _SIGNED or mime in OFFICE_FORMATS or mime.startswith(("image/", "audio/")) or mime == UNKNOWN
    return mime == _SVG or (not is_media and bool(start) and _reads_as_text(start) and not _from_signature(start))


def from_name(name: str | None) -> str:
    return _types_by_extension().get(os.path.splitext(name or "")[1][1:].lower(), UNKNOWN)


def extension_for(mime: str) -> str:
    """With its dot. It is empty for a type that has none."""
    bare = essence(mime)
    subtype = bare.partition("/")[2]
    types = _types_by_extension()
    for extension in (subtype, *types):
        if bare != UNKNOWN and types.get(extension) == bare:
            return f".{extension}"
    return ""


@functools.cache
def _types_by_extension() -> dict[str, str]:
    """The tables that ship with Python and `filetype`. The machine's own differs from one machine to the next."""
    import mimetypes

    import filetype

    known = {kind.extension: kind.mime for kind in filetype.types}
    known |= {extension[1:]: mime for extension, mime in mimetypes.MimeTypes().types_map[True].items()}
    known |= {extension: mime for mime, extension in OFFICE_FORMATS.items()} | _NEWER_EXTENSIONS
    return {extension: essence(mime) for extension, mime in known.items()}


def _from_signature(start: bytes) -> str | None:
    import filetype

    mime = filetype.guess_mime(start) if start else None
    if mime:
        return essence(mime)
    return "audio/mpeg" if _MPEG_FRAME.match(start) else None


def _reads_as_text(start: bytes) -> bool:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    if _CONTROL.search(start):
        return False
    # Text in another encoding is mostly ASCII. In UTF-8, the last character may be cut in two.
    text = start.decode(errors="replace")
    return text.count("\ufffd") <= len(text) / 4


def actual_type(start: bytes, declared: str | None, name: str | None = None) -> str:
    """The type of bytes that begin with `start`. What was declared stands unless the bytes show otherwise."""
    stated = essence(declared)
    claimed = from_name(name) if stated == UNKNOWN else stated
    if b"%PDF-" in start[: 1024 if claimed == PDF else 5]:
        return PDF
    # Short signatures turn up in text: a CSV file may begin with "BMW". Windows declares CSV files as Excel's.
    may_be_text = stated == UNKNOWN or is_text(stated) or stated in OFFICE_FORMATS
    if may_be_text and start and _reads_as_text(start) and not start.startswith((b"GIF87a", b"GIF89a")):
        return claimed if is_text(claimed) or claimed == _SVG else "text/plain"
    found = _from_signature(start)
    if found and _SHARED_SIGNATURES.get(claimed) != found:
        # A container such as zip says less than the declared type, unless that type has a signature of its own.
        says_more = claimed == UNKNOWN or claimed in _SIGNED or (is_text(claimed) and b"\0" in start)
        if says_more or found.startswith(("image/", "audio/")):
            return found
    if claimed in _SIGNED:
        return _SVG if b"<svg" in start and _reads_as_text(start) else UNKNOWN
    return claimed
