"""Share a turn's limits among its media, and find what can stand for a piece that the target does not take."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .._apis.api import Capabilities
from .._apis.limits import Limits, Resolution
from .._content.blocks import FILE, IMAGE
from .._content.cache import Cache, fingerprint
from .._content.decoding import MAX_PIXELS, Picture, damage, pages_of, picture_of, png_without_bad_chunks
from .._content.items import Item, Media, Note, Text, left_out, one_line
from .._content.mime import PDF, essence
from .._content.payload import Payload
from .._content.visible import readable, sendable
from . import pdfs
from .images import Redrawn, is_seen_whole, patches, redraw
from .types import Block, Result, Share, Shares, Target, Usage

SHARED_COUNT = "images and documents"
_MOST_PAGES_AS_TEXT = 500  # Reading a page's text takes tens of milliseconds.
_MOST_TIFF_PAGES = 100
_MOST_TIFF_PIXELS = 10 * MAX_PIXELS  # A hundred sheets of A4 at 300 dpi.
_NOT_TAKEN = "this API or model does not take it there"
_NOT_SEEN_WHOLE = "the model sees no more than that"

# Media that a conversation dropped long ago is counted on every turn, and need not be redrawn for that.
_SHARES: Cache[Share] = Cache(20_000)


def share_limits(results: Sequence[Result[Any]], target: Target) -> Shares:
    """The last media is served first, since it shows the newest state."""
    limits = target.limits
    if not are_many(usage_of(block.item for result in results for block in result.blocks), limits):
        shares = _shares(results, target)
        # Tiling can push the count past many_images, which lowers the pixel limit.
        if not are_many(_total(shares), limits):
            return shares
    return _shares(results, target._replace(limits=limits.among_many()))


def _shares(results: Sequence[Result[Any]], target: Target) -> Shares:
    caps = caps_of(target.capabilities, target.limits)
    left = dict(caps)
    shares: Shares = {}
    for result in reversed(results):
        for block in reversed(result.blocks):
            media = block.item
            if not isinstance(media, Media):
                continue
            share = _share(block, media, _target_for(result, block, target, left))
            if not target.is_dry_run:
                share = _taken_from(left, share, caps)
            shares[block] = share
    return shares


def _target_for(result: Result[Any], block: Block[Any], target: Target, left: dict[str, float]) -> Target:
    images = 1 if result.is_screenshot else min(left["images"], left.get(SHARED_COUNT, math.inf))
    limits = target.limits._replace(total_bytes=left["total_bytes"], pdf_pages=left["pdf_pages"], images=images)
    return target._replace(limits=limits, media_follows=target.media_follows or block.stands_after)


def _share(block: Block[Any], media: Media, target: Target) -> Share:
    if block.is_foreign or target.is_dry_run:
        return Share(target, usage_of([media]), may_need_change=not block.is_foreign)

    def once_fitted() -> Share:
        remedy = remedy_for(media, target, block.fault)
        items = [media] if remedy is None else remedy.items()
        return Share(target, usage_of(items), may_need_change=remedy is not None)

    key = fingerprint(media.raw), media.tag, media.mime, media.name, media.url, media.detail, block.fault, target
    return _SHARES.recall(key, once_fitted)


def _taken_from(left: dict[str, float], share: Share, caps: dict[str, float]) -> Share:
    """If there is not enough left, nothing is taken, and the share says which limit it is over."""
    for name, cap in caps.items():
        if share.usage[name] > max(left[name], 0):
            return share._replace(usage=Usage(), over_limit=f"it is over the limit {name}={cap:,.0f}")
    for name in caps:
        left[name] -= share.usage[name]
    return share


def _total(shares: Shares) -> Usage:
    total = Usage()
    for share in shares.values():
        total.update(share.usage)
    return total


def usage_of(items: Iterable[Item]) -> Usage:
    usage = Usage()
    for item in items:
        if not isinstance(item, Media):
            continue
        usage["total_bytes"] += len(item.raw)
        if item.tag == IMAGE:
            usage["images"] += 1
            usage[SHARED_COUNT] += 1
        elif item.tag == FILE:
            usage["files"] += 1
            usage[SHARED_COUNT] += 1
            usage["pdf_pages"] += pages_of(item)
    return usage


def caps_of(capabilities: Capabilities, limits: Limits) -> dict[str, float]:
    """The limits on a whole request. A caller who lowers `images` means pictures, and one who raises it means both."""
    caps = {name: getattr(limits, name) for name in ("images", "files", "total_bytes", "pdf_pages")}
    if capabilities.documents_count_as_images:
        caps[SHARED_COUNT] = max(capabilities.limits.images, limits.images)
    return caps


def are_many(usage: Usage, limits: Limits) -> bool:
    """Whether the lower limit on pixels applies. Some hosts count documents towards it."""
    return min(usage["images"], limits.images) + min(usage["files"], limits.files) > limits.many_images


class Remedy(NamedTuple):
    """Why media cannot be sent as it is. `items` makes what stands for it, which may mean redrawing a picture."""

    reason: str
    items: Callable[[], list[Item]]


def remedy_for(media: Media, target: Target, fault: str | None = None) -> Remedy | None:
    """None if the target takes the media as it is. With a `fault`, its block must be written anew in any case."""
    if target.is_lenient and fault is None and target.capabilities.may_take_unchecked(media):
        return _remedy_for_unchecked(media, target)
    items: list[Item] = [media] if target.trusts_types else readable(media)
    actual = items[0]
    if isinstance(actual, Note):
        return Remedy(fault or actual.reason, lambda: items)
    if not isinstance(actual, Media):
        return Remedy(fault or f"{media.mime} must be sent as text", lambda: items)
    if why_text_only := target.text_only_because:
        return Remedy(why_text_only, lambda: as_text(actual, why_text_only))
    fault = fault or (None if target.trusts_types else _type_fault(media, actual))
    picture = picture_of(actual)
    why = _refusal(actual, target, picture)
    if why is None and not _is_seen_whole(actual, target, picture):
        why = _NOT_SEEN_WHOLE
    if why is not None:
        reason = fault or _with_its_condition(why, actual, target, picture)
        return Remedy(reason, functools.partial(_nearest, actual, target, picture, why))
    if picture and picture.facts.has_bad_checksum and not target.is_lenient:
        sound = replace(actual, payload=Payload(png_without_bad_chunks(actual.raw)))
        return Remedy(fault or "an optional chunk of it has a bad checksum", lambda: [sound])
    return None if fault is None else Remedy(fault, lambda: items)


def _remedy_for_unchecked(media: Media, target: Target) -> Remedy | None:
    capabilities = target.capabilities
    if capabilities.refuses_after(media) and (capabilities.refuses_inside(media) or target.media_follows):
        return Remedy(_NOT_TAKEN, lambda: [left_out(media.label, _NOT_TAKEN)])
    return None


def _type_fault(media: Media, actual: Media) -> str | None:
    declared = essence(media.mime)
    if actual.tag != media.tag and actual.mime == declared:
        return f"{actual.mime} cannot be sent as a {media.tag}"
    # A picture's type must be spelled just so.
    spelled = media.mime if media.tag == IMAGE else declared
    if media.url is None and actual.mime != spelled:
        return f"it is sent as {media.tag} of type {media.mime}, but its bytes are {actual.mime}"
    return None


def _refusal(media: Media, target: Target, picture: Picture | None) -> str | None:
    capabilities = target.capabilities
    if fault := picture.facts.fault if picture else damage(media):
        return fault
    is_taken_inside = not target.media_follows and capabilities.takes_inside(media, False)
    if not is_taken_inside and not capabilities.takes_after(media):
        return _why_not_taken(capabilities, media)
    size = len(media.raw)
    if picture is None:
        broken = target.limits.broken_by(pdf_pages=pages_of(media), total_bytes=size, **{f"{media.tag}_bytes": size})
    elif picture.facts.has_frames and not capabilities.takes_animations:
        return "this API takes no animations"
    else:
        pixels = picture.facts.size
        broken = target.limits.broken_by(
            image_bytes=size, total_bytes=size, image_pixels=max(pixels), image_patches=patches(pixels)
        )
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


def _with_its_condition(why: str, media: Media, target: Target, picture: Picture | None) -> str:
    limits = target.limits
    under_usual_limits = target._replace(limits=target.capabilities.limits)
    if limits.image_pixels == limits.many_image_pixels and _refusal(media, under_usual_limits, picture) is None:
        return f"{why}, which holds above {limits.many_images:,.0f} images"
    return why


def _resolution_for(media: Media, target: Target) -> Resolution | None:
    return None if media.detail == "original" else target.resolution


def _is_seen_whole(media: Media, target: Target, picture: Picture | None) -> bool:
    resolution = _resolution_for(media, target)
    return picture is None or resolution is None or is_seen_whole(picture.facts.size, resolution)


def _nearest(media: Media, target: Target, picture: Picture | None, why: str) -> list[Item]:
    """What the target takes of the media, and a note on what was lost."""
    if picture and not picture.facts.fault:
        without_bytes = target._replace(limits=target.limits._replace(image_bytes=math.inf, total_bytes=math.inf))
        only_too_heavy = why != _NOT_SEEN_WHOLE and _refusal(media, without_bytes, picture) is None
        resolution = _resolution_for(media, target)
        if picture.page_count() > 1:
            return _each_page(media, picture, target.limits, resolution, why)
        if redrawn := redraw(picture, target.limits, only_too_heavy=only_too_heavy, resolution=resolution):
            return _describe(media, redrawn, picture.facts.has_frames, why)
    if why == _NOT_SEEN_WHOLE:
        return [media]
    if media.mime == PDF and media.payload:
        return _shorter_pdf(media, target, why)
    return [left_out(media.label, why)]


def lightened(media: Media, limits: Limits, why: str) -> list[Item]:
    """For media that is too heavy by a limit of the caller's own. A picture is redrawn within `total_bytes`."""
    picture = picture_of(media)
    if picture and picture.page_count() > 1:
        return _each_page(media, picture, limits, None, why)
    if picture and (redrawn := redraw(picture, limits, only_too_heavy=True)):
        return _describe(media, redrawn, picture.facts.has_frames, why)
    return as_text(media, why)


