"""A picture reaches the model in the nearest form that its API takes."""

import itertools
import struct
import zlib

import pytest
from PIL import Image, ImageDraw, ImageFile, PngImagePlugin

from benchmarks.measure import peak_bytes
from conversations import checked, pictures_in, with_warnings
from support import JPEG, PDF, PNG, noise, png, saved
from toolresult import DeliveryWarning, file_part, image_part, multimodal_content, to_messages
from vendors import media_in, text_in


def sent(api, *raws, **options):
    result = multimodal_content(*(file_part(raw) if raw == PDF else image_part(raw, name="shot") for raw in raws))
    messages, warned = with_warnings(to_messages, api, [("c1", "f", result)], **options)
    return checked(api, messages), warned


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_what_fits_goes_byte_for_byte(api, format):
    raw = saved(noise(40, 30), format)
    messages, warned = sent(api, raw)
    assert (media_in(messages), warned) == ([raw], [])


@pytest.mark.parametrize(("format", "mode"), [("BMP", "RGB"), ("TIFF", "RGB"), ("TIFF", "RGBA"), ("GIF", "P")])
def test_type_that_the_api_lacks_is_converted_without_loss_or_warning(format, mode):
    original = noise(40, 30).convert(mode)
    messages, warned = sent("gemini", saved(original, format))
    (picture,) = pictures_in(messages)
    assert (picture.format, warned) == ("PNG", [])
    assert picture.convert("RGBA").tobytes() == original.convert("RGBA").tobytes()


def test_wide_picture_is_made_smaller_and_the_model_is_told_both_sizes(api):
    messages, (warning,) = sent(api, png(400, 200), limits={"image_pixels": 100})
    assert [picture.size for picture in pictures_in(messages)] == [(100, 50)]
    assert "shot is 400x200 px, and was reduced to 100x50 px" in text_in(messages)
    assert "image_pixels=100" in warning


def test_heavy_screenshot_keeps_its_pixels_if_jpeg_is_enough():
    raw = saved(noise(1500, 1400), compress_level=1)
    messages, (warning,) = sent("anthropic", raw)
    assert len(raw) > 6_000_000 and len(media_in(messages)[0]) <= 3_750_000
    assert [(picture.format, picture.size) for picture in pictures_in(messages)] == [("JPEG", (1500, 1400))]
    assert "image_bytes" in warning


def test_picture_shrinks_until_its_bytes_fit(api):
    messages, _ = sent(api, saved(noise(300, 300)), limits={"image_bytes": 5000})
    assert 2000 < len(media_in(messages)[0]) <= 5000


def test_photo_that_lies_on_its_side_is_set_upright():
    photo, exif = Image.new("RGB", (400, 200), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 200, 200))
    exif[0x0112] = 6  # The left side is the top.
    messages, _ = sent("anthropic", saved(photo, "JPEG", exif=exif), limits={"image_pixels": 100})
    (picture,) = pictures_in(messages)
    assert picture.size == (50, 100) and 0x0112 not in picture.getexif()
    assert picture.getpixel((25, 10))[0] > 200 > picture.getpixel((25, 90))[0]
    assert "200x400 px" in text_in(messages)


def test_transparent_picture_is_not_sent_as_black():
    picture = noise(300, 300).convert("RGBA")
    picture.putalpha(0)
    messages, _ = sent("anthropic", saved(picture), limits={"image_bytes": 20_000})
    assert pictures_in(messages)[0].convert("RGB").getpixel((5, 5)) == (255, 255, 255)


def test_tall_page_is_cut_into_tiles_that_add_up_to_it():
    page = noise(20, 9000)
    messages, warned = sent("anthropic", saved(page))
    tiles = pictures_in(messages)
    assert ([tile.size for tile in tiles], warned) == ([(20, 1800)] * 5, [])
    assert b"".join(tile.tobytes() for tile in tiles) == page.tobytes()
    assert "20x9000 px in 5 tiles from the top, one every 1800 px" in text_in(messages)


def test_tiles_stay_within_the_count_of_images():
    messages, warned = sent("anthropic", png(100, 20_000), limits={"images": 2})
    assert [tile.size for tile in pictures_in(messages)] == [(80, 8000)] * 2
    assert len(warned) == 1


def test_animation_goes_as_its_first_frame_only_where_it_must(api):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    raw = saved(first, "GIF", save_all=True, append_images=[second])
    messages, warned = sent(api, raw)
    if api in ("anthropic", "bedrock"):
        assert (media_in(messages), warned) == ([raw], [])
    else:
        assert pictures_in(messages)[0].convert("RGB").tobytes() == first.tobytes()
        assert "first frame" in warned[0] and "first frame" in text_in(messages)


@pytest.mark.parametrize(("count", "width"), [(20, 3000), (21, 2000)])
def test_more_than_twenty_images_are_each_at_most_2000_px(count, width):
    messages, _ = sent("anthropic", png(3000, 30), *[PNG] * (count - 1))
    assert [picture.width for picture in pictures_in(messages)] == [width] + [1] * (count - 1)


@pytest.mark.parametrize("api", ["openai_chat", "openai_responses"])
def test_openai_gets_at_most_30000_patches(api):
    messages, (warning,) = sent(api, png(6400, 6400))
    (picture,) = pictures_in(messages)
    assert 170 * 32 < picture.width <= 173 * 32 and "image_patches" in warning


def test_responses_url_stays_within_its_length():
    messages, _ = sent("openai_responses", PNG + bytes(16_000_000))
    assert len(messages[0]["output"][-1]["image_url"]) <= 20_971_520


def test_images_and_documents_share_one_count():
    messages, (warning,) = sent("bedrock", PDF, PDF, *[PNG] * 19)
    assert media_in(messages) == [PDF] + [PNG] * 19
    assert "images and documents=20" in warning


