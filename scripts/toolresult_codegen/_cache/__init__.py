"""A schema's generated package, from the user's cache folder if it is there. This does not import LinkML.

An archive is named for the generator, the entry point and the import map, and then for what they import. It appears
in one step and is checked before each use, so that runs need no lock.
"""

import contextlib
import functools
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import platformdirs

from toolresult_files.writing import write_atomically

from .._installation import PACKAGE, default_templates
from .._model import Model
from .._problems import SchemaError
from .archive import Record, digest, import_faults, model_in, record_of

_MOST_ARCHIVES = 50


class Package(NamedTuple):
    faults: ModuleType
    model: Model
    record: Record


_imported: dict[str, Package] = {}


def package_for(schema: Path, importmap: Path | None, before_generating: Callable[[], object]) -> Package:
    """Raises SchemaError if the schema cannot be used, and OSError if it cannot be read."""
    key = digest(_generator(), schema.read_bytes(), importmap.read_bytes() if importmap else b"")
    package = _imported.get(key)
    if package is None or not package.record.is_current(schema):
        package = _cached(key, schema)
    if package is None:
        before_generating()
        package = _generated(key, schema, importmap)
    _imported[key] = package
    return package


@functools.cache
def _generator() -> bytes:
    """Stands for our version, whose number does not change with every change of the generator."""
    templates = default_templates()
    files = [*PACKAGE.rglob("*.py"), *templates.glob("python/*.jinja2"), *templates.glob("runtime/*.py")]
    return digest(sys.version.encode(), *(file.read_bytes() for file in sorted(files))).encode()


def _folder() -> Path:
    return platformdirs.user_cache_path("toolresult", appauthor=False)


def _cached(key: str, schema: Path) -> Package | None:
    with contextlib.suppress(OSError):
        for archive in _folder().glob(f"{key}-*.zip"):
            # Whatever is wrong with an archive, generating again mends it.
            with contextlib.suppress(Exception):
                record = record_of(archive)
                if record.is_current(schema):
                    return Package(import_faults(archive), model_in(archive), record)
    return None


def _generated(key: str, schema: Path, importmap: Path | None) -> Package:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "package.zip")
        _build(archive, schema, importmap)
        record = record_of(archive)
        # A cache that cannot be written only makes the next run slower.
        with contextlib.suppress(OSError):
            _keep(archive, f"{key}-{digest(json.dumps(record.digests).encode())}.zip")
        return Package(import_faults(archive), model_in(archive), record)


def _build(archive: Path, schema: Path, importmap: Path | None) -> None:
    import subprocess

    command = [sys.executable, "-P", "-m", f"{__name__}.build", str(archive), str(schema)]
    if importmap:
        command.append(str(importmap))
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SchemaError(f"{schema}: error: the classes could not be generated: {last_words}")
    if done.stdout:
        raise SchemaError(*json.loads(done.stdout))


def _keep(archive: Path, name: str) -> None:
    folder = _folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(folder / name, archive.read_bytes())
    newest_first = sorted(folder.glob("*.zip"), key=os.path.getmtime, reverse=True)
    for old in newest_first[_MOST_ARCHIVES:]:
        old.unlink(missing_ok=True)
