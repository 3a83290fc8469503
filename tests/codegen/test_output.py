import shutil
import tomllib

import pytest
from click.testing import CliRunner

from support import ROOT, output_of, run
from toolresult_codegen._cli import gen

ONE = "classes: {Box: {attributes: {size: {}}}}"
TWO = "classes: {Box: {attributes: {size: {}}}, Bag: {attributes: {colour: {}}}}"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def generate(write_schema, out):
    def exit_code(body, *options):
        arguments = map(str, [write_schema(body), "-d", out, *options])
        return CliRunner().invoke(gen, list(arguments), catch_exceptions=False).exit_code

    return exit_code


def test_output_is_the_same_from_another_place_locale_and_hash_seed(tmp_path, out):
    shutil.copytree(ROOT / "schema", tmp_path / "elsewhere")
    env = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Pacific/Kiritimati"}
    output_of("toolresult-gen", "elsewhere/toolresult.yaml", "-d", out, cwd=tmp_path, env=env)
    assert snapshot(out) == snapshot(ROOT / "generated")


def test_failed_run_leaves_the_old_output_whole(generate, out, tmp_path):
    assert generate(ONE) == 0
    before = snapshot(out)
    templates = shutil.copytree(ROOT / "templates", tmp_path / "templates")
    (templates / "python" / "dataclass.py.jinja2").write_text("{% if %}")
    assert generate(TWO, "--templates", templates) == generate("classes: {Bag: {is_a: Nothing}}") == 2
    assert snapshot(out) == before


def test_only_files_that_are_no_longer_needed_are_removed(generate, out):
    generate(TWO)
    (out / "docs" / "classes" / "notes.md").write_text("mine")
    assert generate(ONE) == 0
    assert {path.name for path in (out / "docs" / "classes").iterdir()} == {"Box.md", "notes.md"}


def test_file_of_the_user_is_never_overwritten(generate, out):
    (out / "docs").mkdir(parents=True)
    (out / "docs" / "index.md").write_text("mine")
    assert generate(ONE) == 2
    assert snapshot(out) == {"docs/index.md": b"mine"}


@pytest.mark.parametrize("was_generated", [False, True])
def test_project_file_of_the_user_is_kept(generate, out, was_generated):
    project = out / "python" / "pyproject.toml"
    project.parent.mkdir(parents=True)
    if was_generated:
        generate(ONE)
    with project.open("a") as file:
        file.write("# Mine.")
    before = project.read_bytes()
    assert (generate(f"version: '2'\n{TWO}"), generate(f"version: '2'\n{TWO}", "--check")) == (0, 0)
    assert project.read_bytes() == before


@pytest.mark.parametrize(("version", "of_distribution"), [("1.10", "1.10"), ("v2-rc1", "2rc1"), ('a "draft"', "0")])
def test_package_has_the_version_of_the_schema(build, write_schema, version, of_distribution):
    types, folder = build(write_schema(f"version: '{version}'\n{ONE}"))
    project = tomllib.loads((folder / "python" / "pyproject.toml").read_text())["project"]
    assert (types.__version__, project["name"], project["version"]) == (version, "mine-types", of_distribution)


def test_project_file_follows_the_schema_until_it_is_edited(generate, out):
    generate(f"version: '1'\n{ONE}")
    generate(f"version: '2'\nimports: [toolresult]\n{ONE}")
    project = tomllib.loads((out / "python" / "pyproject.toml").read_text())["project"]
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] == "2"
    assert set(project["dependencies"]) - set(ours["dependencies"]) == {"toolresult"}


def test_check_finds_staleness_and_writes_nothing(generate, out):
    generate(ONE)
    before = snapshot(out)
    assert (generate(ONE, "--check"), generate(TWO, "--check")) == (0, 1)
    assert snapshot(out) == before


KILLED = """
import itertools, os, pathlib, sys
from toolresult_codegen._cli import gen

replace, calls = pathlib.Path.replace, itertools.count()
pathlib.Path.replace = lambda *paths: os._exit(9) if next(calls) == int(sys.argv[1]) else replace(*paths)
gen(sys.argv[2:])
"""


@pytest.mark.parametrize("files_moved", [0, 1, 9])
def test_run_after_a_killed_one_leaves_what_a_first_run_would(generate, write_schema, out, files_moved):
    generate(ONE)
    clean = snapshot(out)
    shutil.rmtree(out)
    assert run("python", "-c", KILLED, files_moved, write_schema(TWO), "-d", out).returncode == 9
    assert generate(ONE) == 0
    assert snapshot(out) == clean
    assert not list(out.glob(".staging-*"))
