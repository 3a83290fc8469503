import functools
import importlib.util
import itertools
import sys

import jinja2
import pytest
import yaml

from toolresult_codegen._emit import emit
from toolresult_codegen._load import load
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
