"""No file is harmed by a migration."""

import codecs
import functools
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from support import DATA
from toolresult_codegen import _load
from toolresult_codegen._cli import migrate
from toolresult_codegen._migrate import schemas
from toolresult_codegen._migrate.preview import unified_diff

OLD, NEW = DATA / "migration" / "old.yaml", DATA / "migration" / "new.yaml"
BEFORE, AFTER = "note: a\n", "notes: [a]\n"
load_once = functools.cache(_load.load)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(schemas, "load", load_once)


def command(*arguments, old=OLD, new=NEW):
    return CliRunner().invoke(migrate, [str(old), str(new), *arguments], catch_exceptions=False)


def written(name, text=BEFORE):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def mode_of(path):
    return Path(path).stat().st_mode & 0o777


@pytest.mark.parametrize("where", [["--in-place"], ["-d", "out"]])
def test_file_that_another_program_changes_is_left(monkeypatch, where):
    file = written("a.yaml")
    monkeypatch.setattr(os, "fsync", lambda descriptor: file.write_text("title: mine\n"))
    done = command("a.yaml", *where)
    assert (done.exit_code, "another program changed it" in done.stdout) == (1, True)
    assert ([path.name for path in Path().rglob("*.*")], file.read_text()) == (["a.yaml"], "title: mine\n")


@pytest.mark.parametrize("paths", [["."], ["old.yaml", "parts/base.yaml", "a.yaml"]])
def test_schemas_and_their_imports_are_never_touched(paths, tmp_path):
    start = "id: https://example.org/{0}\nname: {0}\nprefixes: {{linkml: 'https://w3id.org/linkml/'}}\n"
    root = "imports: [linkml:types, parts/base]\nclasses:\n  Box:\n    tree_root: true\n"
    root += "    extra_slots: {{allowed: true}}\n    attributes: {0}\n"
    texts = {
        "parts/base.yaml": start.format("base"),
        "old.yaml": start.format("box") + root.format("{name: {range: string}}"),
        "new.yaml": start.format("box") + root.format("{label: {range: string, aliases: [name]}}"),
    }
    for name, text in texts.items():
        written(name, text)
    data = written("a.yaml", "name: a\n")
    done = command(*paths, "--in-place", old=tmp_path / "old.yaml", new=tmp_path / "new.yaml")
    assert (done.exit_code, data.read_text()) == (0, "label: a\n")
    assert "old.yaml: warning: this file was not migrated, since it is a file of the schema" in done.stdout
    assert {name: Path(name).read_text() for name in texts} == texts


