"""Make one piece of media fit an API, and count what it takes of a request."""

from collections import Counter
from dataclasses import replace

from .._apis.api import Capabilities
from .._apis.limits import Limits, Resolution
from .._content.blocks import FILE, IMAGE
from .._content.decoding import Picture, damage, pages_of, pdf_facts, picture_of
from .._content.items import Item, Media, Note, Text, left_out, one_line
from .._content.mime import PDF
from .._content.payload import Payload
from .._content.visible import sendable
from . import pdfs
from .images import Redrawn, is_seen_whole, patches, redraw

_MOST_PAGES_AS_TEXT = 500  # Reading a page's text takes tens of milliseconds.
SHARED_COUNT = "images and documents"


def fit_media(
    capabilities: Capabilities,
    media: Media,
    limits: Limits,
    *,
    inside: bool = True,
    resolution: Resolution | None = None,
    picture: Picture | None = None,
) -> list[Item]:
    """The media itself if the API takes it. Else what is nearest to it, and a note on what was lost.

    With a `resolution`, a picture that the vendor would shrink is shrunk or tiled here, so that the model is told.
    A caller who has the media's `picture` passes it, so that it is not decoded again.
    """
    picture = picture or picture_of(media)
    why = refusal(capabilities, media, limits, picture, inside)
    if why is None and (picture is None or resolution is None or is_seen_whole(picture.facts.size, resolution)):
        return [media]
    if picture and not picture.facts.fault:
        without_bytes = limits.overridden({"image_bytes": None, "total_bytes": None})
        only_too_heavy = why is not None and refusal(capabilities, media, without_bytes, picture) is None
        if redrawn := redraw(picture, limits, only_too_heavy=only_too_heavy, resolution=resolution):
            return _describe(media, redrawn, picture.facts.has_frames, why or "the model sees no more than that")
    if why is None:
        return [media]
    if media.mime == PDF and media.payload:
        return _shorter_pdf(capabilities, media, limits, why)
    return [left_out(media.label, why)]


def lightened(media: Media, limits: Limits, why: str) -> list[Item]:
    """For media that is too heavy by a limit of the caller's own. A picture is redrawn within `total_bytes`."""
    picture = picture_of(media)
    if picture and (redrawn := redraw(picture, limits, only_too_heavy=True)):
        return _describe(media, redrawn, picture.facts.has_frames, why)
    return as_text(media, why)


def _shorter_pdf(capabilities: Capabilities, media: Media, limits: Limits, why: str) -> list[Item]:
    if not capabilities.takes_after(media):
        return as_text(media, why)
    pages = pdf_facts(media.raw).pages
    if not 1 <= limits.pdf_pages < pages:
        return [left_out(media.label, why)]
    kept = int(limits.pdf_pages)
    raw = pdfs.first_pages(media.raw, kept)
    if raw is None:
        return [left_out(media.label, why)]
    shorter = replace(media, payload=Payload(raw))
    if still := refusal(capabilities, shorter, limits, None):
        return [left_out(media.label, still)]
    return [Note(f"{media.label} has {pages:,} pages, and only the first {kept:,} were sent"), shorter]


def as_text(media: Media, why: str) -> list[Item]:
    """What can be said of media that cannot be sent: the text of a PDF, and else only a note."""
    is_sound_pdf = media.mime == PDF and media.payload is not None and damage(media) is None
    text = pdfs.text_of(media.raw, _MOST_PAGES_AS_TEXT) if is_sound_pdf else None
    if text is None:
        return [left_out(media.label, why)]
    part = (
        "the text" if pages_of(media) <= _MOST_PAGES_AS_TEXT else f"the text of the first {_MOST_PAGES_AS_TEXT} pages"
    )
    file = Text(text, name=media.name or "unnamed")
    return [Note(f"only {part} of {media.label} was sent: {why}"), Text(sendable(file.with_name))]


def refusal(
    capabilities: Capabilities, media: Media, limits: Limits, picture: Picture | None, inside: bool = True
) -> str | None:
    """Why the API would refuse the media as it is."""
    if fault := picture.facts.fault if picture else damage(media):
        return fault
    if not (capabilities.takes_after(media) or (inside and capabilities.takes_inside(media, False))):
        return _why_not_taken(capabilities, media)
    size = len(media.raw)
    if picture and picture.facts.has_frames and not capabilities.takes_animations:
        return "this API takes no animations"
    if picture:
        broken = limits.broken_by(
            image_bytes=size,
            total_bytes=size,
            image_pixels=max(picture.facts.size),
            image_patches=patches(picture.facts.size),
        )
    else:
        broken = limits.broken_by(pdf_pages=pages_of(media), total_bytes=size, **{f"{media.tag}_bytes": size})
    return broken and f"it is {broken}"


def _why_not_taken(capabilities: Capabilities, media: Media) -> str:
    if media.url is not None:
        return "it cannot be sent to this API by that address"
    if capabilities.refuses_after(media):
        return "this model does not take that type"
    if capabilities.takes_inside(media, False):
        return "this API takes that type only inside a result"
    if capabilities.may_take and capabilities.may_take.match(media.mime):
        return "that type is not sent to this API, since not all of its models take it"
    return "this API does not take that type"


def _describe(media: Media, redrawn: Redrawn, had_frames: bool, why: str) -> list[Item]:
    """A model needs both sizes to scale the coordinates that it reads off the picture."""
    original, size = ("{}x{} px".format(*each) for each in (redrawn.original, redrawn.size))
    name, count = one_line(media.name or media.tag), len(redrawn.tiles)
    said: list[Item] = [Note(f"only the first frame of {name} was sent")] if had_frames else []
    if redrawn.is_lossy:
        said.append(Note(f"{name} is {original}, and was reduced to {size} because {why}"))
    if count > 1:
        said.append(
            Text(f"[{name} is shown at {size} in {count} tiles from the top, one every {redrawn.tile_height} px]")
        )
    return said + [replace(media, mime=mime, payload=Payload(raw)) for mime, raw in redrawn.tiles]


def shares_of(items: list[Item]) -> Counter[str]:
    """What the items take of each limit on a whole request."""
    shares: Counter[str] = Counter()
    for item in items:
        if isinstance(item, Media):
            shares.update(images=int(item.tag == IMAGE), files=int(item.tag == FILE), pdf_pages=pages_of(item))
            shares.update({"total_bytes": len(item.raw), SHARED_COUNT: int(item.tag in (IMAGE, FILE))})
    return shares


def caps_of(capabilities: Capabilities, limits: Limits) -> dict[str, float]:
    """The limits on a whole request. A caller who lowers `images` means pictures, and one who raises it means both."""
    caps = {name: getattr(limits, name) for name in ("images", "files", "total_bytes", "pdf_pages")}
    if capabilities.documents_count_as_images:
        caps[SHARED_COUNT] = max(capabilities.limits.images, limits.images)
    return caps


def are_many(shares: Counter[str], limits: Limits) -> bool:
    """Whether the lower limit on pixels applies. Some hosts count documents towards it."""
    return min(shares["images"], limits.images) + min(shares["files"], limits.files) > limits.many_images
