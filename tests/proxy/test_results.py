"""What the proxy makes of one result."""

import base64
import copy
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from cuts import id_in, paged
from proxied import answer, exchanged, request
from support import DATA, JPEG, PDF, PNG, WAV, ZIP, b64, image, noise, png, saved, text
from toolresult import CallToolResult, Store, ToolResult, estimate_tokens, image_part
from toolresult._proxy.exact_json import encoded
from toolresult._proxy.fitting import Kept, fit_result
from toolresult._proxy.options import DEFAULT_LIMITS, options_with

ROWS = {"total": 9000, "rows": [{"id": number, "customer": f"C-{number * 7}"} for number in range(9000)]}
FOR_USER = {"annotations": {"audience": ["user"]}}
MARKS = {"annotations": {"audience": ["assistant"], "priority": 0.5}, "_meta": {"k": "v"}}
SLOPPY = [json.loads(line) for line in (DATA / "sloppy.jsonl").read_text(encoding="utf-8").splitlines()]


def fitted(result, store=None, files=None, message_bytes=1_000_000):
    before = copy.deepcopy(result)
    limits = DEFAULT_LIMITS | {"message_bytes": message_bytes}
    options = options_with(limits, keeps_structured=False)._replace(files=files)
    changed, changes = fit_result(result, options, None, store or Store())
    CallToolResult.from_dict(changed)
    assert result == before and bool(changes) == (changed != result)
    return changed


def resource(**body):
    return {"type": "resource", "resource": {"uri": "file:///a"} | body}


def audio(raw):
    return {"type": "audio", "data": b64(raw), "mimeType": "audio/wav"}


def size_of(block):
    return Image.open(io.BytesIO(base64.b64decode(block["data"]))).size


def stored(store, result):
    return store.read_result(re.search(r"r_\w{12}", str(result))[0])


def test_sound_result_of_every_kind_needs_no_change():
    link = {"type": "resource_link", "uri": "file:///a", "name": "a"}
    files = [resource(text="a"), resource(blob=b64(PDF)), resource(blob=b64(b"a,b"), mimeType="text/csv")]
    files += [resource(blob=""), resource(blob=b64(b"a\0b"), mimeType="text/plain")]
    result = {"content": [text(" "), image(), audio(WAV), link, *files], "structuredContent": {"n": 1}, "x": 1}
    assert fitted(result) == result


@pytest.mark.parametrize("case", [case for case in SLOPPY if "jsonrpc" not in case["input"]], ids=lambda c: c["name"])
def test_sloppy_result_becomes_valid_and_keeps_its_flag(case):
    expected = case.get("repaired", case).get("isError")
    assert bool(fitted(case["input"]).get("isError")) == bool(expected)


@pytest.mark.parametrize("flag", [{}, {"isError": True}])
@pytest.mark.parametrize(
    "block",
    [
        text(json.dumps(ROWS)),
        resource(text=json.dumps(ROWS)),
        resource(blob=b64(json.dumps(ROWS).encode()), mimeType="application/json"),
    ],
    ids=["text", "resource", "blob"],
)
def test_long_json_is_cut_in_its_own_block(block, flag):
    result = fitted({"content": [block | MARKS], "_meta": {"trace": 1}} | flag)
    (cut,) = result.pop("content")
    words = cut.get("resource", cut)["text"]
    assert 14_000 < estimate_tokens(words) <= 15_000 and json.loads(words.split("\n")[0])["total"] == 9000
    assert (cut["type"], cut | MARKS, result) == (block["type"], cut, {"_meta": {"trace": 1}} | flag)


def test_tidied_text_is_logged_and_stored_as_it_came(tmp_path):
    whole = "\ufeff" + "\x1b[31m\x1b[1mred\x1b[0m\r\n" * 100
    call = request(1, "tools/call", answer(1, {"content": [text(whole)]}), name="f")
    done = exchanged([call], "--limit=text_characters=1000", f"--store={tmp_path}")
    assert b"f: left out to save room: a byte-order mark, terminal escapes" in done.stderr
    assert paged(Store(tmp_path), id_in(done.stdout.decode())) == whole


@pytest.mark.parametrize(("spill", "is_kept"), [(Store(), True), (None, False)], ids=["stored", "no store"])
def test_losses_can_be_told_from_what_was_kept(spill, is_kept):
    result = {"content": [text(json.dumps(ROWS))]}
    _, (change,) = fit_result(result, options_with(DEFAULT_LIMITS, keeps_structured=False), None, spill)
    assert isinstance(change, Kept) == is_kept


def test_stored_text_names_each_embedded_file():
    store = Store()
    result = fitted({"content": [resource(uri=f"file:///m{n}.py", text="x = 1\n" * 200) for n in range(99)]}, store)
    assert "m50.py" not in str(result)
    assert store.read_result(re.search(r"r_\w{12}", str(result))[0], "m50.py").endswith(": [file: file:///m50.py]")