def _each_page(media: Media, picture: Picture, limits: Limits, resolution: Resolution | None, why: str) -> list[Item]:
    """The first pages of a TIFF, as many as the limits allow. They share the bytes and the count of pictures."""
    name = one_line(media.name or media.tag)
    count = picture.page_count()
    wanted = int(max(1, min(count, limits.images, _MOST_TIFF_PAGES)))
    items: list[Item] = []
    pixels = 0
    done = 0
    while done < wanted and pixels <= _MOST_TIFF_PIXELS:
        used = usage_of(items)
        pages_left = wanted - done
        share = limits._replace(
            images=(limits.images - used["images"]) / pages_left,
            total_bytes=(limits.total_bytes - used["total_bytes"]) / pages_left,
        )
        redrawn = redraw(picture, share, only_too_heavy=False, resolution=resolution, page=done)
        done += 1
        title = f"page {done} of {name}"
        if redrawn is None:
            items.append(left_out(title, "it is damaged, or over the limits"))
            pixels += MAX_PIXELS  # It may have been decoded all the same.
            continue
        pixels += math.prod(redrawn.original)
        items.append(Text(f"[{title}]"))
        items += _describe(media, redrawn, False, why, title)
    if done < count:
        items.insert(0, Note(f"{name} has {count:,} pages, and only the first {done:,} were sent"))
    return items


