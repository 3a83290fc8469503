"""Cutting a result's text to its limits."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuts import LOG, ROWS, id_in, paged, sent
from toolresult import Store, ToolResult, estimate_tokens


@pytest.mark.parametrize("spell", [lambda data: data, json.dumps, lambda data: json.dumps(data, indent=2)])
def test_json_keeps_its_small_fields_and_the_ends_of_its_list(spell):
    text, warned = sent(spell({"total": 5000, "rows": ROWS, "cursor": "abc"}), tokens=500)
    spelled, note = text.split("\n")
    data = json.loads(spelled)
    assert (data["total"], data["cursor"], data["rows"][0], data["rows"][-1]) == (5000, "abc", ROWS[0], ROWS[-1])
    assert note.startswith(f"[{5000 - len(data['rows']):,} of the 5,000 items of /rows")
    assert 450 < estimate_tokens(text) <= 500 and len(warned) == 1


@pytest.mark.parametrize(
    ("whole", "tidy", "what"),
    [
        ("{\n" + " " * 300 + '"a": [1.10, "x  y"]}', '{"a":[1.10,"x  y"]}', "JSON's whitespace"),
        ("\ufeff[" + " " * 300 + "1]", "[1]", "JSON's whitespace, a byte-order mark"),
        ("\x1b[31mred\x1b[0m\r\n" * 15, "red\r\n" * 15, "terminal escapes"),
        ("\r".join(f"Got {n}%" for n in range(101)) + "\ndone", "Got 100%\ndone", "redrawn lines of progress"),
    ],
    ids=["indentation", "mark", "escapes", "redrawn"],
)
def test_tidying_comes_first_and_has_a_note_and_a_stored_original(whole, tidy, what):
    text, warned = sent(whole, text_characters=200)
    assert (text, len(warned)) == (f"{tidy}\n[left out to save room: {what}]", 1)
    store = Store()
    text, warned = sent(whole, spill=store, text_characters=205)
    assert text.startswith(f"{tidy}\n[left out") and warned == []
    assert paged(store, text.split('"')[-2]) == whole


@pytest.mark.parametrize(
    "record",
    ["MSH|^~\\&|LAB\rPID|1||P{0}\rOBX|1|NM|HCT||45|%|\rNTE|1||45%\rNTE|2||46%\n", "Line {0} of a story.\r"],
    ids=["HL7", "prose"],
)
def test_carriage_return_that_ends_a_line_is_no_redrawing(record):
    whole = "".join(map(record.format, range(500))) + "\n"
    text, _ = sent(whole, text_characters=len(whole) - 100)
    assert text.startswith(whole[:1000]) and "redrawn" not in text


def test_note_of_a_cut_names_the_tidying_and_the_original_length():
    text, _ = sent("\x1b[31mred\x1b[0m\n" * 1000, text_characters=300)
    assert "of 13,000 characters were left out here; left out to save room: terminal escapes]" in text


@pytest.mark.parametrize(
    ("whole", "words"),
    [
        ("{" + ",".join(f'"a":{n}' for n in range(200)) + "}", "the earlier values of repeated keys"),
        ('["' + "\\u00fc" * 100 + '"]', "needless escapes"),
    ],
    ids=["repeated keys", "escapes"],
)
def test_note_names_what_parsing_json_lost(whole, words):
    assert sent(whole, text_characters=300)[0].split("\n")[1] == f"[{words} were left out]"


def test_json_that_is_cut_again_stays_json_and_leads_to_its_original():
    store = Store()
    whole = json.dumps(ROWS, indent=1)
    once, _ = sent(whole, spill=store, tokens=2000)
    twice, warned = sent(once, spill=store, tokens=400)
    assert json_of(twice)[-1] == ROWS[-1] and warned == []
    assert paged(store, twice.split('"')[-2]) == once and paged(store, id_in(once)) == whole


@pytest.mark.parametrize(
    "lines",
    [
        "def step_{0}(x):\n    if x is None:\n        raise ValueError({0})\n    return x\n",
        "function step{0}(x) {{\n  console.error({0});\n}}\n",
        "  {0}\tif err != nil {{\n  {0}\t\treturn errors.New(name)\n  {0}\t}}\n",
        "@@ -{0},2 +{0},2 @@\n context\n-an error\n+a failure\n",
        "It was a grave error to think that the night would pass without a storm, in year {0}.\n",
    ],
    ids=["Python", "JavaScript", "numbered Go", "diff", "prose"],
)
def test_only_a_log_keeps_lines_from_its_middle(lines):
    text, _ = sent("".join(map(lines.format, range(1000))), tokens=500)
    assert "characters were left out here]" in text and "[...]" not in text


def test_test_run_that_quotes_much_code_is_a_log():
    code = "    def test_sum():\n        total = add(1, 2)\n" * 500
    assert "E   KeyError: 3" in sent(f"{code}E   KeyError: 3\n{code}", tokens=400)[0]


@pytest.mark.parametrize("record", ["OBX|{0}|NM|5.{0}\r", '{0},"first\rsecond"\n'], ids=["HL7", "CSV"])
def test_carriage_return_among_fields_is_data(record):
    whole = "".join(map(record.format, range(500))) + "\n"
    store = Store()
    text, _ = sent(whole, spill=store, text_characters=len(whole) - 100)
    assert text.startswith(whole[:100]) and store.read_result(id_in(text)).startswith(whole[:1000])


def test_log_keeps_whole_lines_and_its_errors():
    lines = [*LOG[:1500], "12:00:00 ERROR the disk is full", *LOG[1500:]]
    kept = sent("\n".join(lines), tokens=400)[0].split("\n")
    assert (kept[0], kept[-1]) == (lines[0], lines[-1]) and lines[1500] in kept
    assert all(line in lines or line.startswith("[") for line in kept)


@pytest.mark.parametrize(
    "harmless", ["ok=3 failed=0 skipped=1", "test_on_error PASSED", "9 passed, 0 failed", '{"error": null}']
)
@pytest.mark.parametrize("error", ["ERROR: 0 bytes are free", "node 0 failed", "test_on_error FAILED", "failed=2"])
def test_error_is_found_among_lines_that_only_have_its_words(harmless, error):
    assert error in sent("\n".join([*[harmless] * 3000, error, *[harmless] * 3000]), tokens=400)[0].split("\n")


def json_of(text):
    return json.loads(text.split("\n")[0], parse_float=str)


def test_log_inside_json_keeps_its_errors():
    lines = [*LOG[:1500], "ERROR the disk is full", *LOG[1500:]]
    kept = json_of(sent({"code": 1, "stdout": "\n".join(lines)}, tokens=400)[0])["stdout"].split("\n")
    assert {lines[0], lines[1500], lines[-1]} <= set(kept) <= {*lines, "\u2026"}


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_cut_json_keeps_its_numbers_as_they_were_written(start):
    numbers = '{"price":1.10,"exact":0.12345678901234567890123,"huge":1e999,"mean":NaN,"rows":'
    text, _ = sent(f"{start}{numbers}{json.dumps(ROWS)}}}", tokens=300)
    assert text.startswith(numbers) and json_of(text)["rows"][-1] == ROWS[-1]


@pytest.mark.parametrize("lists", [1, 24, 500])
@pytest.mark.parametrize("cursor", ["abc", "next" * 60], ids=["short", "long"])
def test_cursor_stays_among_any_number_of_lists(lists, cursor):
    fields = [(f"list{number}", ROWS[:50]) for number in range(lists)]
    fields.insert(lists // 2, ("cursor", cursor))
    assert json_of(sent(dict(fields), text_characters=600 if lists == 1 else 1200)[0])["cursor"] == cursor


@pytest.mark.parametrize(("key", "shown"), [("a\0b", "a\u2400b"), ("a\nb", "a\u240ab")], ids=["nul", "line break"])
def test_note_shows_a_control_character_of_a_key_by_its_symbol(key, shown):
    data, note = sent({key: ROWS}, tokens=100)[0].split("\n")
    assert list(json.loads(data)) == [key]
    assert f"items of /{shown} (" in note


def test_two_json_texts_both_stay_json():
    blocks = [{"type": "text", "text": json.dumps(rows)} for rows in (ROWS[:2000], ROWS[2000:])]
    first, _, second, _ = sent(ToolResult(None, content=blocks), tokens=500)[0].split("\n")
    assert (json.loads(first)[-1], json.loads(second)[0]) == (ROWS[1999], ROWS[2000])


def test_text_that_looks_like_a_note_is_cut():
    assert len(sent("[1 of 2 characters were left out here" + "x" * 5000 + "]", text_characters=200)[0]) <= 200


values = st.recursive(
    st.integers() | st.text(max_size=20) | st.sampled_from(["word " * 300, "error\nok\n" * 99, ROWS[:30]]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=15,
)


@settings(max_examples=100)
@given(values, st.integers(60, 600), st.booleans())
def test_cut_fits_and_a_second_changes_nothing(value, tokens, success):
    text, _ = sent(ToolResult(value, success), tokens=tokens)
    assert estimate_tokens(text) <= tokens
    assert sent(text, tokens=tokens) == (text, [])


def test_huge_result_is_sent_whole_with_a_warning():
    text, warned = sent(ROWS * 4)
    assert json.loads(text) == ROWS * 4
    assert warned == ["tool call c1 (f): it has over 200,000 tokens, and was sent so; the limit tokens would cut it"]
