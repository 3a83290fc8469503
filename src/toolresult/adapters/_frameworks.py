"""The package that each adapter needs, and its least version that works."""

import importlib
import importlib.metadata
import sys
from types import ModuleType
from typing import NamedTuple

from .._requirements import is_older


class Framework(NamedTuple):
    """`package` is its name for pip, and `module` for `import`."""

    adapter: str
    package: str
    module: str
    least: str

    def load(self, user: str) -> ModuleType:
        """Our module for it. `user` is the name of the function that needs it."""
        try:
            importlib.import_module(self.module)
            adapter = importlib.import_module(f".{self.adapter}", __package__)
        except ImportError as error:
            raise ImportError(f"{self._needed_by(user)}: {error}", name=error.name) from error
        self.refuse_if_old(user)
        return adapter

    def refuse_if_old(self, user: str) -> None:
        """Only if the program has imported it. An old one may leak metadata, or make a success of a failure."""
        version = self._imported_version()
        if version is not None and is_older(version, self.least):
            raise ImportError(f"{self._needed_by(user)}, and found {version}", name=self.module)

    def _imported_version(self) -> str | None:
        module = sys.modules.get(self.module)
        if module is None:
            return None
        try:
            # Not getattr, at which PraisonAI warns and answers "unknown".
            return vars(module).get("__version__") or importlib.metadata.version(self.package)
        except importlib.metadata.PackageNotFoundError:  # As in a frozen program.
            return None

    def _needed_by(self, user: str) -> str:
        return f"{user} needs the {self.package} package, version {self.least} or later"


MCP = Framework("_mcp_server", "mcp", "mcp", "1.21.1")
FASTMCP = Framework("_mcp_server", "fastmcp", "fastmcp", "4.0.0")
LANGCHAIN_CORE = Framework("_langchain", "langchain-core", "langchain_core", "1.0.0")
LANGCHAIN = Framework("_hooks.middleware", "langchain", "langchain", "1.0.0")
PYDANTIC_AI = Framework("_pydantic_ai", "pydantic-ai-slim", "pydantic_ai", "2.16.0")
PYDANTIC_AI_HOOK = Framework("_hooks.capability", "pydantic-ai-slim", "pydantic_ai", "2.64.0")
OPENAI_AGENTS = Framework("_openai_agents", "openai-agents", "agents", "0.4.0")
PRAISONAI = Framework("_praisonai", "praisonaiagents", "praisonaiagents", "1.7.0")
