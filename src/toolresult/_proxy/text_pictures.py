"""Make pictures of the base64 that a server put in a text, where a model cannot see them."""

import re

from toolresult_types import ImageContent, TextContent, ValidationError

from .._content.blocks import IMAGE, TEXT, is_for_model
from .._content.decoding import damage
from .._content.items import Media, Note
from .._content.mime import WEB_IMAGES, actual_type
from .._content.payload import HEAD, read_payload
from .._fit.cutting import must_cut
from .._fit.store import Spill, is_page, where_kept
from .exact_json import Json
from .fitted_blocks import Kept, marks_of
from .options import Options
from .tool_list import ListedTool

_MOST_PICTURES = 10
_LEAST_CHARACTERS_AMONG_TEXT = 2000  # Anything shorter is an icon.

# How a PNG, a JPEG, a GIF and a WebP begin. JSON may escape a slash, and base64 may be wrapped after 60 to 76 letters.
_SIGNATURE = r"iVBORw0KGgo|/9j/|\\/9j\\/|R0lGOD|UklGR"
_LETTERS = r"(?:[A-Za-z0-9+/]++|\\/)++"
_LINE_BREAK = r"\r?\n|(?:\\r)?\\n"
_WRAPPED = rf"(?:[A-Za-z0-9+/]{{60,76}}+(?:{_LINE_BREAK}))++(?:{_LETTERS})?"
_PICTURE = re.compile(rf"(?:data:image/[\w.+-]{{1,20}};base64,)?(?={_SIGNATURE})((?:{_WRAPPED}|{_LETTERS})={{0,2}})")
_ANY_SIGNATURE = re.compile(_SIGNATURE)
_NOT_BASE64 = re.compile(rf"{_LINE_BREAK}|\\")


def with_pictures(
    content: list[Json], options: Options, spill: Spill | None, tool: ListedTool
) -> tuple[list[Json], list[str]]:
    """The blocks, and the words for each change.

    A text with more than the picture may be a file's source, or JSON for a program. So that one is changed only if it
    would be cut anyway.
    """
    texts = [block["text"] for block in content if _is_text_for_model(block)]
    whole = "\n".join(texts)
    if not _ANY_SIGNATURE.search(whole) or is_page(whole, tool.name):
        return content, []
    is_too_long = must_cut(whole, tool.limits_for(whole, options.limits), tool.name)
    finder = _PictureFinder(spill)
    blocks = []
    for block in content:
        if _is_text_for_model(block) and (is_too_long or _PICTURE.fullmatch(block["text"].strip())):
            blocks += finder.blocks_for(block)
        else:
            blocks.append(block)
    return blocks, finder.changes


def _is_text_for_model(block: Json) -> bool:
    if block["type"] != TEXT:
        return False
    return block.keys() == {"type", "text"} or is_for_model(TextContent.from_dict(block))


class _PictureFinder:
    def __init__(self, spill: Spill | None) -> None:
        self.changes: list[str] = []
        self._spill = spill
        self._pictures: list[Json] = []

    def blocks_for(self, block: Json) -> list[Json]:
        """The note is a block of its own, so that a text that was JSON still is."""
        count_before = len(self._pictures)
        text = _PICTURE.sub(self._take, block["text"])
        pictures = self._pictures[count_before:]
        if not pictures:
            return [block]
        place = where_kept(self._spill, block["text"], "")
        note = Note(f"base64 in the text was made a picture, which follows{place.words}")
        self.changes.append(Kept(note.words) if place.is_stored else note.words)
        added = [TextContent(text=note.text).to_dict(), *pictures]
        return [block | {"text": text}, *(each | marks_of(block) for each in added)]

    def _take(self, found: re.Match[str]) -> str:
        """What stands in the text in its place."""
        is_icon = len(found[0]) < _LEAST_CHARACTERS_AMONG_TEXT and found[0] != found.string.strip()
        if is_icon or len(self._pictures) == _MOST_PICTURES:
            return found[0]
        picture = _picture_in(found[1])
        if picture is None:
            return found[0]
        self._pictures.append(ImageContent(data=picture.base64(), mime_type=picture.mime).to_dict())
        return f"[picture {len(self._pictures)}]"


def _picture_in(base64: str) -> Media | None:
    try:
        payload, _ = read_payload(_NOT_BASE64.sub("", base64))
    except ValidationError:
        return None
    picture = Media(IMAGE, actual_type(payload.raw[:HEAD], None), payload=payload)
    return picture if picture.mime in WEB_IMAGES and damage(picture) is None else None
