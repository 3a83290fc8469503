"""The options of a hook."""

from collections.abc import Mapping
from math import inf
from typing import Any

from .._apis.limits import FOR_ANY_TOOL
from .._fit.store import READ_RESULT, Store, answer_to, holds
from ._delivery import Delivery


class Hook(Delivery):
    def __init__(self, media: str, limits: Mapping[str, int | None] | None, store: Store | None) -> None:
        if not isinstance(store, Store | None):
            raise TypeError(f"store must be a Store or None, not a {type(store).__name__}")
        super().__init__(media, {**FOR_ANY_TOOL, **(limits or {})}, store)


class HookWithStore(Hook):
    """One that sees each call, and so can answer those of `read_result`."""

    def __init__(self, media: str, limits: Mapping[str, int | None] | None, store: Store | None) -> None:
        self.store = Store() if store is None else store
        super().__init__(media, limits, self.store)
        if self.limits.total_tokens < inf:
            raise ValueError("this hook sees one result at a time, so it cannot keep total_tokens; set tokens")

    def is_for_store(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """The agent may have another `read_result` in place of ours, such as a proxy's, which lacks our texts."""
        return tool == READ_RESULT and holds(self.store, str(arguments.get("id")))

    def page(self, arguments: Mapping[str, Any]) -> str:
        return answer_to(self.store, arguments)
