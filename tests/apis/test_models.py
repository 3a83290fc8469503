"""What `model=` changes, and Ollama."""

import io

import pypdf
import pytest
from matplotlib.figure import Figure

from conversations import asked, checked, conversation, mended, pictures_in, refusals, user, with_warnings
from support import GIF, JPEG, PNG, WAV, b64, pdf, png
from toolresult import ToolResult, audio_part, file_part, fit_messages, from_messages, image_part, to_messages
from toolresult._apis.models import MODELS, api_for_model
from vendors import media_in, text_in


def sent(api, part, **options):
    return with_warnings(to_messages, api, [("c1", "f", ToolResult("ok", content=[part]))], **options)


def test_every_row_has_a_source():
    assert all(len(row.source) > 20 for row in MODELS)


@pytest.mark.parametrize(
    ("model", "takes"), [("gpt-5-mini", False), ("gpt-4o-audio-preview", True), ("qwen3", True), (None, True)]
)
def test_audio_goes_only_to_a_chat_model_that_does_not_refuse_it(model, takes):
    messages, warned = sent("openai_chat", audio_part(WAV), model=model)
    assert (media_in(messages), bool(warned)) == ([WAV] * takes, not takes)


def test_history_is_mended_for_its_model():
    messages = conversation("openai_chat", [ToolResult("ok", content=[audio_part(WAV)])])
    assert media_in(mended("openai_chat", messages, model="gpt-5-mini")[0]) == []
    assert refusals("openai_chat", {"model": "gpt-5-mini", "messages": messages})
    assert refusals("openai_chat", {"model": "gpt-5-mini", "messages": messages}, model="gpt-audio") == []


def test_mistral_gets_an_assistants_message_before_the_users():
    messages, _ = sent("openai_chat", image_part(PNG), model="mistral-small-latest")
    assert [message["role"] for message in messages] == ["tool", "assistant", "user"]
    assert from_messages("openai_chat", messages)[0][2].content[0]["data"] == b64(PNG)
    history = [*conversation("openai_chat", ["ok"]), user("openai_chat", "And?")]
    assert refusals("openai_chat", history, model="ministral-3b-latest") == []
    fitted, _ = with_warnings(fit_messages, "openai_chat", history, model="ministral-3b-latest")
    assert [message["role"] for message in fitted[2:]] == ["tool", "assistant", "user"]


def test_gemini_2_gets_media_after_the_results():
    assert sent("gemini", image_part(PNG), model="gemini-2.5-flash") == sent(
        "gemini", image_part(PNG), media="follow_up"
    )


@pytest.mark.parametrize(
    ("model", "side"),
    [
        ("claude-sonnet-4-5", 1568),
        ("claude-sonnet-4-20250514", 1568),
        ("claude-3-7-sonnet-20250219", 1568),
        ("claude-3-5-haiku-latest", 1568),
        ("us.anthropic.claude-opus-4-7-v1:0", 2576),
        ("claude-fable-5-1", 2576),
    ],
)
def test_what_each_claude_sees(model, side):
    assert api_for_model("anthropic", model).capabilities.resolution.side == side


def test_long_page_is_tiled_so_that_it_stays_readable():
    messages, warned = sent("anthropic", image_part(png(1280, 7900)), model="claude-sonnet-4-5")
    sizes = [picture.size for picture in pictures_in(messages)]
    assert ({width for width, _ in sizes}, sum(height for _, height in sizes), warned) == ({1280}, 7900, [])
    assert all(-(-1280 // 28) * -(-height // 28) <= 1568 for _, height in sizes)


def test_note_gives_the_size_that_the_model_sees():
    messages, _ = sent("anthropic", image_part(png(2560, 1440)), model="claude-sonnet-4-5")
    ((width, height),) = (picture.size for picture in pictures_in(messages))
    assert -(-width // 28) * -(-height // 28) <= 1568 and f"reduced to {width}x{height} px" in text_in(messages)


def test_history_is_not_sized_to_a_model():
    messages = conversation("anthropic", [ToolResult("ok", content=[image_part(png(2560, 1440))])])
    assert fit_messages("anthropic", messages, model="claude-sonnet-4-5") == messages
    assert refusals("anthropic", messages, model="claude-sonnet-4-5") == []


def pdf_with(words):
    figure, buffer = Figure(), io.BytesIO()
    figure.text(0, 0, words)
    figure.savefig(buffer, format="pdf")
    assert words in pypdf.PdfReader(buffer).pages[0].extract_text()
    return buffer.getvalue()


@pytest.mark.parametrize(("api", "media"), [("ollama", "auto"), ("anthropic", "none")])
def test_pdf_goes_as_its_text_where_it_is_not_taken(api, media):
    messages, (warning,) = sent(api, file_part(pdf_with("Profit"), name="q3.pdf"), media=media)
    assert "[file: q3.pdf]\nProfit" in text_in(messages) and "only the text of q3.pdf" in warning
    assert "was left out" in text_in(sent(api, file_part(pdf()), media=media)[0])


def test_ollama_gets_one_text_and_its_pictures():
    results = [(None, "look", ToolResult("ok", content=[image_part(JPEG)])), ("c2", "pay", ValueError("No."))]
    assert to_messages("ollama", results) == [
        {"role": "tool", "tool_name": "look", "content": "ok", "images": [b64(JPEG)]},
        {"role": "tool", "tool_name": "pay", "content": "Error: ValueError: No.", "tool_call_id": "c2"},
    ]
    assert to_messages("ollama", from_messages("ollama", to_messages("ollama", results))) == to_messages(
        "ollama", results
    )
    assert sent("ollama", image_part(GIF))[0][0]["images"][0].startswith(b64(PNG)[:8])


@pytest.mark.parametrize("media", ["auto", "follow_up"])
def test_ollamas_history_is_fitted(media):
    messages = []
    for raw in (PNG, png(2, 1), png(3, 1)):
        messages += asked("ollama", None)
        messages += to_messages("ollama", [(None, "f", ToolResult("ok", content=[image_part(raw)]))], media)
    fitted, _ = with_warnings(fit_messages, "ollama", messages, {"images": 2})
    assert [image for message in fitted for image in message.get("images", ())] == [b64(png(3, 1))]
    assert text_in(fitted).count("was left out") == 2 and fit_messages("ollama", fitted, {"images": 2}) == fitted
    damaged = eval(repr(messages).replace(b64(PNG), b64(PNG[:-21])))
    assert "cut short" in text_in(mended("ollama", damaged)[0])


def test_video_that_nova_takes_only_beside_a_result_is_moved_there():
    video = {"video": {"format": "mp4", "source": {"s3Location": {"uri": "s3://films/a.mp4"}}}}
    result = {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [video]}}]}
    fitted, _ = mended("bedrock", [*asked("bedrock", "a"), result], model="us.amazon.nova-2-lite-v1:0")
    assert checked("bedrock", fitted)[1]["content"][-1] == video
