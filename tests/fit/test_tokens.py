"""Counting tokens, cutting to them, and reading back what was cut."""

import base64
import errno
import json
import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations import asked, checked, refusals, with_warnings
from support import APIS, png
from toolresult import Store, ToolResult, estimate_tokens, fit_messages, from_messages, image_part, to_messages
from vendors import text_in

ROWS = [{"id": number, "name": f"Customer {number}", "paid": number % 3 == 0} for number in range(5000)]
LOG = [f"12:00:{number % 60:02} INFO step {number} is done" for number in range(3000)]


def sent(value, tool="f", spill=None, **limits):
    (message,), warned = with_warnings(to_messages, "openai_chat", [("c1", tool, value)], limits=limits, spill=spill)
    return message["content"], warned


def id_in(text):
    return re.search(r"r_[0-9a-f]{12}", text)[0]


@pytest.mark.parametrize(
    ("text", "by_o200k"),
    [
        (json.dumps(ROWS[:200]), 3801),
        ("\n".join(LOG[:200]), 2399),
        (base64.b64encode(Random(0).randbytes(3000)).decode(), 2728),
    ],
    ids=["rows", "log", "base64"],
)
def test_estimate_is_near_the_tokenizers_count(text, by_o200k):
    assert 0.8 < estimate_tokens(text) / by_o200k < 1.3


@pytest.mark.parametrize("spell", [lambda data: data, json.dumps, lambda data: json.dumps(data, indent=2)])
def test_json_keeps_its_small_fields_and_the_ends_of_its_list(spell):
    text, warned = sent(spell({"total": 5000, "rows": ROWS, "cursor": "abc"}), tokens=500)
    spelled, note = text.split("\n")
    data = json.loads(spelled)
    assert (data["total"], data["cursor"], data["rows"][0], data["rows"][-1]) == (5000, "abc", ROWS[0], ROWS[-1])
    assert note.startswith(f"[{5000 - len(data['rows']):,} of the 5,000 items of /rows")
    assert 450 < estimate_tokens(text) <= 500 and len(warned) == 1


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("{\n" + " " * 200 + '"a": [1.10, "x  y"]}', '{"a":[1.10,"x  y"]}'),
        ("\x1b[31mred\x1b[0m\n" * 10, "red\n" * 10),
        ("".join(f"{percent}%\r" for percent in range(101)) + "\ndone", "100%\ndone"),
    ],
    ids=["indentation", "escapes", "redrawn"],
)
def test_what_loses_nothing_is_tried_first(text, tidy):
    assert sent(text, text_characters=100) == (tidy, [])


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


@pytest.mark.parametrize("value", [ROWS, json.dumps(ROWS, indent=1)])
def test_one_row_takes_one_call(value):
    store = Store()
    text, _ = sent(value, spill=store, tokens=300)
    assert json.loads(store.read_result(id_in(text), find="CUSTOMER 2345").partition(": ")[2]) == ROWS[2345]


@pytest.mark.parametrize("whole", ["\r\n".join(LOG), "\u8a9e" * 20_000], ids=["lines", "one line"])
def test_pages_give_the_whole_text_and_are_not_cut_again(whole):
    store = Store()
    text_id, read = id_in(sent(whole, spill=store, tokens=300)[0]), ""
    while True:
        page = store.read_result(text_id, offset=len(read))
        assert estimate_tokens(page) <= 5000 and sent(page, tokens=300) == (page, [])
        text, _, note = page.rpartition("\n")
        if "offset=" not in note:
            break
        read += text
        assert f"offset={len(read)}]" in note
    assert read + page == whole


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("words", ["M\u00dcLLER", 'the "big" one', "C:\\temp"])
def test_find_sees_through_jsons_escapes(words, ensure_ascii):
    row = {"name": "M\u00fcller", "note": 'the "big" one', "folder": "C:\\temp"}
    store = Store()
    text_id = store(json.dumps([*ROWS[:99], row, *ROWS[:99]], ensure_ascii=ensure_ascii))
    assert json.loads(store.read_result(text_id, find=words).partition(": ")[2]) == row


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ('{"url": "a\\/b"}', "a/b"),
        ('{"name": "R\\u0026D"}', "r&d"),
        ('{"id": 3111, "paid": true}', '"id":3111,"paid"'),
        ('{"id":3111}', '"id": 3111'),
        ("\x1b[31merror\x1b[0m: no disk", "error: no"),
    ],
)
def test_find_takes_the_words_as_a_model_saw_them(stored, words):
    store = Store()
    assert store.read_result(store(f"first\n{stored}\nlast"), find=words) == f"at 6: {stored}"


@pytest.mark.parametrize("indent", [None, 1])
def test_match_in_a_nested_object_gives_its_row(indent):
    rows = [{"id": number, "buyer": {"mail": f"c{number}@example.org"}} for number in range(500)]
    store = Store()
    answer = store.read_result(store(json.dumps({"rows": rows}, indent=indent)), find="c250@")
    assert json.loads(answer.partition(": ")[2]) == rows[250]


