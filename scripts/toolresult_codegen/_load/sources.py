"""Find the files of a schema by following its imports."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from .._names import BASE_SCHEMA
from .._problems import Place, Problems, suggestion
from .definitions import Definition, read_schema
from .imports import File, Imports, Origin, Unresolved, read_importmap


@dataclass(eq=False)
class Source:
    """One schema file, with the bytes that were read from it and each address by which it was reached."""

    schema: Definition
    origin: Origin
    path: Path
    content: bytes
    addresses: list[Path]
    imports: list["Source"] = field(default_factory=list)
    lacks_import: bool = False


def read_sources(path: Path, importmap: Path | None, problems: Problems) -> list[Source]:
    """Every file that can be read, imports first and the entry point last."""
    finder = _Finder(Imports(path, read_importmap(importmap) if importmap else {}), problems)
    if finder.read(File(path, "user", Path(path.name)), Place(str(path), 1)) is None:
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
    def __init__(self, imports: Imports, problems: Problems) -> None:
        self._imports = imports
        self._problems = problems
        self._started: dict[str, Source | None] = {}
        self.finished: list[Source] = []

    def read(self, file: File, asked_at: Place) -> Source | None:
        if (identity := os.path.realpath(file.path)) in self._started:
            if known := self._started[identity]:
                known.addresses.append(file.address)
            return known
        try:
            content = file.path.read_bytes()
        except OSError as error:
            near = suggestion(file.path.stem, (other.stem for other in file.path.parent.glob("*.yaml")))
            self._problems.error(asked_at, f"{_shown(file)} cannot be read: {error.strerror}{near}")
            return None
        schema = read_schema(content, _shown(file), self._problems)
        if schema is None:
            self._started[identity] = None
            return None
        source = self._started[identity] = Source(schema, file.origin, file.path, content, [file.address])
        for prefix, definition in schema.get("prefixes", {}).items():
            self._imports.prefixes.setdefault(prefix, definition.get("prefix_reference", ""))
        for name in schema.get("imports", ()):
            if imported := self._imported(name, file, schema.at("imports")):
                source.imports.append(imported)
            else:
                source.lacks_import = True
        self.finished.append(source)
        return source

    def _imported(self, name: str, importer: File, place: Place) -> Source | None:
        try:
            return self.read(self._imports.resolve(name, importer), place)
        except Unresolved as error:
            self._problems.error(place, str(error))
            return None


def _shown(file: File) -> str:
    return {"user": str(file.path), "linkml": f"linkml:{file.path.stem}", "toolresult": BASE_SCHEMA}[file.origin]
