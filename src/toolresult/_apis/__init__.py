"""The model APIs: what each takes, and how its results are written and read."""

import functools
import importlib
from collections.abc import Sequence
from typing import Any, Literal

from .._requirements import require_known
from .api import Api

ApiName = Literal["anthropic", "openai_chat", "openai_responses", "gemini", "bedrock", "ollama"]

# Each is loaded when it is first used, since most programs talk to one.
APIS = {
    "anthropic": ("anthropic", "API"),
    "openai_chat": ("openai", "CHAT"),
    "openai_responses": ("openai", "RESPONSES"),
    "gemini": ("gemini", "API"),
    "bedrock": ("bedrock", "API"),
    "ollama": ("ollama", "API"),
}


@functools.cache
def api_named(name: str) -> Api:
    require_known("api", name, APIS)
    module, constant = APIS[name]
    api: Api = getattr(importlib.import_module(f".{module}", __name__), constant)
    return api


def api_for(name: str, model: str | None) -> Api:
    if model is None:
        return api_named(name)
    if not isinstance(model, str):
        raise ValueError(f"model must be a model's name or None, not {model!r}")
    from .models import api_for_model

    return api_for_model(name, model)


def api_of(messages: Sequence[Any]) -> str | None:
    """The first API whose tool results are among these messages."""
    from .reading import MessageResult

    for name in APIS:
        if any(isinstance(event, MessageResult) for event in api_named(name).read(messages)):
            return name
    return None