def _shorter_pdf(media: Media, target: Target, why: str) -> list[Item]:
    if not target.capabilities.takes_after(media):
        return as_text(media, why)
    pages = pages_of(media)
    if not 1 <= target.limits.pdf_pages < pages:
        return [left_out(media.label, why)]
    kept = int(target.limits.pdf_pages)
    raw = pdfs.first_pages(media.raw, kept)
    if raw is None:
        return [left_out(media.label, why)]
    shorter = replace(media, payload=Payload(raw))
    if still := _refusal(shorter, target, None):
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


def _describe(media: Media, redrawn: Redrawn, had_frames: bool, why: str, title: str | None = None) -> list[Item]:
    """A model needs both sizes to scale the coordinates that it reads off the picture."""
    original, size = ("{}x{} px".format(*each) for each in (redrawn.original, redrawn.size))
    name, count = title or one_line(media.name or media.tag), len(redrawn.tiles)
    said: list[Item] = [Note(f"only the first frame of {name} was sent")] if had_frames else []
    if redrawn.is_lossy:
        said.append(Note(f"{name} is {original}, and was reduced to {size} because {why}"))
    if count > 1:
        said.append(
            Text(f"[{name} is shown at {size} in {count} tiles from the top, one every {redrawn.tile_height} px]")
        )
    return said + [replace(media, mime=mime, payload=Payload(raw)) for mime, raw in redrawn.tiles]
