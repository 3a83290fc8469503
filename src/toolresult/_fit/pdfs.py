"""Check a PDF, and take its first pages or their text."""

import io
from typing import Any

from .._content.cache import Cache, fingerprint
from .._content.decoding import PDF_FACTS, PdfFacts, pdf_reader
from .._content.payload import well_formed

_SHORTENED: Cache[bytes | None] = Cache(64_000_000, lambda raw: 1000 + len(raw or b""))
_TEXTS: Cache[str | None] = Cache(32_000_000, lambda text: 1000 + len(text or ""))


def first_pages(raw: bytes, count: int) -> bytes | None:
    """None if the pages cannot be copied."""
    return _SHORTENED.recall((fingerprint(raw), count), lambda: _copy(raw, count))


def _copy(raw: bytes, count: int) -> bytes | None:
    import pypdf

    writer, buffer = pypdf.PdfWriter(), io.BytesIO()
    try:
        pages = list(pdf_reader(raw).pages)
        # A page is copied with all that it refers to, and a link, a button or a form field may refer to any page.
        for page in pages[count:]:
            if page.indirect_reference is not None:
                page.indirect_reference.get_object().clear()
        for page in pages[:count]:
            _drop_dead_links(page)
        for page in pages[:count]:
            writer.add_page(page)
        writer.write(buffer)
    except Exception:
        return None
    PDF_FACTS.remember(fingerprint(buffer.getvalue()), PdfFacts(len(writer.pages)))
    return buffer.getvalue()


def _drop_dead_links(page: Any) -> None:
    annotations = _entry(page, "/Annots")
    if isinstance(annotations, list):
        annotations[:] = [each for each in annotations if not _is_dead_link(each.get_object())]


def _is_dead_link(annotation: Any) -> bool:
    """Whether it is a link to a page that was emptied."""
    if _entry(annotation, "/Subtype") != "/Link":
        return False
    destination = _entry(annotation, "/Dest") or _entry(_entry(annotation, "/A"), "/D")
    if not isinstance(destination, list) or not destination:
        return False
    target = destination[0].get_object()
    return isinstance(target, dict) and not target


def _entry(node: Any, key: str) -> Any:
    """pypdf follows a reference in `node[key]`, but not in `node.get(key)`."""
    if isinstance(node, dict) and key in node:
        return node[key]
    return None


def text_of(raw: bytes, most_pages: int) -> str | None:
    """The text of the first pages, with a blank line between them. None if there is none, or it cannot be read."""
    return _TEXTS.recall((fingerprint(raw), most_pages), lambda: _extract(raw, most_pages))


def _extract(raw: bytes, most_pages: int) -> str | None:
    try:
        texts = [page.extract_text().strip() for page in pdf_reader(raw).pages[:most_pages]]
    except Exception:
        return None
    # A font's own table may map a glyph to half a surrogate pair, which no request can hold.
    return well_formed("\n\n".join(text for text in texts if text)) or None