WHOLE = {format: saved(noise(60, 60), format) for format in ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")}
DAMAGED = {f"half a {format}": raw[: len(raw) // 2] for format, raw in WHOLE.items()}
DAMAGED |= {"no last chunk": PNG[:-12], "a header": PNG[:20], "a JPEG header": JPEG[:25], "a signature": b"GIF89a"}


@pytest.mark.parametrize("case", DAMAGED)
def test_damaged_picture_becomes_a_note(api, case):
    messages, (warning,) = sent(api, DAMAGED[case])
    assert media_in(messages) == []
    assert "cut short" in warning and "cut short" in text_in(messages)


def test_damage_is_found_though_the_program_told_pillow_to_be_lenient(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert media_in(sent("anthropic", saved(noise(61, 61), "JPEG")[:-500])[0]) == []
    assert ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize("side", [10_000, 60_000])
def test_pixel_bomb_is_a_note_and_is_never_decoded(side, monkeypatch):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    bomb = PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda self: pytest.fail("decoded"))
    assert "too many to decode" in sent("anthropic", bomb)[1][0]
    assert peak_bytes(lambda: sent("anthropic", bomb + b" ")) < 1_000_000


SEEDS = itertools.count(1000)


@pytest.mark.parametrize("limits", [{}, {"image_pixels": 50}, {"image_bytes": 2000}])
def test_picture_is_decoded_once(api, limits, decodes):
    sent(api, saved(noise(80, 60, next(SEEDS))), limits=limits)
    assert len(decodes) == 1


def test_limit_applies_by_default_and_none_lifts_it():
    turn = [("c1", "f", multimodal_content(image_part(png(8001, 1))))]
    with pytest.raises(DeliveryWarning, match="image_pixels=8,000"):
        to_messages("anthropic", turn)
    assert media_in(to_messages("anthropic", turn, limits={"image_pixels": None})) == [png(8001, 1)]


PAGES = [noise(8, 8), noise(20, 9), noise(5, 6, seed=1)]
SCAN = saved(PAGES[0], "TIFF", save_all=True, append_images=PAGES[1:])


def test_tiff_with_several_pages_goes_as_each_page(api):
    messages, warned = sent(api, SCAN)
    assert [picture.tobytes() for picture in pictures_in(messages)] == [page.tobytes() for page in PAGES]
    assert "[page 3 of shot]" in text_in(messages) and warned == []


def test_tiff_with_more_pages_than_pictures_are_allowed_goes_as_its_first_with_a_note():
    messages, (warning,) = sent("anthropic", SCAN, limits={"images": 2})
    assert [picture.size for picture in pictures_in(messages)] == [(8, 8), (20, 9)]
    assert "shot has 3 pages, and only the first 2 were sent" in warning


def test_pages_of_a_tiff_share_the_limit_on_bytes():
    scan = saved(noise(200, 200), "TIFF", save_all=True, append_images=[noise(200, 200, seed=1)])
    messages, warned = sent("anthropic", scan, limits={"total_bytes": 30_000})
    assert len(media_in(messages)) == len(warned) == 2
    assert sum(map(len, media_in(messages))) <= 30_000


@pytest.mark.parametrize("is_lenient", [False, True])
def test_png_goes_without_an_optional_chunk_that_has_a_bad_checksum(api, is_lenient, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", is_lenient)
    sound = saved(noise(9, 9 + is_lenient))
    messages, warned = sent(api, sound[:33] + b"\0\0\0\3iCCPabc\0\0\0\0" + sound[33:])
    assert (media_in(messages), warned) == ([sound], [])


def test_png_with_a_bad_checksum_in_its_header_is_damaged():
    messages, (warning,) = sent("anthropic", PNG[:29] + bytes(4) + PNG[33:])
    assert media_in(messages) == [] and "damaged" in warning


@pytest.mark.parametrize(("value", "shade"), [(65535, 255), (32896, 128), (0, 0)])
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_16_bit_picture_of_one_shade_keeps_it(format, value, shade):
    messages, _ = sent("anthropic", saved(Image.new("I;16", (40, 40), value), format), limits={"image_pixels": 20})
    assert pictures_in(messages)[0].getextrema() == (shade, shade)


@pytest.mark.parametrize("inks", [["white"], ["black"], ["white", "black"]], ids=" and ".join)
def test_text_on_transparency_stays_visible_as_jpeg(inks):
    picture = Image.new("RGBA", (300, 300))
    picture.paste(noise(300, 200), (0, 100))
    for row, ink in enumerate(inks):
        ImageDraw.Draw(picture).text((10, 40 * row), "Total: 42", fill=ink, font_size=24)
    messages, _ = sent("anthropic", saved(picture), limits={"image_bytes": 100_000})
    (seen,) = pictures_in(messages)
    assert (seen.format, seen.size) == ("JPEG", (300, 300))
    for row in range(len(inks)):
        darkest, lightest = seen.convert("L").crop((0, 40 * row, 300, 40 * row + 35)).getextrema()
        assert lightest - darkest > 100


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("kind", ["text", "international text", "colour profile"])
def test_png_with_megabytes_of_notes_goes_byte_for_byte(kind, lenient, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient)
    notes, words = PngImagePlugin.PngInfo(), "a" * 2_000_000
    if kind == "text":
        notes.add_text("workflow", words, zip=True)
    elif kind == "international text":
        notes.add_itxt("workflow", words, zip=True)
    profile = words.encode() if kind == "colour profile" else None
    raw = saved(noise(40, 30, next(SEEDS)), pnginfo=notes, icc_profile=profile)
    messages, warned = sent("anthropic", raw)
    assert (media_in(messages), warned) == ([raw], [])
    assert "cut short" in sent("anthropic", raw[:-500])[1][0]
