"""What a model may see of a result. It is decided here, once, for every API and framework."""

from dataclasses import replace
from typing import assert_never

from . import mime
from .blocks import MediaKind, file_name, kind_of, typed
from .items import NO_OUTPUT, SHOWN_TO_USER, Content, Item, Media, Note, Text, is_blank, left_out, one_line
from .payload import HEAD, decode_text, well_formed

FAILED = "[the tool failed and gave no message]"


def seen_by_model(content: Content) -> Content:
    """Plain texts, notes, and media whose type agrees with its bytes. It is never empty, and a failure has a text."""
    items: list[Item] = []
    for item in content.items:
        if not item.for_model:
            continue
        if not isinstance(item, Text):
            items += readable(item)
        elif item.name:
            items.append(Text(item.with_name))
        elif item.text and not item.text.isspace():
            items.append(item)
    if not items and not all(map(is_blank, content.items)):
        items = [Text(SHOWN_TO_USER)]
    if content.failed and not any(isinstance(item, Text) for item in items):
        items.insert(0, Text(FAILED))
    return Content(items or [Text(NO_OUTPUT)], content.failed, content.data, None, content.losses)


def sendable(text: str) -> str:
    """Some backends refuse NUL, so it is shown by its symbol."""
    if text.isascii() and "\0" not in text:
        return text
    return well_formed(text).replace("\0", "\u2400")


def readable(item: Item) -> list[Item]:
    if isinstance(item, Note):
        return [Note(sendable(item.words), reason=sendable(item.reason))]
    if isinstance(item, Media):
        name = item.name or (item.url and file_name(item.url))
        media = replace(item, name=sendable(name) if name else None, mime=sendable(item.mime))
        return _inline(media) if media.url is None else [_at_url(media, sendable(media.url))]
    if isinstance(item, Text) and item.name:
        return [_text_file(item.name, item.text)]
    return [] if is_blank(item) else [Text(sendable(item.text))]


def _at_url(media: Media, url: str) -> Media:
    """The bytes are out of reach, and the declared type is often just a helper's default."""
    media.url = url
    from_name = mime.from_name(file_name(url))
    declared = mime.essence(media.mime)
    kind = kind_of(media)
    match kind:
        case MediaKind.FILE:
            return typed(media, from_name if declared == mime.UNKNOWN else declared)
        case MediaKind.IMAGE:
            fallback = "image/png"
        case MediaKind.AUDIO | MediaKind.OTHER:
            fallback = mime.UNKNOWN
        case _:
            assert_never(kind)
    for candidate in (from_name, declared):
        if candidate.startswith(f"{media.tag}/"):
            return typed(media, candidate)
    return typed(media, fallback)


def _inline(media: Media) -> list[Item]:
    head = media.raw[:HEAD]
    actual = mime.actual_type(head, media.mime, media.name)
    declared = mime.essence(media.mime)
    if mime.is_text(actual) or mime.is_source(head, actual):
        return _decoded(media)
    if not media.raw:
        return [left_out(typed(media, declared).label, "it is empty")]
    if actual == mime.UNKNOWN and declared != mime.UNKNOWN:
        return [left_out(typed(media, declared).label, "its bytes are not of that type")]
    return [typed(media, actual)]


def _decoded(media: Media) -> list[Item]:
    text, fault = decode_text(media.raw, media.mime)
    if "\0" in text:
        return [left_out(media.name or "a text file", "its bytes are not text")]
    items: list[Item] = [_text_file(media.name, text)]
    if fault:
        items.append(Note(f"in {one_line(media.name or 'the file')}, {fault}", reason=fault))
    return items


def _text_file(name: str | None, text: str) -> Text:
    """Text files go as text, the one form that every model of every API reads."""
    return Text(sendable(Text(text, name=name or "unnamed").with_name))
