import shutil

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
