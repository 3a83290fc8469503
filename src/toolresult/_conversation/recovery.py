"""A result that was found in a conversation, as content again."""

from dataclasses import replace

from .._apis.api import Capabilities
from .._apis.labels import ERROR, Label, placeholders_in
from .._apis.reading import MessageBlock, MessageResult
from .._content.attributes import Attributes
from .._content.items import Content, Item, Media, Text, is_blank, left_out, one_line, words
from .._content.parts import part_of


def recovered(capabilities: Capabilities, result: MessageResult) -> Content:
    """Media returns to the place that a line held for it. What cannot be read becomes a note."""
    rest = [_item(block) for block in result.blocks]
    items: list[Item] = []
    while rest:
        item = rest.pop(0)
        if isinstance(item, Text):
            items += _with_media(item.text, rest, has_follow_up=bool(result.after))
        else:
            items.append(item)
    if result.failed and not capabilities.has_error_flag and isinstance(items[0], Text):
        items[0] = Text(items[0].text.removeprefix(ERROR).removeprefix(" "))
    return Content([item for item in items if not is_blank(item)], result.failed, result.inside[0].data)


def _item(block: MessageBlock) -> Item:
    item = block.item
    if isinstance(item, Media) and block.is_foreign:
        return left_out(item.name or item.tag, "only its own API can read it")
    if isinstance(item, Text) and item.name:
        return Text(item.with_name)
    return item


def _with_media(text: str, rest: list[Item], *, has_follow_up: bool) -> list[Item]:
    """The text, split at each placeholder for which `rest` has the media. That media is taken out of `rest`."""
    items: list[Item] = []
    start = 0

    def text_up_to(end: int) -> Text:
        return Text(text[start:end].removeprefix("\n") if start else text[:end])

    for placeholder in placeholders_in(text):
        media = _take_media(placeholder.label, rest)
        if media is None and (placeholder.is_attached or not has_follow_up):
            continue
        items.append(text_up_to(placeholder.start))
        start = placeholder.end
        if media is not None:
            items.append(media)
    return [*items, text_up_to(len(text))]


def _take_media(label: Label, rest: list[Item]) -> Media | None:
    for index, media in enumerate(rest):
        if isinstance(media, Media) and media.label.endswith(f", {one_line(label.place)})"):
            del rest[index]
            name = None if label.name == media.tag else label.name
            return replace(media, name=name, mime=label.mime if media.url else media.mime)
    return None


def attributes_holding(content: Content) -> Attributes:
    """The first text is the error or the output, and the other items are parts."""
    items = list(content.items)
    first = words(items[0]) if items else None
    # An error is not said twice, so one that is repeated stays a part too.
    is_repeated_error = content.failed and first in map(words, items[1:])
    if first is not None and not is_repeated_error:
        del items[0]
    parts = [part_of(item, index) for index, item in enumerate(items)] or None
    if content.failed:
        return Attributes(success=False, error=first, content=parts)
    data = content.leading_data()
    return Attributes(output=first if data is None else data, content=parts)
