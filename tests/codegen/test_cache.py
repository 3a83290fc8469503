import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BIN, run
from toolresult_codegen import _cache

MAIN = "id: a:main\nname: main\nimports: [linkml:types, part]\nclasses: {Box: {is_a: Part, tree_root: true}}"
PART = "id: a:part\nname: part\nclasses: {Part: {attributes: {size: {range: integer}}}}"
COMMAND = [BIN / "toolresult", "validate", "-s", "here/main.yaml", "a.json"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("here").mkdir()
    Path("here/main.yaml").write_text(MAIN)
    Path("here/part.yaml").write_text(PART)
    Path("a.json").write_text('{"size": 1}')


def check(folder="here", *, forget=True):
    """Whether the schema takes a size of 1, and whether its package had to be generated."""
    if forget:
        _cache._imported.clear()
    generations = []
    package = _cache.package_for(Path(folder, "main.yaml"), None, lambda: generations.append(1))
    return not package.faults.targets["Box"].faults({"size": 1}), bool(generations)


def archives():
    return list(_cache._folder().iterdir())


def test_package_is_found_by_the_content_of_the_schema_its_imports_and_the_generator(monkeypatch):
    assert [check(), check()] == [(True, True), (True, False)]
    shutil.copytree("here", "there")
    assert check("there") == (True, False)
    Path("there/part.yaml").write_text(PART.replace("integer", "string"))
    assert [check("there", forget=False), check(), check("there")] == [(False, True), (True, False), (False, False)]
    monkeypatch.setattr(_cache, "_generator", lambda: b"a later one")
    monkeypatch.setattr(_cache, "_MOST_ARCHIVES", 2)
    assert (check(), len(archives())) == ((True, True), 2)


@pytest.mark.parametrize("changed", ["lib", "part"])
def test_copied_project_follows_the_files_that_an_absolute_path_names(tmp_path, changed):
    Path("here/main.yaml").write_text(MAIN.replace("part]", "library]"))
    Path("here/lib.yaml").write_text("id: a:lib\nname: lib\nimports: [part]")
    Path("map.yaml").write_text(f"library: {tmp_path}/here/lib")

    def faults(folder):
        package = _cache.package_for(tmp_path / folder / "main.yaml", Path("map.yaml"), lambda: None)
        return [fault.path for fault in package.faults.targets["Box"].faults({"size": 1})]

    assert faults("here") == []
    shutil.copytree("here", "there")
    Path(f"here/{changed}.yaml").write_text(PART.replace("integer", "string"))
    assert faults("there") == ["/size"]


def test_damaged_archive_is_replaced():
    check()
    (archive,) = archives()
    sound = archive.read_bytes()
    middle = len(sound) // 2
    for damaged in (sound[:middle], sound[:middle] + bytes(40) + sound[middle + 40 :]):
        archive.write_bytes(damaged)
        assert check() == (True, True)
    assert check() == (True, False)


def test_cache_that_cannot_be_written_is_done_without():
    Path("cache").write_text("Root may write to any folder, but not into a file.")
    done = run(*COMMAND)
    assert (done.returncode, done.stderr) == (0, "checked 1 record in 1 file: 0 errors, 0 warnings\n")


def test_two_first_runs_at_once():
    runs = [subprocess.Popen(COMMAND, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert ([each.wait() for each in runs], len(archives())) == ([0, 0], 1)


def test_first_generation_shows_on_a_terminal():
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run(COMMAND, stderr=theirs)
    shown = os.read(ours, 100_000)
    os.close(ours), os.close(theirs)
    assert b"generating the classes of here/main.yaml" in shown


def test_model_comes_from_the_cache_too():
    check()
    _cache._imported.clear()
    model = _cache.package_for(Path("here/main.yaml"), None, pytest.fail).model
    assert (model.root, list(model.ancestors("Box"))) == ("Box", ["Part"])
    assert model.classes["Box"].by_key["size"].definition["range"] == "integer"
