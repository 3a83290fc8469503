"""The model APIs: what each takes, and how its results are written and read."""

import functools
import importlib

from .._arguments import require_known
from .api import Api

# Each is loaded when it is first used, since most programs talk to one.
APIS = {
    "anthropic": ("anthropic", "API"),
    "openai_chat": ("openai", "CHAT"),
    "openai_responses": ("openai", "RESPONSES"),
    "gemini": ("gemini", "API"),
    "bedrock": ("bedrock", "API"),
}


@functools.cache
def api_named(name: str) -> Api:
    require_known("api", name, APIS)
    module, constant = APIS[name]
    api: Api = getattr(importlib.import_module(f".{module}", __name__), constant)
    return api