def test_users_blocks_stay_and_are_not_stored():
    store, users = Store(), [text("secret " * 50_000, **FOR_USER), image(data=b64(png(3000, 1)), **FOR_USER)]
    result = fitted({"content": [*users, text("word " * 50_000)]}, store)
    assert result["content"][:2] == users and stored(store, result).startswith("word word")


def test_users_text_is_cut_for_its_bytes_and_still_not_stored(tmp_path):
    result = fitted({"content": [text("secret " * 200_000, **FOR_USER), text("Done.")]}, Store(tmp_path))
    assert 700_000 < len(encoded(result)) <= 1_000_000 and list(tmp_path.iterdir()) == []
    assert (result["content"][0]["annotations"], result["content"][1]) == (FOR_USER["annotations"], text("Done."))


def test_users_text_that_is_cut_is_saved_where_read_result_cannot_read(tmp_path):
    store, whole = Store(tmp_path), "secret " * 200_000
    (block,) = fitted({"content": [text(whole, **FOR_USER)]}, store, files=store)["content"]
    (path,) = tmp_path.iterdir()
    assert f"the text is at {path}]" in block["text"] and path.read_text() == whole
    assert store.read_result(path.name) == "[no result is stored under that id]"


def test_structured_content_without_blocks_becomes_a_text_too():
    store = Store()
    result = fitted({"content": [], "structuredContent": ROWS}, store)
    assert result["structuredContent"] == ROWS and stored(store, result).startswith('{"total":9000,')


def saved_file(block):
    return Path(re.search(r"the original is at (.*)\]", block["text"])[1])


@pytest.mark.parametrize(
    ("block", "raw", "ending"),
    [
        (lambda raw: resource(uri="file:///q%201%2F..%2Fa.zip", blob=b64(raw)), ZIP + bytes(900_000), "-q_1_.._a.zip"),
        (audio, WAV + bytes(900_000), "-audio.wav"),
        (lambda raw: image(data=b64(raw)), png(4000, 40), "-image.png"),
    ],
    ids=["file", "recording", "picture"],
)
def test_media_that_is_not_sent_as_it_came_is_saved_for_the_user(tmp_path, block, raw, ending):
    note, *_ = fitted({"content": [block(raw)]}, files=Store(tmp_path))["content"]
    path = saved_file(note)
    assert (path.parent, path.read_bytes(), path.name.endswith(ending)) == (tmp_path, raw, True)


def written_by_us(output, part):
    result = ToolResult(output, model_output="Done.", content=[part | FOR_USER])
    with pytest.warns(match="went into the result's _meta"):
        return result.to_call_tool_result().to_dict()


def test_picture_that_our_writer_hid_in_meta_gets_lighter_and_stays_hidden(tmp_path):
    raw, output = saved(noise(700, 700)), {"rows": list(range(30_000))}
    result = fitted(written_by_us(output, image_part(raw)), files=Store(tmp_path))
    assert len(encoded(result)) <= 1_000_000 and result["content"] == [text("Done.")]
    read = ToolResult.from_mcp(result)
    assert read.output == output and [path.read_bytes() for path in tmp_path.iterdir()] == [raw]
    assert [block["type"] for block in result["_meta"]["toolresult/hidden"]["blocks"].values()] == ["text", "image"]


def test_output_that_our_writer_hid_in_meta_is_saved_if_it_is_too_large(tmp_path):
    output = {"rows": list(range(300_000))}
    result = fitted(written_by_us(output, image_part(PNG)), files=Store(tmp_path))
    assert len(encoded(result)) <= 1_000_000 and result["content"] == [text("Done.")]
    (path,) = tmp_path.iterdir()
    assert json.loads(path.read_text()) == output and str(path) in str(result["_meta"])


SCREENSHOT = saved(noise(200, 200))


@pytest.mark.parametrize(
    ("words", "raw", "left"),
    [
        (b64(PNG), PNG, "[picture 1]"),
        (f"data:image/jpeg;base64,{b64(JPEG)}\n", JPEG, "[picture 1]\n"),
        (base64.encodebytes(SCREENSHOT).decode().strip(), SCREENSHOT, "[picture 1]"),
        (json.dumps({"ok": 1, "shot": b64(SCREENSHOT)}), SCREENSHOT, '{"ok": 1, "shot": "[picture 1]"}'),
        (json.dumps([b64(SCREENSHOT)]).replace("/", "\\/"), SCREENSHOT, '["[picture 1]"]'),
        (f"See ![it](data:image/png;base64,{b64(SCREENSHOT)}).", SCREENSHOT, "See ![it]([picture 1])."),
    ],
    ids=["bare", "data URI", "wrapped", "JSON", "escaped slashes", "Markdown"],
)
def test_base64_in_a_text_becomes_a_picture(words, raw, left):
    store = Store()
    rest, note, picture = fitted({"content": [text(words, **MARKS)]}, store)["content"]
    assert (rest, picture["data"], picture | MARKS) == (text(left, **MARKS), b64(raw), picture)
    assert paged(store, id_in(note["text"])) == words


