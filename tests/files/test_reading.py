import json

import pytest
import yaml
from click.testing import CliRunner

from benchmarks.measure import peak_bytes
from support import text
from toolresult._cli import main
from toolresult.validation import validate_file
from toolresult_files import limits
from toolresult_types import _yaml

GOOD = {"content": [text("café")]}
BAD = {"content": [text(5)]}
LINE = json.dumps(GOOD, ensure_ascii=False)
FORMATS = {
    "json": json.dumps([GOOD, BAD], indent=2, ensure_ascii=False),
    "jsonl": f"{LINE}\n{json.dumps(BAD)}",
    "yaml": yaml.safe_dump_all([GOOD, BAD], allow_unicode=True),
}
SAVED = {
    "clean": lambda source: source.encode(),
    "byte-order mark": lambda source: source.encode("utf-8-sig"),
    "PowerShell": lambda source: f"{source}\n".replace("\n", "\r\n").encode("utf-16"),
    "CRLF": lambda source: source.replace("\n", "\r\n").encode(),
    "blank lines": lambda source: f"{source}\n\n \n".encode(),
}


@pytest.fixture
def check(tmp_path):
    def findings(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(finding.record, finding.rule, finding.path) for finding in validate_file(tmp_path / name)]

    return findings


@pytest.mark.parametrize("name", ["a.{}", "A.{}", "a.txt"])
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("suffix", FORMATS)
def test_file_as_people_save_it_gives_the_same_findings(check, suffix, save, name):
    name = name.format(suffix).upper() if name.startswith("A") else name.format(suffix)
    assert check(name, save(FORMATS[suffix])) == [(2, "schema", "/content/0/text")]


def test_json_lines_saved_as_json_and_the_reverse(check):
    assert check("a.json", FORMATS["jsonl"]) == check("a.jsonl", FORMATS["json"]) == [(2, "schema", "/content/0/text")]


@pytest.mark.parametrize("word", ["no", "on", "2026-01-02", "2026-01-02T03:04:05Z", "12:30", "1_000"])
def test_yaml_words_stay_strings(check, word):
    assert check("a.yaml", f"type: text\ntext: {word}\n_meta: {{1: a}}") == []


def test_yaml_merges_and_aliases(check):
    assert check("a.yaml", "content:\n- &a {type: text, text: a}\n- *a\n- {<<: *a, text: 5}") == [
        (1, "schema", "/content/2/text")
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml", "a"])
@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff", "[]", '{"jsonrpc": "2.0", "method": "ping"}'])
def test_file_with_nothing_to_check_fails(check, name, content):
    assert check(name, content) == [(None, "nothing-to-check", "")]


@pytest.mark.parametrize("damage", [b'{"content": [', b"starting server", b'{"a": "\xe9"}', b'"\\ud83d"', b"NaN"])
@pytest.mark.parametrize("name", ["a.jsonl", "a.log"])
def test_damaged_line_has_its_number_and_the_rest_is_checked(check, name, damage):
    content = b"\n".join([LINE.encode(), b"", damage, json.dumps(BAD).encode()])
    assert check(name, content) == [(3, "syntax", ""), (4, "schema", "/content/0/text")]


@pytest.mark.parametrize(
    "damage", ["a: [", "a: 1\na: 2", "a: .nan", "a: !!python/name:os.system", "a: &x [*x]", "a: \0"]
)
def test_damaged_yaml_document_does_not_hide_the_next(check, damage):
    found = check("a.yaml", f"{damage}\n---\n{json.dumps(BAD)}")
    assert [rule for _, rule, _ in found] == ["syntax", "schema"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.json", '{\n"é": NaN}', 'near "NaN}"'),
        ("a.jsonl", "{'content': []}", "near \"'content': []}\""),
        ("a.json", "// mine\n{}", 'near "// mine"'),
        ("a.yaml", "```yaml\ncontent: []", 'near "```yaml"'),
    ],
)
def test_syntax_error_shows_its_cause(tmp_path, name, content, words):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert words in validate_file(tmp_path / name)[0].message


def test_duplicate_key_is_a_warning_with_its_line(check):
    assert check("a.json", '{\n"content": [],\n"content": []\n}') == [(3, "duplicate-key", "")]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml"])
def test_deep_nesting_is_refused(check, name):
    assert [rule for _, rule, _ in check(name, '{"a": ' + "[" * 100_000 + "]" * 100_000 + "}")] == ["limit"]


def test_yaml_alias_bomb_is_refused(check):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 30)]
    assert [rule for _, rule, _ in check("a.yaml", "\n".join(["a0: &a0 x", *levels]))] == ["limit"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_input_over_the_size_limit_is_refused(check, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 30)
    assert [rule for _, rule, _ in check(f"a.{suffix}", FORMATS[suffix])] == ["limit"]


def test_json_lines_streams(tmp_path):
    def peak(count):
        (tmp_path / "a.jsonl").write_text(f"{LINE}\n" * count, encoding="utf-8")

        def check_all():
            assert f"{count:,} records" in CliRunner().invoke(main, ["validate", str(tmp_path)]).stderr

        return peak_bytes(check_all)

    # One run may happen to hold the growth of one of Python's own tables.
    assert peak(500) * 2 > min(peak(5000), peak(5000))


@pytest.mark.parametrize("cut", ["{", "["])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_first_line_that_is_cut_to_its_bracket_spoils_no_other(check, name, cut):
    assert check(name, f"{cut}\n{FORMATS['jsonl']}") == [(1, "syntax", ""), (3, "schema", "/content/0/text")]


def test_yaml_document_with_too_many_values_is_refused_before_it_is_built(check, monkeypatch):
    monkeypatch.setattr(_yaml, "MAX_VALUES", 1000)
    monkeypatch.setattr(yaml, "load_all", lambda *given: pytest.fail("built"))
    assert check("a.yaml", "content:\n" + "- {type: text, text: a}\n" * 300) == [(201, "limit", "")]


def test_first_of_several_merged_mappings_wins(check):
    assert check("a.yaml", "content:\n- <<: [{text: 5}, {type: text, text: a}]") == [(1, "schema", "/content/0/text")]


def test_yaml_binary_is_its_base64(check):
    assert check("a.yaml", "type: audio\nmimeType: audio/basic\ndata: !!binary |\n  AAAA\n  AAAA") == []


@pytest.mark.parametrize(
    "source", ['Vendor: {"a": 1}\ncontent: [5]', "# mine\nid: a\ntype: tool_use\nname: b\ninput: 5"]
)
def test_yaml_without_a_suffix_is_not_taken_for_a_log(check, source):
    assert [rule for _, rule, _ in check("a", source)] == ["schema"]
