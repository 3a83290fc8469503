"""What depends on the model and not on its API. A model that no row names gets what its API gets."""

import functools
import re
from typing import NamedTuple

from .._content.items import Media
from . import api_named
from .api import Api, Capabilities
from .limits import Resolution


class Row(NamedTuple):
    """`names` is searched for in the model's name. Every row that fits holds, and the first resolution.

    Media is named as `_kinds_of` names it.
    """

    apis: tuple[str, ...]
    names: str
    source: str
    refused_inside: tuple[str, ...] = ()
    refused_after: tuple[str, ...] = ()
    taken_inside: tuple[str, ...] = ()
    needs_assistant_after_results: bool = False
    resolution: Resolution | None = None


_CLAUDE_HOSTS = ("anthropic", "bedrock", "openai_chat")
_RECORDED = "A recorded request with the vendor's answer"

MODELS = [
    Row(
        ("openai_chat",),
        r"^(openai/|ft:)?(gpt-\d|chatgpt-|o\d)(?!.*audio)",
        f"{_RECORDED}, for gpt-5-mini. That only models with audio in their name take it is not verified",
        refused_after=("audio",),
    ),
    Row(
        ("openai_chat",),
        r"(mis|minis|magis|codes|devs|pix|mix|vox)tral",
        "A public report, NousResearch/hermes-agent#20154",
        needs_assistant_after_results=True,
    ),
    Row(
        ("bedrock",),
        r"claude",
        _RECORDED,
        refused_inside=("video", "image at a URL"),
        refused_after=("video", "image at a URL", "document at a URL"),
    ),
    Row(
        ("bedrock",),
        r"nova-2-lite",
        _RECORDED,
        refused_inside=("video at a URL", "document at a URL"),
    ),
    Row(
        ("gemini",),
        r"gemini-3",
        _RECORDED,
        taken_inside=("image at a URL", "audio at a URL", "document at a URL"),
    ),
    Row(
        ("gemini",),
        r"gemini-2",
        "Public reports, maximhq/bifrost#4202 and google-gemini/gemini-cli#16137",
        refused_inside=("image", "audio", "video", "document"),
    ),
    Row(
        _CLAUDE_HOSTS,
        r"claude-(\w+-)?(4[.-]([7-9]|1\d)|[5-9])(?!\d)(?<!claude-3-[57])",
        "Anthropic's vision guide, for Claude 4.7 and later",
        resolution=Resolution(side=2576, patches=4784, patch_size=28),
    ),
    Row(
        _CLAUDE_HOSTS,
        r"claude",
        "Anthropic's vision guide",
        resolution=Resolution(side=1568, patches=1568, patch_size=28),
    ),
    Row(
        ("openai_chat", "openai_responses"),
        r"^(openai/)?gpt-5(\.[1-4])?(-|$)",
        "OpenAI's images and vision guide, for detail: high. Which models shrink so at auto is not verified",
        resolution=Resolution(side=float("inf"), patches=2500, patch_size=32),
    ),
]


def _kinds_of(media: Media) -> tuple[str, ...]:
    major = media.mime.partition("/")[0]
    kind = "document"
    if media.tag in ("image", "audio"):
        kind = media.tag
    elif major == "video":
        kind = major
    return (kind,) if media.url is None else (kind, f"{kind} at a URL")


@functools.lru_cache(maxsize=256)
def api_for_model(api_name: str, model: str) -> Api:
    """The API, under the capabilities of this model."""
    api = api_named(api_name)
    capabilities = api.capabilities
    for row in MODELS:
        if api_name in row.apis and re.search(row.names, model.lower()):
            capabilities = _under(row, capabilities)
    return api._replace(capabilities=capabilities)


def _under(row: Row, capabilities: Capabilities) -> Capabilities:
    def is_among(media: Media, kinds: tuple[str, ...]) -> bool:
        return any(kind in kinds for kind in _kinds_of(media))

    def takes_inside(media: Media, failed: bool) -> bool:
        if is_among(media, row.refused_inside):
            return False
        return capabilities.takes_inside(media, failed) or (
            is_among(media, row.taken_inside) and capabilities.takes_after(media)
        )

    def takes_after(media: Media) -> bool:
        if is_among(media, row.refused_after):
            return False
        return capabilities.takes_after(media)

    return capabilities._replace(
        takes_inside=takes_inside,
        takes_after=takes_after,
        refuses_inside=lambda media: capabilities.refuses_inside(media) or is_among(media, row.refused_inside),
        refuses_after=lambda media: capabilities.refuses_after(media) or is_among(media, row.refused_after),
        needs_assistant_after_results=capabilities.needs_assistant_after_results or row.needs_assistant_after_results,
        resolution=capabilities.resolution or row.resolution,
    )
