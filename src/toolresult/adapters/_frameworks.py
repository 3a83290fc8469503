"""The package that each adapter needs, and its least version that works."""

import importlib
import re
import sys
from types import ModuleType
from typing import NamedTuple

from .._content.warning import warn


class Framework(NamedTuple):
    """`fault` is what goes wrong below the `least` version, if our adapter can still be imported there."""

    adapter: str
    package: str
    least: str
    fault: str | None = None

    def load(self, user: str) -> ModuleType:
        """Our module for it. `user` is the name of the function that needs it."""
        try:
            return importlib.import_module(f".{self.adapter}", __package__)
        except ImportError as error:
            words = f"{user} needs the {self.package} package, version {self.least} or later: {error}"
            raise ImportError(words, name=error.name) from error

    def warn_if_old(self, tool: object) -> bool:
        """Only if the program has imported it. Gives whether it warned."""
        version = str(getattr(sys.modules.get(self.package.replace("-", "_")), "__version__", self.least))
        is_old = _numbers(version) < _numbers(self.least)
        if is_old:
            warn([f"with {self.package} {version}, {self.fault}; use version {self.least} or later"], tool)
        return is_old


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


MCP = Framework("_mcp_server", "mcp", "1.21.1")
FASTMCP = Framework("_mcp_server", "fastmcp", "4.0.0", "a result arrives as JSON text, and a failure as a success")
LANGCHAIN_CORE = Framework("_langchain", "langchain-core", "1.0.0", "a picture or a file arrives garbled")
LANGCHAIN = Framework("_langchain_middleware", "langchain", "1.0.0")
PYDANTIC_AI = Framework("_pydantic_ai", "pydantic-ai-slim", "2.16.0")
OPENAI_AGENTS = Framework("_openai_agents", "openai-agents", "0.4.0")
