"""Write an archive: `python -m toolresult_codegen._cache.build ARCHIVE SCHEMA [IMPORTMAP]`.

It runs as a process of its own, because importing LinkML changes PyYAML and rdflib for the whole program.
If the schema cannot be used, it prints the lines of the report as a JSON list.
"""

import json
import py_compile
import sys
import zipfile
from pathlib import Path

from .._emit.python import python_package
from .._installation import default_templates
from .._load import load
from .._model import Model
from .._problems import TOO_MANY_STEPS, SchemaError
from .archive import MODEL, RECORD, Record, digest
from .stored_model import packed


def build(archive: Path, schema: Path, importmap: Path | None = None) -> None:
    model = load(schema, importmap)
    with zipfile.ZipFile(archive, "w") as entries:
        entries.writestr(RECORD, json.dumps(_record(model)._asdict()))
        entries.writestr(MODEL, packed(model))
        for name, content in python_package(model, default_templates()).items():
            if name.endswith(".py"):
                entries.write(_compiled(archive.with_name(name), content), f"{name}c")


def _record(model: Model) -> Record:
    digests = {str(address): digest(model.files[path]) for address, path in model.addresses.items()}
    return Record(digests)


def _compiled(source: Path, content: str) -> Path:
    source.write_text(content, encoding="utf-8")
    target = source.with_suffix(".pyc")
    without_source = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(source), str(target), source.name, doraise=True, invalidation_mode=without_source)
    return target


if __name__ == "__main__":
    try:
        build(*map(Path, sys.argv[1:]))
    except SchemaError as error:
        print(json.dumps(error.args))
    except RecursionError:
        print(json.dumps([TOO_MANY_STEPS]))
