"""Event streams, cassettes and logs are read as their own programs write them."""

import base64
import json

import pytest

from support import DATA, text
from toolresult.validation import validate_file

BAD = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"content": [text(5), text("café")]}}, ensure_ascii=False)


@pytest.fixture
def check(tmp_path):
    def findings(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return validate_file(tmp_path / name)

    return findings


@pytest.mark.parametrize("name", ["a.sse", "a.txt"])
@pytest.mark.parametrize(
    "between", [": keep-alive", ":", "::", ': {"content": [', "id: 7", "event: message", "retry: 5"]
)
def test_line_that_is_not_data_does_not_end_an_event(check, name, between):
    lines = [
        ': was {"jsonrpc": cut',
        'data: {"jsonrpc": "2.0", "id": 1,',
        between,
        'data:  "result": {"content": [',
        between,
        'data: {"type": "text", "text": 5}]}}',
        between,
    ]
    (finding,) = check(name, "\n".join(lines) + "\n\n")
    assert (finding.rule, finding.line, finding.column) == ("schema", 6, 32)


def test_events_with_only_a_comment_between_them_are_both_read(check):
    assert [finding.line for finding in check("a.sse", f"data: {BAD}\n: ping\ndata: {BAD}\n")] == [1, 3]


def test_log_line_that_begins_with_an_address_is_no_comment(check):
    assert [finding.rule for finding in check("a.log", f"::1 sent {BAD}\n")] == ["schema"]


@pytest.mark.parametrize("key", ["string: !binary", "string: !!binary", "base64_string:"])
def test_body_that_a_cassette_holds_as_base64_is_checked(check, key):
    body = "".join(f"    {line}\n" for line in base64.encodebytes(BAD.encode()).decode().splitlines())
    (finding,) = check("a.yaml", f"response:\n  {key} |-\n{body}")
    assert finding.path.endswith("/result/content/0/text") and finding.line == 2


def test_values_with_rubys_tags_are_read_as_data(check):
    source = "content: !ruby/array:Blocks\n- !ruby/object:Block {type: !ruby/symbol text, text: 5}\n"
    assert [(finding.path, finding.line) for finding in check("a.yaml", source)] == [("/content/0/text", 2)]


def test_tag_that_stands_for_other_data_is_still_refused(check):
    assert [finding.rule for finding in check("a.yaml", "content: !include blocks.yaml\n")] == ["syntax"]


def test_finding_in_a_gemini_cli_log_has_its_place_in_the_file():
    (finding,) = validate_file(DATA / "files" / "gemini-log.json", api="gemini")
    assert finding.path == "/messages/0/toolCalls/0/result/0/functionResponse/parts/0/inlineData/data"
    assert (finding.line, finding.column) == (3, 64)


def test_gemini_cli_log_is_named_when_no_api_is_given():
    (finding,) = validate_file(DATA / "files" / "gemini-log.json")
    assert finding.message.endswith("--api gemini")
