"""A result that was found in a conversation, as content again."""

from dataclasses import replace

from .._content.centre import Content, Item, Media, Text, is_blank, left_out
from .api import Terms
from .history import Found, Spot
from .labels import ERROR, PLACEHOLDER


def recovered(terms: Terms, found: Found) -> Content:
    """Media returns to the place that a line held for it. What cannot be read becomes a note."""
    rest = [_item(spot) for spot in found.inside + found.after]
    items: list[Item] = []
    while rest:
        item = rest.pop(0)
        items += _with_media(item.text, rest, has_follow_up=bool(found.after)) if isinstance(item, Text) else [item]
    if found.failed and not terms.has_error_flag and isinstance(items[0], Text):
        items[0] = Text(items[0].text.removeprefix(ERROR).removeprefix(" "))
    data = found.inside[0].data if found.inside else None
    return Content([item for item in items if not is_blank(item)], found.failed, data)


def _item(spot: Spot) -> Item:
    item = spot.item
    if isinstance(item, Media) and spot.is_foreign:
        return left_out(item.name or item.tag, "only its own API can read it")
    return Text(item.with_name) if isinstance(item, Text) and item.name else item


def _with_media(text: str, rest: list[Item], *, has_follow_up: bool) -> list[Item]:
    """The text, split at each placeholder for which `rest` has the media. That media is taken out of `rest`."""
    items: list[Item] = []
    start = 0
    for line in PLACEHOLDER.finditer(text):
        fits = (
            n for n, item in enumerate(rest) if isinstance(item, Media) and item.label.endswith(f", {line['place']})")
        )
        index = next(fits, None)
        if index is None and (line["attached"] or not has_follow_up):
            continue
        items.append(Text(text[start : line.start()].removeprefix("\n" * bool(start))))
        start = line.end()
        if index is not None and isinstance(media := rest.pop(index), Media):
            name = None if line["name"] == media.tag else line["name"]
            items.append(replace(media, name=name, mime=line["mime"] if media.url else media.mime))
    return [*items, Text(text[start:].removeprefix("\n" * bool(start)))]
