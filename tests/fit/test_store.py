"""A store's folder, and what it keeps."""

import errno
from pathlib import Path

import pytest

from cuts import ROWS, sent
from toolresult import Store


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
