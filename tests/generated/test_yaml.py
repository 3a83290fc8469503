import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from toolresult_types import Annotations, CallToolResult, TextContent, ValidationError

TRICKY = ["no", "on", "null", "~", "", "1e3", "0o7", "09", "-.5", "1_000", "12:30", "2026-01-02", "<<", "=", "\x85"]
TEXT = st.sampled_from(TRICKY) | st.text()
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6)


@pytest.mark.parametrize("word", ["no", "2026-01-02", "2026-01-02T03:04:05Z", "12:30"])
def test_unquoted_word_stays_a_string(word):
    assert Annotations.from_yaml(f"lastModified: {word}").last_modified == word


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bytes_as_editors_save_them(encoding):
    saved = "---\r\ntype: text\r\ntext: café\r\n---\r\n".encode(encoding)
    assert TextContent.from_yaml(saved) == TextContent(text="café")


def test_written_in_the_order_of_the_class():
    assert TextContent(text="café").to_yaml() == "type: text\ntext: café\n"


@given(JSON)
def test_what_is_written_reads_back_in_yaml_1_1_and_1_2(value):
    result = CallToolResult(content=[], structured_content={"a": value})
    assert CallToolResult.from_yaml(result.to_yaml()) == result
    assert yaml.safe_load(result.to_yaml()) == result.to_dict()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("type: text\ntext: [", "not valid YAML"),
        ("text: a\ntext: b", "the key text appears twice at line 2 column 1"),
        ("type: text\ntext: 5", "/text: expected a string"),
        ("", "expected one YAML document, found none"),
        ("a: 1\n---\na: 2", "found 2"),
        (b"text: caf\xe9", "not valid YAML"),
        ("text: \ud83d", "half of a surrogate pair"),
        (5, "expected YAML text"),
    ],
    ids=ascii,
)
def test_bad_text_raises_a_validation_error(text, words):
    with pytest.raises(ValidationError, match=words):
        TextContent.from_yaml(text)
