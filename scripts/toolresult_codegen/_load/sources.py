"""Find the files of a schema by following its imports."""

import importlib.util
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .._names import BASE_SCHEMA, package_name
from .._problems import Place, Problems, suggestion
from .definitions import Definition, read_schema
from .metamodel import STANDARD_SCHEMAS

Origin = Literal["user", "linkml", "toolresult"]
_STANDARD_PREFIXES = ("linkml:", "https://w3id.org/linkml/")


@dataclass(eq=False)
class Source:
    """One schema file."""

    schema: Definition
    origin: Origin
    imports: list["Source"] = field(default_factory=list)


def read_sources(path: Path, problems: Problems) -> list[Source]:
    """Every file, imports first and the entry point last. Stops if one is unusable, since its names would be missed."""
    finder = _Finder(problems)
    finder.read(path, "user", Place(str(path), 1))
    if not finder.is_whole:
        problems.stop_on_errors()
    return finder.finished


def by_precedence(entry: Source) -> list[Source]:
    """The files in the order of LinkML's SchemaView, in which a later definition of a name replaces an earlier."""
    visits: list[Source] = []
    pending = [entry]
    while pending:
        source = pending.pop()
        if source not in visits:
            pending += (imported for imported in source.imports if imported is not source)
        visits.append(source)
    return list(dict.fromkeys(reversed(visits)))


class _Finder:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._started: dict[str, Source | None] = {}
        self.finished: list[Source] = []
        self.is_whole = True

    def read(self, path: Path, origin: Origin, asked_at: Place) -> Source | None:
        if (identity := os.path.realpath(path)) in self._started:
            return self._started[identity]
        try:
            content = path.read_bytes()
        except OSError as error:
            near = suggestion(path.stem, (file.stem for file in path.parent.glob("*.yaml")))
            self._fail(asked_at, f"{_shown(path, origin)} cannot be read: {error.strerror}{near}")
            return None
        schema = read_schema(content, _shown(path, origin), self._problems)
        source = self._started[identity] = Source(schema, origin) if schema else None
        if source is None:
            self.is_whole = False
            return None
        for imported, imported_origin in self._imports(source, path):
            if found := self.read(imported, imported_origin, source.schema.at("imports")):
                source.imports.append(found)
        self.finished.append(source)
        return source

    def _imports(self, source: Source, path: Path) -> Iterator[tuple[Path, Origin]]:
        place = source.schema.at("imports")
        for name in source.schema.get("imports", ()):
            prefix = next((prefix for prefix in _STANDARD_PREFIXES if name.startswith(prefix)), None)
            if not name.isprintable() or (":" in name and not prefix):
                self._fail(place, f"the import {name} is not fetched; save it and import it by relative path")
            elif prefix:
                yield STANDARD_SCHEMAS / f"{Path(name.removeprefix(prefix)).name}.yaml", "linkml"
            elif name != BASE_SCHEMA:
                yield path.parent / f"{name}.yaml", source.origin
            # Found without importing it, so that the generator runs while generated code is broken or missing.
            elif (spec := importlib.util.find_spec(package_name(name))) and spec.origin:
                yield Path(spec.origin).with_name(f"{name}.yaml"), "toolresult"
            else:
                self._fail(place, f"cannot import {name}: the package {package_name(name)} is not installed")

    def _fail(self, place: Place, message: str) -> None:
        self._problems.error(place, message)
        self.is_whole = False


def _shown(path: Path, origin: Origin) -> str:
    return {"user": str(path), "linkml": f"linkml:{path.stem}", "toolresult": BASE_SCHEMA}[origin]
