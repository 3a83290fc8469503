"""A store's folder, and what it keeps."""

import errno
import json
import os
import shutil
import stat
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations import asked, with_warnings
from cuts import ROWS, id_in, paged, sent
from support import PNG
from toolresult import Store, ToolResult, fit_messages, image_part, to_messages
from toolresult._fit.store import shared_store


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
    monkeypatch.setattr("toolresult._fit.store._MOST_BYTES", 10)
    store = Store()
    old, new = store("a" * 6), store("b" * 6)
    assert (store.read_result(old), store.read_result(new)) == ("[no result is stored under that id]", "b" * 6)


@pytest.fixture
def shared_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "toolresult" / "results"


def make_older(path, days):
    then = time.time() - days * 24 * 3600
    os.utime(path, (then, then))


def test_shared_store_is_private_and_keeps_a_text_for_seven_days(shared_folder):
    shared_folder.mkdir(0o755, parents=True)
    old, new = map(shared_store(), ["old", "new"])
    make_older(shared_folder / old, days=7.1)
    make_older(shared_folder / new, days=6.9)
    assert shared_store().read_result(new) == "new" and os.listdir(shared_folder) == [new]
    assert stat.S_IMODE(shared_folder.stat().st_mode) == 0o700


def test_shared_store_counts_what_other_processes_wrote(shared_folder, monkeypatch):
    monkeypatch.setattr("toolresult._fit.store._MOST_BYTES", 100)
    one, other = shared_store(), shared_store()
    make_older(shared_folder / one("a" * 40), days=1)
    newer = [one("b" * 40), other("c" * 40)]
    assert sorted(os.listdir(shared_folder)) == sorted(newer)


def test_folder_that_was_named_is_never_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr("toolresult._fit.store._MOST_BYTES", 10)
    make_older(tmp_path / Store(tmp_path)("a" * 40), days=400)
    Store(tmp_path)("b" * 40)
    assert len(os.listdir(tmp_path)) == 2


@pytest.mark.parametrize("tool", ["read_result_0a1b", "mcp__files__read_result_0a1b"])
def test_page_of_a_proxy_is_never_cut_again(tool):
    page = "a page of another process\n" * 400
    assert sent(page, tool, tokens=200) == (page, [])
    assert sent(page, "read_result_list", tokens=200)[0] != page


def test_full_disk_promises_nothing(monkeypatch):
    def refuse(path, raw):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert sent(ROWS, spill=Store(), tokens=300) == sent(ROWS, tokens=300)


PIECES = ["\r", "\r\n", "\n", "\x1b[31m", "\ufeff", "5%\r6%\r", "PID|1|", "\\u00fc", "\u8a9e", "error ", "word " * 9]
lines = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(lambda pieces: "".join(pieces) + "x")
texts = st.builds(str.__mul__, lines, st.sampled_from([1, 30, 900]))
indented = st.builds(json.dumps, st.lists(lines, max_size=30), indent=st.sampled_from([None, 8]))


@settings(max_examples=100)
@given(st.sampled_from(["", "\ufeff"]), texts | indented, st.integers(20, 600), st.booleans())
def test_text_is_sent_as_it_came_or_paged_back_exactly(mark, body, tokens, success):
    store, whole = Store(), mark + body
    result = ToolResult(None, success, content=[{"type": "text", "text": whole}])
    text, warned = sent(result, spill=store, tokens=tokens)
    assert warned == []
    assert text.removeprefix("Error: ") == whole or paged(store, id_in(text)) == whole


def test_result_with_a_picture_stores_only_its_text_and_promises_no_more():
    store, whole = Store(), "word " * 5000
    result = ToolResult(whole, content=[image_part(PNG)])
    message, _ = to_messages("openai_chat", [("c1", "f", result)], limits={"tokens": 200}, spill=store)
    assert "gives the text as it was" in message["content"] and paged(store, id_in(message["content"])) == whole


@pytest.mark.parametrize(("character", "shown", "warnings"), [("\0", "\u2400", 0), ("\ud800", "\ufffd", 1)])
def test_character_that_is_replaced_in_a_conversation_has_a_note(character, shown, warnings):
    store = Store()
    messages = [*asked("openai_chat", "c1"), {"role": "tool", "tool_call_id": "c1", "content": f"a{character}b"}]
    fitted, warned = with_warnings(fit_messages, "openai_chat", messages, spill=store)
    text, note = fitted[-1]["content"].split("\n")
    assert text == f"a{shown}b" and f"is shown as {shown}" in note and len(warned) == warnings
    assert warned or paged(store, id_in(note)) == "a\0b"
    assert fit_messages("openai_chat", fitted, spill=store) == fitted


def test_cut_that_a_plain_function_took_still_warns():
    text, warned = sent(ROWS, spill=lambda text, call_id: "rows.json", tokens=300)
    assert text.endswith("; the text is at rows.json]") and len(warned) == 1


def test_what_a_store_creates_is_private_and_the_rest_keeps_its_mode(tmp_path):
    tmp_path.chmod(0o755)
    folder = tmp_path / "a" / "b"
    text_id = Store(folder)("words")
    Store(tmp_path)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, folder.parent, folder, folder / text_id)]
    assert modes == [0o755, 0o700, 0o700, 0o600]


def test_deleted_folder_is_made_again(tmp_path):
    store = Store(tmp_path / "a" / "b")
    store("words")
    shutil.rmtree(tmp_path / "a")
    assert store.read_result(store("words")) == "words"
    assert stat.S_IMODE((tmp_path / "a" / "b").stat().st_mode) == 0o700


def test_folder_of_an_earlier_release_still_opens(tmp_path):
    (tmp_path / "r_ba7816bf8f01").write_bytes(b"abc")
    store = Store(tmp_path)
    assert (store.read_result("r_ba7816bf8f01"), store("abc")) == ("abc", "r_ba7816bf8f01")
