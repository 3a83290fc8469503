"""Write a file whole or not at all, so that no other process reads half of it."""

import os
from pathlib import Path
from typing import Self


class StagedFile:
    """A hidden file beside its destination. Unless it is committed, it is gone at the end of the `with` block."""

    def __init__(self, destination: Path, mode: int = 0o666) -> None:
        self._destination = destination
        self._mode = mode
        self.path = destination.with_name(f".{os.urandom(8).hex()}")

    def __enter__(self) -> Self:
        self.path.touch(self._mode, exist_ok=False)
        return self

    def commit(self) -> None:
        self.path.replace(self._destination)

    def __exit__(self, *exception: object) -> None:
        self.path.unlink(missing_ok=True)


def write_atomically(destination: Path, content: bytes, mode: int = 0o666) -> None:
    with StagedFile(destination, mode) as staged:
        staged.path.write_bytes(content)
        staged.commit()
