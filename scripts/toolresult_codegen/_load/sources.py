"""Read a schema and its imports, and refuse names that one file would take from another."""

import copy
import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from linkml_runtime import SchemaView
from linkml_runtime.linkml_model import SchemaDefinition
from linkml_runtime.utils.yamlutils import DupCheckYamlLoader

from .._model import SchemaError
from .._names import BASE_SCHEMA, package_name

SECTIONS = {"subsets": "subset", "types": "type", "enums": "enum", "slots": "slot", "classes": "class"}
_LINKML_PREFIX = "linkml:"


@dataclass(frozen=True)
class Source:
    """One schema file. `borrowed` marks the installed schema, whose classes exist already."""

    path: Path
    document: dict[str, Any]
    borrowed: bool

    def section(self, name: str) -> dict[str, Any]:
        return self.document.get(name) or {}


@dataclass(frozen=True)
class Sources:
    """Every file of a schema, imports first and the entry point last."""

    files: tuple[Source, ...]

    @property
    def entry(self) -> Source:
        return self.files[-1]

    @property
    def linkml_imports(self) -> list[str]:
        imports = (name for file in self.files for name in _imports(file.document))
        return sorted({name for name in imports if name.startswith(_LINKML_PREFIX)})

    @property
    def default_range(self) -> str:
        return str(self.entry.document.get("default_range", "string"))

    @property
    def root(self) -> str | None:
        """The tree root. That of an importing schema wins."""
        classes = (item for file in reversed(self.files) for item in file.section("classes").items())
        return next((name for name, body in classes if body and body.get("tree_root")), None)

    def view(self) -> SchemaView:
        """A new SchemaView that keeps each element's source schema, and reads no file again."""
        documents: list[dict[str, Any]] = [copy.deepcopy(file.document) | {"imports": []} for file in self.files]
        *imported, entry = documents
        importmap = {f"import-{index}": document for index, document in enumerate(imported)}
        entry |= {"imports": [*self.linkml_imports, *importmap], "default_range": self.default_range}
        return SchemaView(SchemaDefinition(**entry), importmap=importmap)


def read_sources(path: Path) -> Sources:
    files: dict[Path, Source] = {}
    _collect(path, files, visiting=set(), borrowed=False)
    sources = Sources(tuple(files.values()))
    if clashes := _clashes(sources):
        raise SchemaError(*clashes)
    return sources


def _imports(document: dict[str, Any]) -> list[str]:
    imports = document.get("imports") or []
    return [str(name) for name in (imports if isinstance(imports, list) else [imports])]


def _collect(path: Path, files: dict[Path, Source], *, visiting: set[Path], borrowed: bool) -> None:
    if path.resolve() in visiting:
        return
    visiting.add(path.resolve())
    document = _read(path)
    for name in _imports(document):
        if name == BASE_SCHEMA:
            _collect(_installed_schema(), files, visiting=visiting, borrowed=True)
        elif ":" not in name:
            _collect(path.parent / f"{name}.yaml", files, visiting=visiting, borrowed=False)
        elif not name.startswith(_LINKML_PREFIX):
            raise SchemaError(f"{path}: the import {name} is not fetched; save it and import it by relative path")
    files[path.resolve()] = Source(path, document, borrowed)


def _installed_schema() -> Path:
    # Found without importing it, so that the generator runs while generated code is broken or missing.
    spec = importlib.util.find_spec(package_name(BASE_SCHEMA))
    if spec is None or spec.origin is None:
        raise SchemaError(f"cannot import {BASE_SCHEMA}: the package {package_name(BASE_SCHEMA)} is not installed")
    return Path(spec.origin).with_name(f"{BASE_SCHEMA}.yaml")


def _read(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        document = yaml.safe_load(content)
        yaml.load(content, DupCheckYamlLoader)
    except OSError as error:
        raise SchemaError(f"{path}: cannot be read: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(re.sub(r'in "<byte string>", (line \d+, column \d+):\n.*\n.*', r"at \1", str(error)).split())
        raise SchemaError(f"{path}: not valid YAML: {reason}") from None
    if not isinstance(document, dict) or not all(isinstance(document.get(key), str) for key in ("id", "name")):
        raise SchemaError(f"{path}: not a LinkML schema: it needs an id and a name")
    for section in ("prefixes", "settings", *SECTIONS):
        if not isinstance(document.get(section) or {}, dict):
            raise SchemaError(f"{path}: {section} must map each name to its definition")
    if slips := [f"{path}: {slip}" for slip in _quoting_slips(document)]:
        raise SchemaError(*slips)
    return document


def _quoting_slips(mapping: dict[Any, Any], place: str = "") -> Iterator[str]:
    """LinkML would rename an unquoted `no` to "False" without a word, and fail on a quoted bound without a place."""
    for key, value in mapping.items():
        if isinstance(key, bool):
            yield f"{place or '/'} has a name such as yes, no, on or off, which needs quotes in YAML"
        elif key in ("minimum_value", "maximum_value") and isinstance(value, str):
            yield f"{place}/{key} must be a number without quotes, such as 1000 or 1.0e+3"
        elif isinstance(value, dict):
            yield from _quoting_slips(value, f"{place}/{key}")


def _clashes(sources: Sources) -> list[str]:
    owners: dict[tuple[bool, str], tuple[str, Source]] = {}
    clashes = []
    for file in sources.files:
        for section, kind in SECTIONS.items():
            for name in file.section(section) if section != "subsets" else ():
                # Classes, enums and types can all be a range, so they share one set of names.
                other_kind, other = owners.setdefault((section == "slots", name), (kind, file))
                if other is not file or other_kind != kind:
                    where = f"the schema {other.document['name']}"
                    advice = "reuse it, make yours an attribute, or rename yours" if kind == "slot" else "rename yours"
                    clashes.append(f"{kind} {name}: name clash with the {other_kind} {name} of {where}; {advice}")
    return clashes