def test_file_with_a_hard_link_is_left():
    file = written("a.yaml")
    Path("b.txt").hardlink_to(file)
    done = command("a.yaml", "--in-place")
    assert (done.exit_code, "other hard links" in done.stdout) == (1, True)
    assert (file.read_text(), file.samefile("b.txt")) == (BEFORE, True)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_owner_is_kept_or_the_file_is_left(monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    kept, left = written("a.yaml"), written("b.yaml")
    for file in (kept, left):
        os.chown(file, 1234, 5678)
    assert command("a.yaml", "--in-place").exit_code == 0
    assert (kept.read_text(), kept.stat().st_uid, kept.stat().st_gid) == (AFTER, 1234, 5678)
    monkeypatch.setattr(os, "chown", refuse)
    assert "it would lose its owner" in command("b.yaml", "--in-place").stdout
    assert (left.read_text(), sorted(os.listdir())) == (BEFORE, ["a.yaml", "b.yaml"])


def test_extended_attributes_are_kept():
    file = written("a.yaml")
    try:
        os.setxattr(file, "user.origin", b"lab")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    assert command("a.yaml", "--in-place").exit_code == 0
    assert (file.read_text(), os.getxattr(file, "user.origin")) == (AFTER, b"lab")


def test_private_folders_stay_private():
    written("in/open/a.yaml").parent.chmod(0o755)
    written("in/secret/b.yaml").parent.chmod(0o700)
    Path("in").chmod(0o750)
    assert command("in", "-d", "out").exit_code == 0
    assert (mode_of("out"), mode_of("out/secret")) == (0o750, 0o700)


def test_copy_in_an_open_folder_is_as_private_as_its_folder_made_it(monkeypatch):
    # pytest's own folders are private, which would hide the difference.
    parents = Path.parents.fget
    top = Path.cwd()
    monkeypatch.setattr(Path, "parents", property(lambda path: [p for p in parents(path) if not top.is_relative_to(p)]))
    file = written("secret/a.yaml")
    file.chmod(0o644)
    file.parent.chmod(0o700)
    assert command("secret/a.yaml", "-d", "out").exit_code == 0
    assert mode_of("out/a.yaml") == 0o600


@pytest.mark.parametrize("directory", ["out", "."])
def test_different_file_in_the_output_folder_is_not_overwritten(directory):
    written("a.yaml")
    written("out/a.yaml", "title: mine\n")
    done = command("a.yaml", "-d", directory)
    assert (done.exit_code, "is there already, and differs" in done.stdout) == (1, True)
    assert (Path("a.yaml").read_text(), Path("out/a.yaml").read_text()) == (BEFORE, "title: mine\n")


@pytest.mark.parametrize("where", [["--in-place"], ["-d", "out"]])
def test_broken_links_stop_no_other_file(where):
    written("in/z.yaml")
    Path("in/dangling.yaml").symlink_to("gone.yaml")
    Path("in/loop.yaml").symlink_to("loop.yaml")
    Path("in/up").symlink_to(".")
    done = command("in", *where)
    assert (done.exit_code, done.stderr) == (1, "3 files: 1 migrated, 0 needed no change, 2 left for errors\n")
    assert [line.partition(":")[0] for line in done.stdout.splitlines()] == ["in/dangling.yaml", "in/loop.yaml"]


def test_every_file_of_a_folder_is_migrated_or_named():
    written("a.yaml")
    written("photo.png")
    written("README.txt", "Nothing to see.\n")
    table = written("animals.csv", "title,legs\nLeo,4\n")
    done = command(".", "--in-place")
    assert (done.exit_code, table.read_text()) == (0, "name,legs\nLeo,4\n")
    assert sorted(line.partition(": warning")[0] for line in done.stdout.splitlines()) == ["README.txt", "photo.png"]
    assert done.stderr == "2 files: 2 migrated, 0 needed no change, 0 left for errors\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_no_partial_copy(number):
    file = written("a.yaml")
    program = f"import os; os.fsync = lambda _: os.kill(os.getpid(), {number:d})\n"
    program += f"import signal; signal.signal({number:d}, signal.SIG_DFL)\n"  # Under nohup it is ignored.
    program += "from toolresult_codegen._cli import migrate; migrate()"
    done = subprocess.run([sys.executable, "-c", program, OLD, NEW, "a.yaml", "--in-place"], check=False)
    assert (done.returncode, os.listdir(), file.read_text()) == (128 + number, ["a.yaml"], BEFORE)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_byte_order_is_kept(mark, encoding):
    file = Path("a.yaml")
    file.write_bytes(mark + BEFORE.encode(encoding))
    assert command("a.yaml", "--in-place").exit_code == 0
    assert file.read_bytes() == mark + AFTER.encode(encoding)


def test_named_encoding_is_kept():
    file = Path("a.yaml")
    file.write_bytes("note: é\n".encode("cp1252"))
    assert command("a.yaml", "--in-place", "--encoding", "cp1252").exit_code == 0
    assert file.read_bytes() == "notes: [é]\n".encode("cp1252")


def test_dry_run_prints_a_diff_and_writes_nothing():
    written("in/a.yaml", "title: t\nnote: a\n")
    written("in/b.yaml", AFTER)
    done = command("in", "--dry-run", "-d", "out")
    assert done.stdout == "--- in/a.yaml\n+++ in/a.yaml\n@@ -1,2 +1,2 @@\n title: t\n-note: a\n+notes: [a]\n"
    assert done.stderr == "2 files: 1 migrated, 1 needed no change, 0 left for errors; nothing was written\n"
    assert (os.listdir(), Path("in/a.yaml").read_text()) == (["in"], "title: t\nnote: a\n")


def test_diff_does_not_drive_the_terminal():
    assert "".join(unified_diff("a", "\x1b[2J\r\n", "b\rc\n")).endswith("-\\x1b[2J\r\n+b\\rc\n")


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_patch_applies_the_diff():
    chance = random.Random(1)
    for _ in range(40):
        old = [chance.choice(["}", "", f"id: {number}"]) for number in range(40)]
        new = old.copy()
        for _ in range(chance.randint(1, 5)):
            start = chance.randrange(len(new))
            new[start : start + chance.randint(0, 2)] = chance.sample([*old, "x"], chance.randint(0, 2))
        old_text, new_text = "\n".join(old), "\n".join([*new, chance.choice(["end", "end\n"])])
        file = written("a", old_text)
        subprocess.run(
            ["patch", "-sp0", "-F0"], input="".join(unified_diff("a", old_text, new_text)), text=True, check=True
        )
        assert file.read_text() == new_text


def test_new_script_overwrites_nothing():
    script = written("mine.py", "# Mine.\n")
    done = command("--new-script", "mine.py")
    assert (done.exit_code, "is there already" in done.stderr, script.read_text()) == (2, True, "# Mine.\n")
