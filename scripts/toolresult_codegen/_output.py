"""Put rendered files on disk, touching only files that the generator wrote."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

MANIFEST = ".generated-files"
_STAGING = ".staging-"


class OutputError(Exception):
    """The output folder cannot take the files."""


def _manifest(names: Iterable[str]) -> str:
    return "".join(f"{name}\n" for name in sorted(names) if name != MANIFEST)


def _written_before(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    if not manifest.is_file():
        return set()
    names = manifest.read_text(encoding="utf-8").splitlines()
    # The list is only a file in the folder, so it gets no say over anything outside.
    inside = {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}
    return {name for name in inside if (folder / name).is_file()} | {MANIFEST}


def _differs(path: Path, content: str) -> bool:
    # Git may have checked the file out with CRLF.
    return not path.is_file() or path.read_bytes().replace(b"\r\n", b"\n") != content.encode()


def stale_files(files: dict[str, str], folder: Path) -> list[str]:
    """The files that `write_files` would add, change or remove."""
    wanted = files | {MANIFEST: _manifest(files)}
    changed = {name for name, content in wanted.items() if _differs(folder / name, content)}
    return sorted(changed | (_written_before(folder) - wanted.keys()))


def write_files(files: dict[str, str], folder: Path) -> None:
    """Everything that can fail is tried before the first old file is replaced."""
    before = _written_before(folder)
    unwanted = sorted(before - files.keys() - {MANIFEST})
    changed = {name: content for name, content in files.items() if _differs(folder / name, content)}
    for name in changed:
        if name not in before and (folder / name).exists():
            raise OutputError(f"{folder / name} is in the way and was not generated; move it, or choose another folder")
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_staging(folder)
    # Until the end the list names both old and new files, so that the run after an interrupted one owns them all.
    steps = [(MANIFEST, _manifest(before | files.keys())), *changed.items(), (MANIFEST, _manifest(files))]
    with tempfile.TemporaryDirectory(dir=folder, prefix=_STAGING) as staging:
        for index, (_, content) in enumerate(steps):
            Path(staging, str(index)).write_bytes(content.encode())
        # Old files go first: where case is ignored, a renamed page is the same file.
        for name in unwanted:
            (folder / name).unlink()
        for index, (name, _) in enumerate(steps):
            Path(staging, str(index)).replace(folder / name)
    for name in unwanted:
        for parent in PurePosixPath(name).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()


def _remove_abandoned_staging(folder: Path) -> None:
    for staging in folder.glob(f"{_STAGING}*"):
        if staging.is_dir() and not staging.is_symlink() and all(file.name.isdigit() for file in staging.iterdir()):
            shutil.rmtree(staging)
