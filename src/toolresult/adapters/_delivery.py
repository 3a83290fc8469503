"""Fit a result for a framework, which does not tell a tool what model API it talks to."""

import re
from collections.abc import Mapping
from typing import Literal, get_args

from .._apis import anthropic, openai
from .._apis.api import Call
from .._apis.limits import Limits
from .._arguments import require_known
from .._content.items import Content, Item, Media, left_out
from .._content.visible import seen_by_model
from .._content.warning import warn
from .._fit.store import Spill
from .._fit.turn import fit_turn
from ._wrapping import Tool, name_of

# What Anthropic and OpenAI both take.
TERMS = anthropic.TERMS._replace(
    limits=Limits(*map(min, anthropic.TERMS.limits, openai.RESPONSES.terms.limits)),
    may_take=re.compile(""),  # The API in use may well take any other type.
    call_id=None,
    has_error_flag=False,
    takes_animations=False,
)
_FAILURES_HOLD_MEDIA = TERMS._replace(takes_inside=lambda media, failed: anthropic.takes(media))


MediaMode = Literal["auto", "none"]
_FailureMedia = Literal["inside", "after", "nowhere"]
"""Where a framework can send the media of a failure."""


class _Run(Call):
    @property
    def title(self) -> str:
        return f"tool {self.name}"


class Delivery:
    """The options of one decorator or hook."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, spill: Spill | None) -> None:
        require_known("media", media, get_args(MediaMode))
        self.media = media
        self.spill = spill
        self.limits = TERMS.limits.overridden(limits or {})

    def fit(self, tool: Tool | str, content: Content, *, failure_media: _FailureMedia) -> Call:
        """`tool` is the function or, for a hook, its name."""
        call = _Run("", name_of(tool), seen_by_model(content))
        if call.content.failed and failure_media == "nowhere":
            call.content.items = [*map(text_only, call.content.items)]
        terms = _FAILURES_HOLD_MEDIA if failure_media == "inside" else TERMS
        warn(fit_turn(terms, [call], self.media, self.limits, self.spill), tool)
        return call


def text_only(item: Item) -> Item:
    return left_out(item.label, "a failure can hold only text here") if isinstance(item, Media) else item


def one_text(items: list[Item]) -> str | None:
    """The items as one string, which every API takes. None if there is media among them."""
    texts = [item.text for item in items if not isinstance(item, Media)]
    return "\n".join(texts) if len(texts) == len(items) else None
