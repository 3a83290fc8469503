"""Put rendered files on disk, touching only files that the generator wrote."""

import tempfile
from pathlib import Path, PurePosixPath

MANIFEST = ".generated-files"


class OutputError(Exception):
    """The output folder cannot take the files."""


def _with_manifest(files: dict[str, str]) -> dict[str, str]:
    return files | {MANIFEST: "".join(f"{name}\n" for name in sorted(files))}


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
    wanted = _with_manifest(files)
    changed = {name for name, content in wanted.items() if _differs(folder / name, content)}
    return sorted(changed | (_written_before(folder) - wanted.keys()))


def write_files(files: dict[str, str], folder: Path) -> None:
    """Everything that can fail is tried before the first old file is replaced."""
    wanted = _with_manifest(files)
    before = _written_before(folder)
    changed = [name for name, content in wanted.items() if _differs(folder / name, content)]
    for name in changed:
        if name not in before and (folder / name).exists():
            raise OutputError(f"{folder / name} is in the way and was not generated; move it, or choose another folder")
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".staging-") as staging:
        staged = {name: Path(staging, str(index)) for index, name in enumerate(changed)}
        for name, path in staged.items():
            path.write_bytes(wanted[name].encode())
        # Old files go first: where case is ignored, a renamed page is the same file.
        for name in sorted(before - wanted.keys()):
            (folder / name).unlink()
        for name, path in staged.items():
            path.replace(folder / name)
    for name in before - wanted.keys():
        for parent in PurePosixPath(name).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
