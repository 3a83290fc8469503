"""What every API's model sees, whatever the shape of the messages."""

import copy
from types import SimpleNamespace

import mcp.types
import pybase64
import pytest

from benchmarks.measure import peak_bytes
from support import APIS, JPEG, PDF, PNG, WAV, ZIP, b64, hosted_apis, image, png, text
from toolresult import (
    CallToolResult,
    DeliveryWarning,
    ToolResult,
    audio_part,
    file_part,
    image_part,
    multimodal_content,
    text_part,
    to_messages,
)
from vendors import leaves, media_in, text_in

FOR_USER = {"audience": ["user"]}


def mcp_result(*blocks, **fields):
    return CallToolResult.from_dict({"content": list(blocks), **fields})


@pytest.mark.parametrize(
    ("result", "seen"),
    [
        (' "quoted" é\n', ' "quoted" é\n'),
        ([1, "é"], '[1,"é"]'),
        (None, "[no output]"),
        (0, "0"),
        ("", "[no output]"),
        ("cut \ud83d", "cut \ufffd"),
        (ToolResult("long", model_output="short"), "short"),
        (ToolResult({"k": "secret"}, model_output=""), "[no output]"),
        (multimodal_content(text_part(" "), text_part("a"), text_part("")), "a"),
        (mcp_result(text("a", annotations=FOR_USER)), "[the result was shown to the user]"),
        (mcp_result(text("a", annotations={"audience": []})), "a"),
        (mcp_result(text(" "), structuredContent=[1]), "[1]"),
        (mcp_result({"type": "resource_link", "uri": "db://q3", "name": "Q3"}), "[link: Q3 at db://q3]"),
        (mcp_result({"type": "resource", "resource": {"uri": "db://a", "text": "hi"}}), "[file: db://a]\nhi"),
    ],
)
def test_text(send, result, seen):
    assert text_in(send(result)) == seen


def test_dict_is_a_plain_value_even_if_it_looks_like_mcp():
    (message,) = to_messages("openai_chat", [("c1", "f", {"content": [], "isError": True})])
    assert message["content"] == '{"content":[],"isError":true}'


