"""Where an import leads: to a file beside its importer, through a prefix or an import map, or to a standard schema."""

import importlib.util
import os
import re
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from .._names import BASE_SCHEMA, package_name
from .._problems import SchemaError
from .metamodel import STANDARD_SCHEMAS

Origin = Literal["user", "linkml", "toolresult"]
_STANDARD_PREFIXES = ("linkml:", "https://w3id.org/linkml/")
# A scheme or a prefix. One letter is a drive on Windows.
_PREFIXED = re.compile(r"[^:/\\]{2,}:|[^:/\\]:(?![/\\])")


class File(NamedTuple):
    """`address` is the path from the entry point's folder, or is absolute if an absolute import led to the file."""

    path: Path
    origin: Origin
    address: Path


class Unresolved(Exception):
    """An import leads to no file. The argument says why."""


def read_importmap(path: Path) -> dict[str, str]:
    """LinkML's format: JSON or YAML that maps an import, or a prefix with its colon, to a path without `.yaml`."""
    try:
        importmap = yaml.load(path.read_bytes(), yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise SchemaError(f"{path}: error: not valid JSON or YAML: {' '.join(str(error).split())}") from None
    if not isinstance(importmap, dict) or not all(isinstance(target, str) for target in importmap.values()):
        raise SchemaError(f"{path}: error: an import map must give a path for each import, as in: core: ../lib/core")
    return importmap


class Imports:
    """As in LinkML, a path from the map or from a prefix starts at the folder of the entry point."""

    def __init__(self, entry: Path, importmap: dict[str, str]) -> None:
        self._folder = entry.parent
        self._map = importmap
        self.prefixes: dict[str, str] = {}

    def resolve(self, name: str, importer: File) -> File:
        if not name.isprintable():
            raise Unresolved(f"the import {name} has a character that no file name should have")
        if _PREFIXED.match(name):
            return self._located(self._mapped(name))
        from_entry = Path(os.path.relpath(importer.path.parent / name, self._folder)).as_posix()
        for key in (from_entry, name):
            if key in self._map and importer.origin == "user":
                return self._located(self._mapped(key))
        if name == BASE_SCHEMA:
            return _installed_base_schema()
        file_name = f"{name}.yaml"
        return File(importer.path.parent / file_name, importer.origin, importer.address.parent / file_name)

    def _mapped(self, name: str) -> str:
        """The steps of LinkML's `map_import`: the map's prefixes, the map, the schema's prefixes, the map again."""
        prefix, colon, local_name = name.partition(":")
        if colon and prefix + colon in self._map:
            name = os.path.join(self._map[prefix + colon], local_name)
        name = self._map.get(name, name)
        prefix, colon, local_name = name.partition(":")
        if colon and prefix in self.prefixes and prefix != "linkml":
            name = self.prefixes[prefix] + local_name
        return self._map.get(name, name)

    def _located(self, address: str) -> File:
        for prefix in _STANDARD_PREFIXES:
            if address.startswith(prefix):
                path = STANDARD_SCHEMAS / f"{Path(address.removeprefix(prefix)).name}.yaml"
                return File(path, "linkml", path)
        if address.startswith("file://"):
            path = Path(f"{url2pathname(urlsplit(address).path)}.yaml")
            return File(path, "user", path)
        if _PREFIXED.match(address):
            advice = "save it, and import it by relative path or name its path with --importmap"
            raise Unresolved(f"the import {address} is not fetched; {advice}")
        return File(self._folder / f"{address}.yaml", "user", Path(f"{address}.yaml"))


def _installed_base_schema() -> File:
    """Found without importing its package, so that the generator runs while generated code is broken or missing."""
    package = package_name(BASE_SCHEMA)
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise Unresolved(f"cannot import {BASE_SCHEMA}: the package {package} is not installed")
    path = Path(spec.origin).with_name(f"{BASE_SCHEMA}.yaml")
    return File(path, "toolresult", path)
