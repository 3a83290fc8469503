"""Builders for the plain dicts of a ToolResult's content."""

import os
from typing import Any

from ._content import mime as _mime
from ._content.payload import head

_Data = bytes | bytearray | memoryview | str | os.PathLike[str] | None


class _Default(str):
    """A MIME type that the caller did not choose, which a file's own type may replace."""


_PNG, _WAV, _UNKNOWN = _Default("image/png"), _Default("audio/wav"), _Default(_mime.UNKNOWN)


def text_part(text: str) -> dict[str, Any]:
    """A part that holds text."""
    return {"type": "text", "text": text}


def image_part(
    data: _Data = None, *, mime: str = _PNG, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A picture, from bytes, base64, a data: URI, a `pathlib.Path` or a `url`. A str is never opened as a file."""
    return _media_part("image", data, mime, name, url)


def audio_part(
    data: _Data = None, *, mime: str = _WAV, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A recording. It takes what `image_part` takes."""
    return _media_part("audio", data, mime, name, url)


def file_part(
    data: _Data = None, *, mime: str = _UNKNOWN, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A document or any other file. It takes what `image_part` takes."""
    return _media_part("file", data, mime, name, url)


def _media_part(kind: str, data: _Data, mime: str, name: str | None, url: str | None) -> dict[str, Any]:
    if isinstance(data, os.PathLike) and url is None:
        file_name = os.path.basename(data)
        with open(data, "rb") as file:
            data = file.read()
        name = name or file_name
        if isinstance(mime, _Default):
            mime = _mime.actual_type(head(data), None, file_name)
    part = {"type": kind, "mime": str(mime) if isinstance(mime, _Default) else mime}
    return part | ({"data": data} if url is None else {"url": url}) | ({"name": name} if name else {})