def test_match_in_a_long_row_gives_that_rows_head_and_nothing_of_the_next():
    rows = [{"id": f"row {number}", "body": f"{'words ' * 500}mark {number}."} for number in range(20)]
    store = Store()
    answer = store.read_result(store(json.dumps(rows)), find="mark 7.")
    assert re.findall(r"(?:row|mark) \d+", answer) == ["row 7", "mark 7"]


def test_matches_are_paged_too():
    store = Store()
    text_id, found, offset = store("\n".join(LOG)), [], 0
    while offset is not None:
        lines = store.read_result(text_id, "step 1", offset).split("\n")
        offset = int(re.search(r"offset=(\d+)", lines.pop())[1]) if lines[-1].startswith("[") else None
        found += [line.partition(": ")[2] for line in lines]
    assert found == [line for line in LOG if "step 1" in line]


def test_folder_is_shared_and_a_path_is_no_id(tmp_path):
    text_id = Store(tmp_path / "kept")("words")
    (tmp_path / "secret").write_text("secret")
    other = Store(tmp_path / "kept")
    assert other.read_result(text_id) == "words"
    assert other.read_result("../secret") == other.read_result("r_" + "0" * 12) == "[no result is stored under that id]"
    assert "whole number below 5" in other.read_result(text_id, offset=-1)


@pytest.mark.parametrize(("offset", "rest"), [(None, "words"), (2.0, "rds"), ("2", "rds")])
def test_offset_is_read_as_models_write_it(offset, rest):
    store = Store()
    assert store.read_result(store("words"), None, offset) == rest


def test_temporary_folder_is_bounded(monkeypatch):
    monkeypatch.setattr("toolresult._fit.store._MOST_TEMPORARY_BYTES", 10)
    store = Store()
    old, new = store("a" * 6), store("b" * 6)
    assert (store.read_result(old), store.read_result(new)) == ("[no result is stored under that id]", "b" * 6)


def test_full_disk_promises_nothing(monkeypatch):
    def refuse(path, raw):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert sent(ROWS, spill=Store(), tokens=300) == sent(ROWS, tokens=300)


@pytest.mark.parametrize("api", APIS)
def test_long_loop_stays_within_total_tokens_and_loses_nothing(api):
    store, messages, counts = Store(), [], []
    for turn in range(60):
        result = ToolResult({"turn": turn, "rows": ROWS[:40]}, turn != 1, content=[image_part(png(60, 60))])
        messages += [*asked(api, f"c{turn}"), *to_messages(api, [(f"c{turn}", "f", result)])]
        if turn % 10 == 9:
            fitted, warned = with_warnings(fit_messages, api, messages, {"total_tokens": 16_000}, spill=store)
            counts.append(estimate_tokens("".join(str(each.output) for *_, each in from_messages(api, fitted))))
    assert max(counts) <= 16_000 and "still" not in str(warned)
    assert refusals(api, fitted) == [] and checked(api, fitted[-2:])
    assert fit_messages(api, fitted, {"total_tokens": 16_000}) == fitted
    results = [result for *_, result in from_messages(api, fitted)]
    assert "Customer 39" in store.read_result(id_in(results[0].output)) and not results[0].is_multimodal
    assert not results[1].success and results[-1].is_multimodal


def test_newest_turn_stays_with_a_warning():
    messages = [*asked("anthropic", "c1"), *to_messages("anthropic", [("c1", "f", ROWS[:200])])]
    fitted, (warning,) = with_warnings(fit_messages, "anthropic", messages, {"total_tokens": 100})
    assert fitted == messages and "still has about" in warning


def test_result_that_was_cut_and_then_left_out_leads_to_its_whole():
    store, messages = Store(), []
    for call, value in (("c1", ROWS), ("c2", "ok")):
        messages += [*asked("anthropic", call), *to_messages("anthropic", [(call, "f", value)])]
    fitted, _ = with_warnings(fit_messages, "anthropic", messages, {"tokens": 900, "total_tokens": 500}, spill=store)
    answer = store.read_result(id_in(str(fitted)), find="Customer 2345")
    assert '"id":2345' in store.read_result(id_in(answer), find="Customer 2345")


def test_thinking_that_is_removed_does_not_count():
    messages = []
    for call, value, thought in (("c1", ROWS[:50], "."), ("c2", "ok", "Let me think. " * 200)):
        (turn,) = asked("anthropic", call)[-1:]
        turn["content"].insert(0, {"type": "thinking", "thinking": thought, "signature": "s"})
        messages += [turn, *to_messages("anthropic", [(call, "f", value)])]
    fitted, warned = with_warnings(fit_messages, "anthropic", messages, {"total_tokens": 850})
    assert "Let me think" not in str(fitted) and "still" not in str(warned)


def test_history_is_cut_and_spilled_like_a_turn():
    store = Store()
    messages = [*asked("anthropic", "c1"), *to_messages("anthropic", [("c1", "f", ROWS)])]
    fitted, _ = with_warnings(fit_messages, "anthropic", messages, {"tokens": 300}, spill=store)
    assert text_in(fitted[1:]) == sent(ROWS, spill=store, tokens=300)[0]
