"""PDFs, long texts, and what no API takes as it is."""

import io

import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversations import with_warnings
from support import PNG, hosted_apis, image, pdf, text
from toolresult import (
    CallToolResult,
    DeliveryWarning,
    Store,
    ToolResult,
    audio_part,
    file_part,
    image_part,
    multimodal_content,
    text_part,
    to_messages,
)
from vendors import media_in, text_in

LOG = "".join(f"line {number}\n" for number in range(5000)) + "FATAL: disk full"


@pytest.mark.parametrize(
    ("raw", "why"),
    [(pdf(3)[:-200], "cut short"), (pdf(password="secret"), "encrypted"), (pdf(password=""), "encrypted")],
    ids=["truncated", "locked", "only an owner's password"],
)
def test_unreadable_pdf_becomes_a_note(send, raw, why):
    with pytest.warns(DeliveryWarning, match=why):
        messages = send(multimodal_content(file_part(raw)))
    assert media_in(messages) == [] and why in text_in(messages)


def test_pdfs_of_one_turn_share_the_pages():
    turn = [("c1", "f", multimodal_content(*[file_part(pdf(3))] * 3))]
    messages, warned = with_warnings(to_messages, "anthropic", turn, limits={"pdf_pages": 5})
    assert [len(pypdf.PdfReader(io.BytesIO(raw)).pages) for raw in media_in(messages)] == [2, 3]
    assert warned[0].endswith("over the limit pdf_pages, which leaves it 0")


@hosted_apis
def test_long_pdf_sends_its_first_pages(send):
    with pytest.warns(DeliveryWarning, match="has 5 pages"):
        messages = send(multimodal_content(file_part(pdf(5), name="a.pdf")), limits={"pdf_pages": 2})
    (raw,) = media_in(messages)
    assert [page.mediabox.width for page in pypdf.PdfReader(io.BytesIO(raw)).pages] == [100, 101]
    assert "has 5 pages, and only the first 2 were sent" in text_in(messages)


@pytest.mark.parametrize(
    "result",
    [LOG, ToolResult(None, False, LOG), multimodal_content(*map(text_part, LOG.split("\n")))],
    ids=["output", "error", "many parts"],
)
def test_long_text_keeps_its_head_and_its_tail(send, result):
    with pytest.warns(DeliveryWarning, match="characters were left out"):
        seen = text_in(send(result, limits={"text_characters": 1000}))
    assert seen.removeprefix("Error: ").startswith("line 0\nline 1\n") and seen.endswith("FATAL: disk full")
    assert 900 < len(seen) <= 1000


@given(st.lists(st.text("ab", min_size=1, max_size=200), min_size=1, max_size=4), st.integers(60, 300))
def test_cut_text_says_exactly_how_much_is_missing(texts, limit):
    turn = [("c1", "f", multimodal_content(*map(text_part, texts)))]
    messages, warned = with_warnings(to_messages, "openai_chat", turn, limits={"text_characters": limit})
    seen, whole = messages[0]["content"], "\n".join(texts)
    assert len(seen) <= limit and bool(warned) == (len(whole) > limit)
    if warned:
        head, tail = (piece.strip() for piece in (seen.partition("[")[0], seen.partition("]")[2]))
        assert whole.startswith(head) and whole.endswith(tail)
        assert 0 <= len(whole) - len(head) - len(tail) - int(seen.partition("[")[2].split()[0]) <= 2


def test_spill_gets_the_whole_text_and_the_model_is_told_where_it_is(send):
    kept = {}

    def spill(whole, call_id):
        kept[call_id] = whole
        return "logs/c1.txt"

    with pytest.warns(DeliveryWarning):
        messages = send(ToolResult(LOG, content=[image_part(PNG)]), limits={"text_characters": 500}, spill=spill)
    assert kept["c1"].startswith(LOG)
    assert "logs/c1.txt" in text_in(messages) and media_in(messages) == [PNG]


def test_text_is_not_cut_below_the_apis_own_cap(send):
    with pytest.warns(DeliveryWarning, match="over 200,000 tokens"):
        assert text_in(send(LOG * 20, spill=pytest.fail)) == LOG * 20