@pytest.mark.parametrize(
    "result",
    [
        ToolResult("long", content=[image_part(PNG)], model_output="ok"),
        SimpleNamespace(**vars(ToolResult("ok", content=[image_part(b64(PNG))]))),
        ToolResult("ok", content=[image_part(url=f"data:image/png;base64,{b64(PNG)}")]),
        ToolResult("ok", content=[{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(PNG)}"}}]),
        ToolResult("ok", content=[file_part(PNG)]),
        mcp_result(text("ok"), image(), structuredContent={"picture": b64(PNG)}),
        mcp_result(text("ok"), {"type": "resource", "resource": {"uri": "db://a", "blob": b64(PNG)}}),
        mcp.types.CallToolResult.model_validate({"content": [text("ok"), image()]}),
        mcp.types.CallToolResult.model_validate({"content": [text("ok"), image()]}).content,
        ToolResult("ok", content=[image_part(PNG)]).to_tool_result_content("c1"),
    ],
    ids=range(10),
)
def test_picture_arrives_once_and_never_as_text(send, result):
    before = copy.deepcopy(result)
    messages = send(result)
    assert media_in(messages) == [PNG]
    assert text_in(messages).startswith("ok")
    assert str(messages).count(b64(PNG)) <= 1
    assert result == before


def test_failure_keeps_its_flag_its_text_and_its_screenshot(api, send):
    messages = send(multimodal_content(image_part(PNG), success=False))
    assert media_in(messages) == [PNG]
    assert "the tool failed" in text_in(messages)
    flag = {"anthropic": "'is_error': True", "gemini": "{'error': ", "bedrock": "'status': 'error'"}.get(
        api, "'Error: "
    )
    assert flag in str(messages)


def test_private_things_are_never_sent(send):
    parts = [text("secret", annotations=FOR_USER), image(annotations=FOR_USER), text("ok", _meta={"k": "secret"})]
    messages = send(ToolResult(None, metadata={"k": "secret"}, content=parts))
    assert (text_in(messages), media_in(messages)) == ("ok", [])
    assert "secret" not in str(messages)


def test_declared_type_is_corrected(send):
    sent = str(send(multimodal_content(image_part(JPEG, mime="image/png"))))
    assert "jpeg" in sent
    assert "png" not in sent


@pytest.mark.parametrize(
    ("encoding", "mime"),
    [
        ("utf-8", "text/csv"),
        ("utf-8", "application/octet-stream"),
        ("utf-8-sig", "application/vnd.ms-excel"),
        ("utf-16", "text/csv"),
        ("cp1252", "text/csv; charset=windows-1252"),
    ],
)
def test_text_file_arrives_readable(send, encoding, mime):
    part = file_part("BMW,café".encode(encoding), mime=mime, name="cars.csv")
    assert text_in(send(multimodal_content(part))) == "[file: cars.csv]\nBMW,café"


@pytest.mark.parametrize(
    ("result", "note"),
    [
        (multimodal_content(file_part(ZIP, name="logs.zip")), "logs.zip"),
        (multimodal_content(image_part(b"", name="a.png")), "empty"),
        (multimodal_content(image_part(b"<html>404</html>", name="a.png")), "not of that type"),
        (multimodal_content(image_part(url="file:///a.png")), "file:///a.png"),
        (multimodal_content(file_part(b"caf\xe9!", mime="text/plain")), "charset"),
        (ToolResult([PNG]), "binary data"),
        ([iter([1])], "list_iterator"),
        (ToolResult(object()), "an object of type object"),
    ],
)
def test_what_cannot_be_sent_becomes_a_note_and_a_warning(send, result, note):
    with pytest.warns(DeliveryWarning, match="c1") as caught:
        messages = send(result)
    assert len(caught) == 1
    assert note in text_in(messages)
    assert media_in(messages) == []


@hosted_apis
def test_follow_up_keeps_media_out_of_the_result(api, send):
    messages = send(multimodal_content(image_part(PNG), file_part(PDF)), media="follow_up")
    assert media_in(messages) == [PNG, PDF]
    assert media_in(messages[0]["content"][0] if api in ("anthropic", "bedrock") else messages[0]) == []
    assert text_in(messages).count("From tool call c1 (f)") == 2


def test_text_only_model_gets_notes(send):
    with pytest.warns(DeliveryWarning):
        messages = send(multimodal_content(image_part(PNG, name="a.png"), audio_part(WAV, name="b.wav")), media="none")
    assert media_in(messages) == []
    assert "a.png" in text_in(messages)
    assert "b.wav" in text_in(messages)


@hosted_apis
@pytest.mark.parametrize(
    ("limits", "sent"),
    [
        ({"image_bytes": len(PNG)}, [PNG, PDF]),
        ({"images": 1}, [png(3, 40), PDF]),
        ({"files": 0}, [PNG, png(3, 40)]),
        ({"file_bytes": len(PDF) - 1}, [PNG, png(3, 40)]),
        ({"total_bytes": len(PDF)}, [PDF]),
    ],
    ids=range(5),
)
def test_limit_leaves_out_only_what_is_over_it(send, limits, sent):
    with pytest.warns(DeliveryWarning, match=next(iter(limits))):
        messages = send(multimodal_content(image_part(PNG), image_part(png(3, 40)), file_part(PDF)), limits=limits)
    assert media_in(messages) == sent


def test_image_url_keeps_its_detail():
    part = {"type": "image_url", "image_url": {"url": "https://example.org/a", "detail": "low"}}
    assert ("detail", "low") in leaves(to_messages("openai_responses", [("c1", "f", multimodal_content(part))]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("openai", []), "openai_chat"),
        (("gemini", [], "inline"), "follow_up"),
        (("gemini", [], "auto", {"image_size": 1}), "image_bytes"),
        (("gemini", [], "auto", {"images": "1"}), "number"),
        (("anthropic", [("c1", "ok")]), "triple"),
        (("anthropic", [(None, "f", "ok")]), "triple"),
        (("anthropic", ("c1", "f", "ok")), "triple"),
    ],
)
def test_wrong_call_says_what_is_right(arguments, words):
    with pytest.raises(ValueError, match=words):
        to_messages(*arguments)


@pytest.mark.parametrize("route", [*APIS, "mcp"])
def test_part_is_encoded_at_most_once_and_memory_stays_low(route, monkeypatch):
    payload, encoded, encode = PNG + bytes(3_000_000), [], pybase64.b64encode_as_string
    monkeypatch.setattr(pybase64, "b64encode_as_string", lambda raw: encoded.append(len(raw)) or encode(raw))

    def build_and_send():
        result = multimodal_content(image_part(payload))
        result.to_call_tool_result() if route == "mcp" else to_messages(route, [("c1", "f", result)])

    peak = peak_bytes(build_and_send)
    assert encoded == ([] if route == "bedrock" else [len(payload)])
    assert peak < 4 * len(payload)
