import functools
import importlib.util
import itertools
import sys
from types import SimpleNamespace

import jinja2
import pytest
import yaml

from toolresult_codegen._emit import emit
from toolresult_codegen._load import load
from toolresult_codegen._migrate import schemas
from toolresult_codegen._output import write_files


@pytest.fixture(scope="session", autouse=True)
def _templates_compiled_once(tmp_path_factory):
    """For a small schema, compiling the templates takes longer than all the rest."""
    compiled = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2, "Environment", functools.partial(jinja2.Environment, bytecode_cache=compiled))
        yield


@pytest.fixture
def write_schema(tmp_path):
    """Write a schema of which a test gives only the part that matters, as YAML."""
    numbers = itertools.count()

    def write(body):
        head = {"id": "https://example.org/mine", "name": "mine", "imports": ["linkml:types"]}
        path = tmp_path / f"schema-{next(numbers)}.yaml"
        path.write_text(yaml.safe_dump(head | yaml.safe_load(body), sort_keys=False), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Generate from a schema, and give the imported package and the output folder."""

    def generate_and_import(schema):
        folder = tmp_path_factory.mktemp("out")
        write_files(emit(load(schema)), folder)
        (package,) = (folder / "python").glob("*_types")
        # A name of its own, so that two versions of one schema can be loaded side by side.
        spec = importlib.util.spec_from_file_location(f"{package.name}_{folder.name}", package / "__init__.py")
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module, folder

    return generate_and_import


@pytest.fixture(scope="session")
def _built_packages():
    return {}


@pytest.fixture
def package_of(build, _built_packages, monkeypatch):
    """Give a schema's package. A migration takes it from here too, since the cache starts a process for each schema."""

    def package_of_(schema, *options):
        text = schema.read_bytes()
        if text not in _built_packages:
            types, _ = build(schema)
            faults = importlib.import_module(f"{types.__name__}._faults")
            _built_packages[text] = SimpleNamespace(types=types, faults=faults, model=load(schema))
        return _built_packages[text]

    monkeypatch.setattr(schemas, "package_for", package_of_)
    monkeypatch.setattr(schemas, "load", lambda schema, importmap: package_of_(schema).model)
    return package_of_
