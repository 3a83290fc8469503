"""What media costs in tokens, by the vendors' documentation."""

import math
from typing import NamedTuple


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
