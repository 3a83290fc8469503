"""What depends on the model and not on its API. A model that no row names gets what its API gets."""

import functools
import math
import re
from typing import NamedTuple

from .._content.items import Media
from . import api_named
from .api import Answer, Api, Capabilities, Message
from .limits import Resolution


class Row(NamedTuple):
    """`names` is searched for in the model's name. Every row that fits holds. Of one value, the first counts.

    Media is named as `_kinds_of` names it.
    """

    apis: tuple[str, ...]
    names: str
    source: str
    refused_inside: tuple[str, ...] = ()
    refused_after: tuple[str, ...] = ()
    taken_inside: tuple[str, ...] = ()
    kinds_beside_results: tuple[str, ...] | None = None
    has_error_flag: bool = True
    needs_signed_calls: bool = False
    resolution: Resolution | None = None
    window: int | None = None
    answer_tokens: int = 0
    """What the vendor sets aside of the window, however short the answer is."""


_CLAUDE_HOSTS = ("anthropic", "bedrock", "openai_chat")
_RECORDED = "A recorded request with the vendor's answer"
_REPORTED = "Reported by pydantic-ai's Bedrock profiles"
_MISTRAL = r"(mis|minis|magis|codes|devs|pix|mix|vox)tral"
_ANY_MEDIA = ("image", "audio", "video", "document")
_WINDOWS = "genai-prices 0.4. Where the current members of a family differ, this is the lowest"
# Ollama's window is a setting of the server. So is that of any open model on Chat.
_ANY_HOST = ("anthropic", "openai_chat", "openai_responses", "gemini", "bedrock")
_BEDROCK = ("bedrock",)

MODELS = [
    Row(
        ("openai_chat",),
        r"^(openai/|ft:)?(gpt-\d|chatgpt-|o\d)(?!.*audio)",
        f"{_RECORDED}, for gpt-5-mini. That only models with audio in their name take it is not verified",
        refused_after=("audio",),
    ),
    Row(
        ("openai_chat",),
        _MISTRAL,
        "A public report, NousResearch/hermes-agent#20154",
        kinds_beside_results=(),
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
    Row(_BEDROCK, r"nova", _REPORTED, refused_inside=("binary document",)),
    Row(_BEDROCK, r"llama", _REPORTED, refused_inside=("video",), kinds_beside_results=()),
    Row(_BEDROCK, r"mistral-large-3|ministral-3", _REPORTED, kinds_beside_results=("text", "image")),
    Row(_BEDROCK, _MISTRAL, _REPORTED, refused_inside=("image", "video"), kinds_beside_results=()),
    Row(_BEDROCK, r"qwen|kimi", _REPORTED, refused_inside=_ANY_MEDIA),
    Row(_BEDROCK, r"palmyra", _REPORTED, kinds_beside_results=(), has_error_flag=False),
    Row(
        ("gemini",),
        r"gemini-([3-9]|[1-9]\d)",
        "A public report, pipecat-ai/pipecat#5809. Every recorded request agrees",
        needs_signed_calls=True,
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
        refused_inside=_ANY_MEDIA,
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
    Row(_ANY_HOST, r"claude", _WINDOWS, window=200_000),
    Row(
        _ANY_HOST,
        r"gpt-5.*chat|gpt-5-pro|gpt-5\.3(?!-codex)|gpt-4o(?!.*(realtime|transcribe))|gpt-4-turbo|gpt-audio|o1-(mini|preview)",
        _WINDOWS,
        window=128_000,
    ),
    Row(
        _ANY_HOST,
        r"gpt-5",
        f"{_WINDOWS}. OpenAI's announcement of GPT-5 sets 128,000 aside for the answer",
        window=400_000,
        answer_tokens=128_000,
    ),
    Row(
        _ANY_HOST,
        r"gpt-6",
        f"{_WINDOWS}. We assume GPT-5's room for the answer",
        window=1_000_000,
        answer_tokens=128_000,
    ),
    Row(_ANY_HOST, r"gpt-4\.1", _WINDOWS, window=1_000_000),
    Row(_ANY_HOST, r"(^|[/:])o[134](-|$)", _WINDOWS, window=200_000),
    Row(_ANY_HOST, r"gemini-([2-9]|flash|pro-latest)(?!.*(live|tts|image|audio))", _WINDOWS, window=1_000_000),
    Row(_ANY_HOST, r"grok-[3-9]", _WINDOWS, window=131_072),
    Row(_ANY_HOST, r"kimi-k[2-9]", _WINDOWS, window=131_072),
    Row(_ANY_HOST, r"mistral-7b|mixtral|voxtral-small|mistral-(large|small)-2402", _WINDOWS, window=32_000),
    Row(_ANY_HOST, r"(mis|minis|magis|codes|devs|pix)tral(?!.*voxtral)", _WINDOWS, window=128_000),
    Row(_ANY_HOST, r"deepseek", _WINDOWS, window=64_000),
    Row(_BEDROCK, r"nova|llama3-[1-9]-|llama4|palmyra|gpt-oss|gemma-3|qwen3-(coder|vl)", _WINDOWS, window=128_000),
    Row(_BEDROCK, r"qwen", _WINDOWS, window=32_000),
]


def _kinds_of(media: Media) -> list[str]:
    major = media.mime.partition("/")[0]
    kind = "document"
    if media.tag in ("image", "audio"):
        kind = media.tag
    elif major == "video":
        kind = major
    kinds = [kind]
    if kind == "document" and major != "text":
        kinds.append("binary document")
    if media.url is not None:
        kinds.append(f"{kind} at a URL")
    return kinds


@functools.lru_cache(maxsize=256)
def api_for_model(api_name: str, model: str) -> Api:
    """The API, under the capabilities of this model."""
    api = api_named(api_name)
    capabilities = api.capabilities
    for row in MODELS:
        if api_name in row.apis and re.search(row.names, model.lower()):
            capabilities = _under(row, capabilities)
    if api.capabilities.has_error_flag and not capabilities.has_error_flag:
        api = api._replace(write=functools.partial(_write_without_flags, api))
    return api._replace(capabilities=capabilities)


def _write_without_flags(api: Api, answers: list[Answer]) -> list[Message]:
    """The text of each failure says that it is one."""
    for answer in answers:
        answer.content.failed = False
    return api.write(answers)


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

    if capabilities.kinds_beside_results is None:
        capabilities = capabilities._replace(kinds_beside_results=row.kinds_beside_results)
    if capabilities.input_tokens == math.inf and row.window is not None:
        capabilities = capabilities._replace(input_tokens=row.window - row.answer_tokens)
    return capabilities._replace(
        takes_inside=takes_inside,
        takes_after=takes_after,
        refuses_inside=lambda media: capabilities.refuses_inside(media) or is_among(media, row.refused_inside),
        refuses_after=lambda media: capabilities.refuses_after(media) or is_among(media, row.refused_after),
        has_error_flag=capabilities.has_error_flag and row.has_error_flag,
        needs_signed_calls=capabilities.needs_signed_calls or row.needs_signed_calls,
        resolution=capabilities.resolution or row.resolution,
    )
