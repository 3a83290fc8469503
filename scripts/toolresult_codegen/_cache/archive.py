"""One entry of the cache: a zip file with a schema's compiled package, and a record of what it was made from."""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import itertools
import json
import sys
import zipfile
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from .._model import Model
from .stored_model import unpacked

RECORD = "record.json"
MODEL = "model.pickle"
_package_numbers = itertools.count(1)


class Record(NamedTuple):
    """`digests` has each file of the schema by its path from the entry point's folder, unless that is absolute."""

    digests: dict[str, str]

    def is_current(self, schema: Path) -> bool:
        try:
            return all(digest((schema.parent / name).read_bytes()) == old for name, old in self.digests.items())
        except OSError:
            return False


def digest(*contents: bytes) -> str:
    whole = hashlib.sha256()
    for content in contents:
        whole.update(hashlib.sha256(content).digest())
    return whole.hexdigest()[:32]


def record_of(archive: Path) -> Record:
    """Raises if any part of the archive is damaged."""
    with zipfile.ZipFile(archive) as entries:
        # Python's importer does not look at the checksums, and damaged bytecode can crash it.
        if damaged := entries.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        return Record(**json.loads(entries.read(RECORD)))


def model_in(archive: Path) -> Model:
    with zipfile.ZipFile(archive) as entries:
        return unpacked(entries.read(MODEL))


def import_faults(archive: Path) -> ModuleType:
    """The package's `_faults` module, under a name that hides no other. Once imported, it needs no file."""
    name = f"_toolresult_schema_{next(_package_numbers)}"
    spec = importlib.machinery.ModuleSpec(name, None)
    spec.submodule_search_locations = [str(archive)]
    sys.modules[name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{name}._faults")
