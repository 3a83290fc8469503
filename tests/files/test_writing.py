import pytest

from toolresult_files.writing import StagedFile, write_atomically


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_file_is_replaced_and_nothing_else_stays(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    write_atomically(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"new"}


def test_file_that_is_not_committed_leaves_the_old_one(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with StagedFile(tmp_path / "a") as staged:
        staged.path.write_bytes(b"half")
    assert contents(tmp_path) == {"a": b"old"}


def test_failed_rename_leaves_nothing_behind(tmp_path):
    (tmp_path / "a").mkdir()
    with pytest.raises(OSError):
        write_atomically(tmp_path / "a", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_private_file_is_private_before_it_is_written(tmp_path):
    with StagedFile(tmp_path / "a", mode=0o600) as staged:
        assert staged.path.stat().st_mode & 0o077 == 0
