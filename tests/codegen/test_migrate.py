import functools
import json
import os
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from benchmarks.measure import peak_bytes
from support import DATA
from toolresult_codegen import _load
from toolresult_codegen._cli import migrate
from toolresult_codegen._migrate import schemas

OLD, NEW = DATA / "migration" / "old.yaml", DATA / "migration" / "new.yaml"
ZOO = {
    "title": "meat",
    "animals": [{"kind": "Cat", "title": "Leo", "diet": "meat"}, {"legs": 2}],
    "keeper": {"title": "vet", "note": "meat"},
    "note": "Cat",
    "menus": {"mon": "meat", "tue": {"diet": "meat"}, "wed": None},
    "signs": [{"size": 1}, {"size": "big"}],
    "extras": {"note": "meat", "kind": "Cat"},
}
MIGRATED = ZOO | {
    "animals": [{"kind": "Lion", "name": "Leo", "diet": "carnivore", "legs": 4}, {"legs": 2}],
    "keeper": [{"job": "vet", "note": "meat"}],
    "notes": ["Cat"],
    "menus": {"mon": "carnivore", "tue": {"diet": "carnivore"}, "wed": None},
    "signs": [{"length": 1}, {"size": "big"}],
}
del MIGRATED["note"]
load_once = functools.cache(_load.load)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(schemas, "load", load_once)


def command(*arguments):
    return CliRunner().invoke(migrate, [str(OLD), str(NEW), *arguments], catch_exceptions=False)


