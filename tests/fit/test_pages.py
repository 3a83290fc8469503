"""Paging through a stored text, and finding words in it."""

import json
import re

import pytest

from cuts import LOG, ROWS, id_in, sent
from toolresult import Store, estimate_tokens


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


def test_last_line_counts_all_matches_from_any_offset():
    store = Store()
    earlier = store("earlier")
    text_id = store("\n".join([*LOG, f'[read_result(id="{earlier}") gives all, and takes find or offset]']))
    for offset in (0, 20_000):
        *_, remark, last = store.read_result(text_id, "info", offset).split("\n")
        assert earlier in remark and last.startswith("[there are 3,000 matches in all;")


def test_match_that_is_spelled_in_two_ways_counts_once():
    store = Store()
    text_id = store('{"a": "x/y"}\n{"a":"x\\/y"}\n' * 1000)
    assert "there are 2,000 matches in all" in store.read_result(text_id, '"a":"x/y')


@pytest.mark.parametrize("gap", range(192, 202))
def test_match_across_the_end_of_an_excerpt_is_shown_whole(gap):
    store = Store()
    text_id = store("." * 3000 + "needle" + "." * gap + "NEEDLE" + "." * 3000)
    assert "NEEDLE" in store.read_result(text_id, "needle")


@pytest.mark.parametrize(
    ("stored", "words"),
    [("\\" * 20_000, "\\" * 60 + "x"), ("\x1b[0m" * 50_000, "\x1b[0mx")],
    ids=["backslashes", "terminal escapes"],
)
def test_find_ends_on_a_long_run(stored, words):
    store = Store()
    assert store.read_result(store(stored), words) == "[no match]"


def test_offset_of_a_match_counts_in_the_original():
    store = Store()
    text_id = store("\u0130\\u00fc\x1b[0m\n\\ud83d\\ude00 \x1b[1m\\u00dc\n")
    assert store.read_result(text_id, "\U0001f600 \u00fc") == "at 12: \\ud83d\\ude00 \x1b[1m\\u00dc"
