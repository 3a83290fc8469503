"""The limits of a request and of a model's resolution, and what media costs in tokens."""

import math
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from .._requirements import require_known

RESULT_TOKENS = 15_000
FOR_ANY_TOOL: Mapping[str, int | None] = {"tokens": RESULT_TOKENS, "image_pixels": 2000}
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


class Resolution(NamedTuple):
    side: float
    patches: float
    patch_size: int


class Prices(NamedTuple):
    """A picture costs `picture`, and `patch` for each of its patches. Where a vendor gives a range, this is its top."""

    picture: int = 0
    patch: float = 0
    patch_size: int = 1
    most_patches: int = 0
    pdf_page: int = 0

    def of_picture(self, size: tuple[int, int] | None, most_patches: float) -> int:
        """One of unknown size costs the most."""
        patches = min(most_patches, self.most_patches)
        if size is not None:
            width, height = (math.ceil(side / self.patch_size) for side in size)
            patches = min(patches, width * height)
        return self.picture + math.ceil(self.patch * patches)


# A page is its text and a picture. OpenAI states no figure for one, so it has Anthropic's.
ANTHROPIC = Prices(patch=1, patch_size=28, most_patches=4784, pdf_page=3000 + 1568)
OPENAI = Prices(patch=1.2, patch_size=32, most_patches=30_000, pdf_page=ANTHROPIC.pdf_page)
GEMINI = Prices(picture=1120, pdf_page=560 + 3000)
OLLAMA = Prices(picture=768)