def rewritten(name, content, *options):
    """What one run makes of the file. A second run must change nothing."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    done = command(name, "--in-place", *options)
    assert done.exit_code == 0, done.output
    first = Path(name).read_bytes()
    assert "0 migrated, 1 needed no change" in command(name, "--in-place", *options).stderr
    assert (Path(name).read_bytes(), os.listdir()) == (first, [name])
    return first if isinstance(content, bytes) else first.decode()


def test_each_object_is_migrated_by_its_class():
    assert json.loads(rewritten("a.json", json.dumps(ZOO))) == MIGRATED
    assert json.loads(rewritten("a.json", json.dumps([ZOO, MIGRATED]))) == [MIGRATED, MIGRATED]


@pytest.mark.parametrize("name", ["Cat", "Lion"])
def test_class_may_have_its_old_or_its_new_name(name):
    assert rewritten("a.json", "{}", "-C", name) == '{"legs": 4}'


def test_json_keeps_its_layout_and_its_numbers():
    old = '{\n\t"animals": [\n\t\t{\n\t\t\t"title": "\\u00e9"\n\t\t}, {"legs": null}\n\t],'
    old += '\n\t"extras": {"n": 1.10e2}\n}\n'
    new = old.replace('"title": "\\u00e9"', '"name": "\\u00e9",\n\t\t\t"legs": 4').replace("null", "4")
    assert rewritten("a.json", old) == new


YAML = [
    (
        "# Top.\n'note': no  # Why.\n\n# Next.\ntitle: 2026-01-02\n",
        "# Top.\n'notes': [no]  # Why.\n\n# Next.\ntitle: 2026-01-02\n",
    ),
    ("note: a, b # c", "notes:\n- a, b # c"),
    ("note: |  # c\n  one\n  two\ntitle: x\n", "notes:\n- |  # c\n  one\n  two\ntitle: x\n"),
    ("keeper:  # c\n  title: vet\n  age: 3\n", "keeper:  # c\n- job: vet\n  age: 3\n"),
    ("keeper:\n title: vet\n age: 3\n", "keeper:\n- job: vet\n  age: 3\n"),
    (
        "{keeper: {title: vet}, animals: [{}, {title: a}]}",
        "{keeper: [{job: vet}], animals: [{legs: 4}, {name: a, legs: 4}]}",
    ),
    (
        'animals:\n  - diet: "meat" # c\n  # d\n  - legs:\n',
        'animals:\n  - diet: "carnivore" # c\n    legs: 4\n  # d\n  - legs: 4\n',
    ),
    ("animals:\n- title: >\n    Leo\ntitle: x\n", "animals:\n- name: >\n    Leo\n  legs: 4\ntitle: x\n"),
    (
        "animals:\n- &a {title: a, diet: &d meat}\n- *a\n- <<: *a\n  legs: 2\nmenus: {mon: *d}\n",
        "animals:\n- &a {name: a, diet: &d carnivore, legs: 4}\n- *a\n- <<: *a\n  legs: 2\nmenus: {mon: *d}\n",
    ),
    ("title: &t meat\nnote: *t\nmenus: {mon: *t}\n", "title: &t meat\nnotes: [*t]\nmenus: {mon: carnivore}\n"),
    (
        "---\nnote: é😀\n---\n# None.\n---\n- note: b\n...\n",
        "---\nnotes: [é😀]\n---\n# None.\n---\n- notes: [b]\n...\n",
    ),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("old", "new"), YAML)
def test_yaml_keeps_all_that_need_not_change(old, new, newline):
    old, new = (f"{text.rstrip(chr(10))}\n".replace("\n", newline) for text in (old, new))
    assert rewritten("a.yaml", old) == new


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_keeps_its_encoding_and_its_blank_lines(encoding):
    old = '{"note": "é"}\r\n\r\n{"title": "b"}'
    assert rewritten("a.jsonl", old.encode(encoding)) == old.replace('"note": "é"', '"notes": ["é"]').encode(encoding)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "title: a\nfax: '1'",
            'a.yaml:2:1 /fax: error: Zoo no longer has the slot "fax", so its value has nowhere to go',
        ),
        ("note: a\nnotes: [b]", 'a.yaml:1:1 /note: error: "note" is now "notes", and the object has that too'),
        ("note: 5", "a.yaml:1:7 /note: error: in the new schema, expected a string, found the number 5"),
        (
            "animals: [{title: a, legs: 9}]",
            "a.yaml:1:28 /animals/0/legs: error: in the new schema, expected an integer",
        ),
        ("a: x", '/a: error: "a" becomes "b" in a swap or a chain of names'),
        ("b: x", '/b: error: "b" becomes "c" in a swap or a chain of names'),
        ("side: left", '/side: error: "left" becomes "right" in a swap'),
        ("note: a\n---\nnote: [", "a.yaml:4:1: error: not valid YAML"),
    ],
)
def test_file_that_cannot_be_migrated_whole_is_left_and_the_others_go_on(content, words):
    Path("a.yaml").write_text(content)
    Path("b.yaml").write_text("note: a")
    done = command(".", "--in-place")
    assert (done.exit_code, words in done.stdout) == (1, True), done.stdout
    assert done.stderr == "2 files: 1 migrated, 0 needed no change, 1 left for errors\n"
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.yaml": content, "b.yaml": "notes: [a]"}


def test_anchor_that_serves_two_classes_is_written_out():
    written = yaml.safe_load(rewritten("a.yaml", "animals: [&a {title: a}]\nextras: *a"))
    assert written == {"animals": [{"name": "a", "legs": 4}], "extras": {"title": "a"}}


def test_repeated_key_in_json_is_refused():
    Path("a.json").write_text('{"note": "a", "note": "b"}')
    assert 'error: the key "note" appears twice' in command("a.json", "--in-place").stdout


def test_slot_that_an_open_class_lost_stays_with_a_warning():
    Path("a.json").write_text('{"keeper": {"pager": "1"}}')
    done = command("a.json", "--in-place")
    assert (done.exit_code, Path("a.json").read_text()) == (0, '{"keeper": [{"pager": "1"}]}')
    assert "/keeper/pager: warning: Keeper no longer has the slot" in done.stdout


def test_folder_keeps_its_layout_and_a_file_its_name():
    for name, content in {
        "in/deep/a.yaml": "note: a",
        "in/b.yaml": "title: b",
        "in/c.yaml": "fax: c",
        "d.yml": "{}",
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    for _ in range(2):
        assert command("in", "d.yml", "-d", "in/out").exit_code == 1
    written = {path.as_posix(): path.read_text() for path in Path("in/out").rglob("*.*")}
    assert written == {"in/out/deep/a.yaml": "notes: [a]", "in/out/b.yaml": "title: b", "in/out/d.yml": "{}"}
    assert Path("in/deep/a.yaml").read_text() == "note: a"


def test_link_and_permissions_are_kept():
    Path("a.yaml").write_text("note: a")
    Path("a.yaml").chmod(0o640)
    Path("b.yaml").symlink_to("a.yaml")
    assert command("b.yaml", "--in-place").exit_code == 0
    assert (Path("b.yaml").is_symlink(), Path("a.yaml").stat().st_mode & 0o777) == (True, 0o640)
    assert Path("a.yaml").read_text() == "notes: [a]"


def test_failed_write_leaves_the_file(monkeypatch):
    def disk_is_full(descriptor):
        raise OSError(28, "No space left on device")

    Path("a.yaml").write_text("note: a")
    monkeypatch.setattr(os, "fsync", disk_is_full)
    done = command("a.yaml", "--in-place")
    assert (done.exit_code, "No space left" in done.stdout) == (1, True)
    assert (os.listdir(), Path("a.yaml").read_text()) == (["a.yaml"], "note: a")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a/x.json"], "either -d DIR or --in-place"),
        (["a/x.json", "-d", "out", "--in-place"], "either -d DIR or --in-place"),
        (["a/x.json", "--in-place", "-C", "Zo"], "no class Zo; did you mean Zoo?"),
        (["a", "b", "-d", "out"], "would both be written to"),
        (["missing.json", "--in-place"], "does not exist"),
    ],
)
def test_wrong_call_exits_2(arguments, words):
    for folder in map(Path, "ab"):
        folder.mkdir()
        (folder / "x.json").write_text("{}")
    done = command(*arguments)
    assert (done.exit_code, words in done.stderr, Path("out").exists()) == (2, True, False)


def test_json_lines_stream():
    line = f'{{"note": "{"a" * 2000}"}}\n'
    rewritten("a.jsonl", line)
    Path("a.jsonl").write_text(line * 1000)
    assert peak_bytes(lambda: command("a.jsonl", "--in-place")) < len(line) * 1000 / 4
    assert Path("a.jsonl").read_text().count('"notes"') == 1000