@pytest.mark.parametrize(
    "part",
    [
        image_part(b"<svg>words</svg>", name="a.svg"),
        file_part(b"words = 1", mime="application/x-python-code", name="a.py"),
        file_part(b"Subject: words\r\n\r\nHi", mime="message/rfc822"),
        file_part(b"let words = 1", name="a.ts"),
    ],
    ids=["svg", "source", "mail", "a name that is also a video's"],
)
def test_text_under_another_type_goes_as_text(send, part):
    assert "words" in text_in(send(multimodal_content(part)))


@pytest.mark.parametrize(
    "result",
    ["a\0b", {"k\0": "a\0b"}, ToolResult(None, False, "a\0b"), multimodal_content(image_part(PNG, name="a\0b"))],
)
def test_nul_never_reaches_an_api(send, result):
    assert "\\x00b" not in repr(with_warnings(send, result, media="follow_up")[0])


def test_replaced_nul_has_a_note_and_the_store_has_the_original(api, send):
    store = Store()
    seen = text_in(send(f"{api}\0", spill=store))
    assert seen.startswith(f"{api}\u2400\n[each NUL") and store.read_result(seen.split('"')[-2]) == f"{api}\0"


def test_bedrock_gets_json_with_a_type_key_as_text():
    (message,) = to_messages("bedrock", [("c1", "f", {"rows": [{"__type": "Order"}]})])
    assert message["content"][0]["toolResult"]["content"] == [{"text": '{"rows":[{"__type":"Order"}]}'}]


@pytest.mark.parametrize(("words", "seen"), [("3 orders.", '3 orders.\n{"n":3}'), ('{"n": 3}', '{"n": 3}')])
def test_structured_content_is_sent_on_request_unless_a_block_repeats_it(words, seen):
    result = CallToolResult.from_dict({"content": [text(words)], "structuredContent": {"n": 3}})
    assert text_in(to_messages("openai_chat", [("c1", "f", result)], structured="always")) == seen
    assert text_in(to_messages("openai_chat", [("c1", "f", result)])) == words


def test_structured_always_never_shows_a_hidden_output():
    turn = [("c1", "f", ToolResult({"k": "secret"}, model_output="ok"))]
    assert text_in(to_messages("openai_chat", turn, structured="always")) == "ok"


@pytest.mark.parametrize(
    ("api", "ids"),
    [
        ("anthropic", ["functions.f:0"]),
        ("openai_chat", ["c" * 41]),
        ("openai_responses", ["c" * 65]),
        ("bedrock", ["c 1"]),
        ("gemini", ["c1", "c1"]),
    ],
)
def test_id_that_the_api_would_refuse_is_sent_unchanged_with_a_warning(api, ids):
    messages, (warning,) = with_warnings(to_messages, api, [(each, "f", "ok") for each in ids])
    assert repr(messages).count(repr(ids[0])) == len(ids) and " id " in warning


@pytest.mark.parametrize(
    ("api", "part", "is_true"),
    [
        ("anthropic", audio_part(b"OggS" + bytes(40)), True),
        ("gemini", file_part(b"\0\0\0\x18ftypmp42" + bytes(40), mime="video/mp4"), False),
        ("bedrock", file_part(b"\0\0\0\x18ftypmp42" + bytes(40), mime="video/mp4"), False),
        ("bedrock", image_part(url="https://example.org/a.png"), False),
        ("openai_chat", file_part(url="https://example.org/a.pdf"), False),
    ],
)
def test_note_blames_the_type_only_where_that_is_true(api, part, is_true):
    _, (warning,) = with_warnings(to_messages, api, [("c1", "f", multimodal_content(part))])
    assert ("does not take that type" in warning) == is_true


def test_one_damaged_picture_costs_the_turn_nothing_else(send):
    with pytest.warns(DeliveryWarning):
        messages = send(CallToolResult.from_dict({"content": [text("ok"), image(data="iVBORw0KGgoAAAAN"), image()]}))
    assert media_in(messages) == [PNG]
