"""A text file is read in the charset that it declares, and no other is guessed."""

import pytest

from toolresult import DeliveryWarning, file_part, multimodal_content, to_messages


def read(raw, **options):
    (message,) = to_messages("openai_chat", [("c1", "f", multimodal_content(file_part(raw, **options)))])
    return message["content"]


@pytest.mark.parametrize("name", ["cars.csv", "cars.py", "cars"])
def test_bytes_of_another_encoding_are_escapes_with_a_note(name):
    with pytest.warns(DeliveryWarning, match="charset utf-8"):
        assert read(b"BMW,M\xfcller", name=name).splitlines()[1] == r"BMW,M\xfcller"


@pytest.mark.parametrize("charset", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_byte_order_mark_declares_the_charset(charset):
    assert read("\ufeffM\u00fcller".encode(charset), name="a.txt") == "[file: a.txt]\nM\u00fcller"


def test_mime_type_declares_the_charset():
    assert read(b"M\xfcller", mime="text/plain; charset=latin-1", name="a") == "[file: a]\nM\u00fcller"


def test_replacement_character_in_the_file_itself_draws_no_note():
    assert read("a\ufffd".encode(), name="a.txt") == "[file: a.txt]\na\ufffd"
