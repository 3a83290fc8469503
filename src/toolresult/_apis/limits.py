"""The limits of a request, by the names that callers override them with."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from .._arguments import require_known

FOR_ANY_TOOL: Mapping[str, int | None] = {"tokens": 15_000, "image_pixels": 2000}
"""The defaults of the proxy and the hooks. Anthropic takes pictures of this size however many there are."""


class Limits(NamedTuple):
    """Bytes are counted before base64. In a request with over `many_images`, no side may pass `many_image_pixels`."""

    image_bytes: float = inf
    audio_bytes: float = inf
    file_bytes: float = inf
    total_bytes: float = inf
    image_pixels: float = inf
    image_patches: float = inf
    many_images: float = inf
    many_image_pixels: float = inf
    images: float = inf
    files: float = inf
    pdf_pages: float = inf
    text_characters: float = inf
    tokens: float = inf
    total_tokens: float = inf

    def overridden(self, changes: Mapping[str, float | None]) -> "Limits":
        for name, limit in changes.items():
            require_known("limit", name, self._fields)
            if not isinstance(limit, int | float | None):
                raise ValueError(f"the limit {name} must be a number or None, not {limit!r}")
        return self._replace(**{name: inf if limit is None else limit for name, limit in changes.items()})

    def among_many(self) -> "Limits":
        return self._replace(image_pixels=min(self.image_pixels, self.many_image_pixels))

    def broken_by(self, **amounts: float) -> str | None:
        """The words for the first limit that an amount is over."""
        for name, amount in amounts.items():
            if amount > (limit := getattr(self, name)):
                # Other media may have taken a share of these two already.
                is_shared = name in ("total_bytes", "pdf_pages")
                return f"over the limit {name}{', which leaves it ' if is_shared else '='}{limit:,.0f}"
        return None