@pytest.mark.parametrize(
    "block",
    [
        text(f'<img src="data:image/png;base64,{b64(saved(noise(40, 40)))}">'),
        text(b64(PNG[:40])),
        text("/9j/ is how a JPEG begins"),
        text(b64(SCREENSHOT), **FOR_USER),
    ],
    ids=["source that fits", "damaged", "prose", "for the user"],
)
def test_other_base64_stays_text(block):
    assert fitted({"content": [block]}) == {"content": [block]}


def test_picture_shrinks_and_its_note_has_its_audience():
    note, picture = fitted({"content": [image(data=b64(png(4000, 40)), **MARKS)]})["content"]
    assert (size_of(picture), picture | MARKS, note | MARKS) == ((2000, 20), picture, note)
    assert "4000x40 px, and was reduced to 2000x20 px" in note["text"]


def test_bitmap_becomes_a_png_but_not_as_a_file():
    bitmap = b64(saved(noise(3, 3), "BMP"))
    file = resource(blob=bitmap, mimeType="image/bmp")
    picture, same = fitted({"content": [image(data=bitmap, mimeType="image/bmp"), file]})["content"]
    assert (picture["mimeType"], same) == ("image/png", file)


@pytest.mark.parametrize("marks", [MARKS, FOR_USER])
@pytest.mark.parametrize("block", [image(data=b64(PNG[:40])), resource(blob=b64(PDF[:99])), audio(b"noise")])
def test_damaged_media_becomes_a_note(block, marks):
    (note,) = fitted({"content": [block | marks]})["content"]
    assert note == text(note["text"], **marks) and "was left out" in note["text"]


def test_pictures_share_the_bytes_and_the_light_one_stays():
    heavy = [image(data=b64(saved(noise(500, 400, seed)))) for seed in (1, 2)]
    result = fitted({"content": [text("Three."), image(), *heavy]}, message_bytes=100_000)
    pictures = [block for block in result["content"] if "data" in block]
    assert 70_000 < len(encoded(result)) <= 100_000 and pictures[0] == image() and len(pictures) == 3
    assert "500x400 px" in result["content"][2]["text"] and "message_bytes" in result["content"][2]["text"]


def test_many_small_pictures_fit_too():
    icons = [image(data=b64(saved(noise(16, 16, seed)))) for seed in range(100)]
    result = fitted({"content": icons}, message_bytes=50_000)
    assert len(encoded(result)) <= 50_000 and sum("data" in block for block in result["content"]) > 10


def test_recording_that_fits_stays_whole_and_the_next_becomes_a_note():
    recording = audio(WAV + bytes(500_000))
    kept, note = fitted({"content": [recording, recording]})["content"]
    assert kept == recording and "was left out" in note["text"]


def test_subclass_of_float_from_a_tool_in_this_process_is_measured_too():
    result = {"content": [text("Done.")], "structuredContent": {"mean": type("Mean", (float,), {})(0.5)}}
    assert fitted(result) == result


def test_huge_meta_stays_and_costs_no_block():
    result = {"content": [text("Done."), image()], "_meta": {"k": "v" * 2_000_000}}
    options = options_with({"message_bytes": 1_000_000}, keeps_structured=False)
    changed, (change,) = fit_result(result, options, None, Store())
    assert changed == result and "stays over the limit message_bytes" in change


BLOCKS = [
    text("a"),
    text("\u8a9e\n" * 9000),
    text('"\x01' * 9000),
    resource(text="word " * 9000),
    image(),
    image(data=b64(saved(noise(90, 90)))),
    image(data="not base64 " * 3000),
    audio(WAV + bytes(9000)),
    resource(blob=b64(PDF)),
]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(BLOCKS), st.booleans()), max_size=8), st.integers(3000, 60_000))
def test_any_result_fits_its_bytes_and_a_second_fit_changes_nothing(blocks, message_bytes):
    content = [block | FOR_USER if is_users else block for block, is_users in blocks]
    result = {"content": content, "structuredContent": {"n": "1" * 2000}, "isError": True}
    once = fitted(result, files=Store(), message_bytes=message_bytes)
    assert len(encoded(once)) <= message_bytes and once["isError"]
    assert fitted(once, message_bytes=message_bytes) == once
