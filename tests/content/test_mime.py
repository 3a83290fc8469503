"""Bytes are told by how they begin."""

import pytest

from support import WAV
from toolresult import audio_part, file_part


@pytest.mark.parametrize("header", ["fffb90", "fffa90", "fff380", "fff280", "ffe318", "ffe218", "fffd90"])
def test_mp3_without_a_tag_is_known_by_its_first_frame(header):
    raw = bytes.fromhex(header) + bytes(100)
    assert [audio_part(raw)["mime"], file_part(raw)["mime"]] == ["audio/mpeg"] * 2


@pytest.mark.parametrize(
    ("raw", "mime"),
    [
        (WAV, "audio/wav"),
        (b"\xff\xf1\x50\x80" + bytes(20), "audio/aac"),
        ("\ufeffhello".encode("utf-16-le"), "text/plain"),
        (b"\xff" * 20, "application/octet-stream"),
    ],
)
def test_what_begins_much_like_an_mp3_is_not_one(raw, mime):
    assert file_part(raw)["mime"] == mime
