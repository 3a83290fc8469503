"""Fit a result for a framework, which does not tell a tool what model API it talks to."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, get_args

from .._apis import anthropic, openai
from .._apis.api import Answer
from .._apis.limits import Limits
from .._content.items import Content, Item, Media, Note, Text
from .._content.mime import UNKNOWN, essence
from .._content.visible import seen_by_model
from .._content.warning import warn
from .._fit.defaults import limits_for
from .._fit.loop import fit, fit_answers, warnings_for
from .._fit.store import Spill
from .._fit.types import TEXT_ONLY, Block, Result, Target
from .._requirements import require_known
from ._wrapping import Tool, name_of

MediaMode = Literal["auto", "none"]
FailureMedia = Literal["inside", "after", "nowhere"]
"""Where a framework can send the media of a failure."""

# What Anthropic and OpenAI both take.
_CAPABILITIES = anthropic.CAPABILITIES._replace(
    limits=Limits(*map(min, anthropic.CAPABILITIES.limits, openai.RESPONSES.capabilities.limits)),
    may_take=re.compile(""),  # The API in use may well take any other type.
    has_error_flag=False,
    takes_animations=False,
)
_FAILURES_HOLD_MEDIA = _CAPABILITIES._replace(takes_inside=lambda media, failed: anthropic.takes(media))


class _ToolAnswer(Answer):
    @property
    def title(self) -> str:
        return f"tool {self.name}"


class Delivery:
    """The options of one decorator or hook. `tool` is always the function or, for a hook, its name."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, spill: Spill | None) -> None:
        require_known("media", media, get_args(MediaMode))
        self.media = media
        self.spill = spill
        self.limits = limits_for(_CAPABILITIES, limits, spill)

    def fit_content(self, tool: Tool | str, content: Content, *, failure_media: FailureMedia) -> Answer:
        answer = _ToolAnswer("", name_of(tool), seen_by_model(content))
        target = self._target(content.failed, failure_media)._replace(trusts_types=True)
        warn(fit_answers([answer], target, self.spill), tool)
        return answer

    def fit_blocks(
        self, tool: Tool | str, blocks: list[Block[Any]], write: Callable[[Item], Any], *, failed: bool = False
    ) -> str | list[Any] | None:
        """A result in a framework's own blocks, as one text or as blocks. None if it needs no change."""
        self.fit_in_place(tool, blocks, failed=failed, failure_media="nowhere")  # Anthropic takes none in a failure.
        if not any(block.is_changed for block in blocks):
            return None
        return written(blocks, write)

    def fit_in_place(
        self, tool: Tool | str, blocks: list[Block[Any]], *, failed: bool, failure_media: FailureMedia
    ) -> None:
        for block in blocks:
            block.is_foreign = block.is_foreign or self._is_left_alone(block.item)
        name = name_of(tool)
        result = Result(f"tool {name}", blocks, failed, name)
        warn(warnings_for(fit([result], self._target(failed, failure_media), self.spill)), tool)

    def _target(self, failed: bool, failure_media: FailureMedia) -> Target:
        capabilities = _FAILURES_HOLD_MEDIA if failure_media == "inside" else _CAPABILITIES
        text_only_because = None
        if failed and failure_media == "nowhere":
            text_only_because = "a failure can hold only text here"
        elif self.media == "none":
            text_only_because = TEXT_ONLY
        return Target(capabilities, self.limits, text_only_because=text_only_because)

    def _is_left_alone(self, item: Item) -> bool:
        """The API may well take a file on the web whose type nobody has stated."""
        is_untyped = isinstance(item, Media) and item.is_web_url and essence(item.mime) == UNKNOWN
        return is_untyped and self.media != "none"


def foreign(source: object) -> Block[Any]:
    """For a block that we cannot read, such as an uploaded file."""
    return Block(source, Text(""), is_foreign=True)


def block_holding(source: object, item: Item) -> Block[Any]:
    """A note stands for what could not be read, and so must take the place of its source."""
    return Block(source, item, item.reason if isinstance(item, Note) else None)


def one_text(items: list[Item]) -> str | None:
    """The items as one string, which every API takes. None if there is media among them."""
    texts = [item.text for item in items if not isinstance(item, Media)]
    return "\n".join(texts) if len(texts) == len(items) else None


def written(blocks: list[Block[Any]], write: Callable[[Item], Any]) -> str | list[Any]:
    """As one text if they are all text, or else as the framework's blocks."""
    has_foreign = any(block.is_foreign for block in blocks)
    if not has_foreign and (text := one_text([item for block in blocks for item in block.items])):
        return text
    return written_as_blocks(blocks, write)


def written_as_blocks(blocks: list[Block[Any]], write: Callable[[Item], Any]) -> list[Any]:
    nodes: list[Any] = []
    for block in blocks:
        if block.is_changed or block.source is None:
            nodes += map(write, block.items)
        else:
            nodes.append(block.source)
    return nodes
