"""Checking media changes nothing in the program, and depends on nothing that the program has set."""

import io
import itertools
import multiprocessing
import struct
import subprocess
import sys
import warnings
import zlib

import pytest
from PIL import Image, ImageFile

from support import noise, saved
from toolresult._apis.limits import Limits
from toolresult._content.cache import Cache
from toolresult._content.decoding import FORMATS, Picture, PictureFacts
from toolresult._fit.images import redraw

SEEDS = itertools.count(5000)
MIMES = {format: mime for mime, format in FORMATS.items()}


def fresh(width=64, height=64):
    """A picture that is not remembered from another test."""
    return noise(width, height, next(SEEDS))


@pytest.fixture(params=[False, True], ids=["strict", "lenient"])
def _either_pillow(request, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", request.param)


@pytest.fixture(params=["error", "always"])
def _no_warning(request):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(request.param)
        yield
    assert caught == []


def test_other_threads_would_see_their_own_settings_during_decoding(monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    raw, load, seen = saved(fresh()), ImageFile.ImageFile.load, []

    def watched(image):
        seen.append((ImageFile.LOAD_TRUNCATED_IMAGES, list(warnings.filters)))
        return load(image)

    monkeypatch.setattr(ImageFile.ImageFile, "load", watched)
    redraw(Picture(raw, "image/png"), Limits(image_pixels=20), only_too_heavy=False)
    assert seen and seen == [(True, warnings.filters)] * len(seen)


def test_reading_a_pdf_adds_no_log_handler():
    code = (
        "import logging; from toolresult._content import decoding; decoding.pdf_facts(b'%PDF-1.4 %%EOF');"
        "print(logging.getLogger('pypdf').handlers)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_child_that_is_forked_while_the_memory_is_in_use_can_use_it():
    def use():
        sys.exit(memory.recall("other", lambda: 7))

    child = multiprocessing.get_context("fork").Process(target=use, daemon=True)

    def weigh(value):
        if value == "fork now":
            child.start()
        return 1

    memory = Cache(10, weigh)
    memory.remember("key", "fork now")
    child.join(30)
    assert child.exitcode == 7


KINDS = {format: (format, {}) for format in MIMES} | {
    "progressive JPEG": ("JPEG", {"progressive": True}),
    "icon of bitmaps": ("ICO", {"bitmap_format": "bmp", "sizes": [(64, 64)]}),
}


@pytest.mark.usefixtures("_either_pillow")
@pytest.mark.parametrize("kind", KINDS)
def test_whole_picture_is_sound_and_a_cut_one_is_not(kind):
    format, options = KINDS[kind]
    raw = saved(fresh(), format, **options)
    assert Picture(raw, MIMES[format]).facts == PictureFacts((64, 64))
    for share in (0.3, 0.6, 0.95):
        assert "cut short" in Picture(raw[: int(len(raw) * share)], MIMES[format]).facts.fault


@pytest.mark.usefixtures("_either_pillow")
@pytest.mark.parametrize("format", ["GIF", "PNG", "TIFF", "WEBP"])
def test_cut_in_a_later_frame_is_found(format):
    raw = saved(fresh(), format, save_all=True, append_images=[fresh()])
    assert Picture(raw, MIMES[format]).facts == PictureFacts((64, 64), has_frames=True)
    assert "cut short" in Picture(raw[:-500], MIMES[format]).facts.fault


@pytest.mark.usefixtures("_either_pillow")
@pytest.mark.parametrize(("format", "marker"), [("PNG", b"IDAT"), ("JPEG", b"\xff\xc4")])
def test_damage_in_the_middle_is_found(format, marker):
    raw = bytearray(saved(fresh(), format))
    start = raw.index(marker) + 4
    raw[start : start + 8] = b"\xff" * 8
    assert "damaged" in Picture(bytes(raw), MIMES[format]).facts.fault


@pytest.mark.usefixtures("_either_pillow")
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_keeps_its_colours(mode):
    picture = Image.new("RGB", (40, 40), (200, 30, 30)).convert(mode)
    raw = saved(picture, "JPEG", comment=str(next(SEEDS)))
    ((_, tile),) = redraw(Picture(raw, "image/jpeg"), Limits(image_pixels=20), only_too_heavy=False).tiles
    wanted = picture.convert("RGB").getpixel((0, 0))
    assert Image.open(io.BytesIO(tile)).convert("RGB").getpixel((5, 5)) == pytest.approx(wanted, abs=4)


def size_when_halved(raw, format):
    picture = Picture(raw, MIMES[format])
    assert picture.facts.fault is None
    return redraw(picture, Limits(image_pixels=32), only_too_heavy=False).size


@pytest.mark.usefixtures("_no_warning", "_either_pillow")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_photo_with_a_broken_tag_is_sound_and_is_set_upright(format):
    beyond_the_end = struct.pack("<HHLL", 0x010F, 2, 20, 5000)
    on_its_side = struct.pack("<HHLL", 0x0112, 3, 1, 6)
    exif = b"Exif\0\0II*\0" + struct.pack("<LH", 8, 2) + beyond_the_end + on_its_side + bytes(4)
    assert size_when_halved(saved(fresh(64, 32), format, exif=exif), format) == (16, 32)


@pytest.mark.usefixtures("_no_warning")
def test_photo_with_a_broken_index_of_previews_is_sound():
    raw = saved(fresh(), "JPEG")
    assert size_when_halved(raw[:2] + b"\xff\xe2\0\x0eMPF\0nonsense" + raw[2:], "JPEG") == (32, 32)


@pytest.mark.usefixtures("_no_warning")
def test_palette_with_transparency_is_sound():
    assert size_when_halved(saved(fresh().convert("P"), transparency=bytes(range(200))), "PNG") == (32, 32)


@pytest.mark.usefixtures("_no_warning")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP", "BMP"])
def test_picture_that_a_lowered_guard_only_warns_about_is_sound(format, monkeypatch):
    raw = saved(fresh(), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 3000)
    assert redraw(Picture(raw, MIMES[format]), Limits(), only_too_heavy=False).size == (64, 64)


def test_picture_that_a_lowered_guard_refuses_is_not_decoded(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert Picture(saved(fresh()), "image/png").facts.fault == "it has more pixels than this program lets Pillow decode"


@pytest.mark.filterwarnings("error")
def test_png_that_counts_no_frames_is_a_sound_still():
    raw, chunk = saved(fresh()), b"acTL" + bytes(8)
    raw = raw[:33] + struct.pack(">I", 8) + chunk + struct.pack(">I", zlib.crc32(chunk)) + raw[33:]
    assert Picture(raw, "image/png").facts == PictureFacts((64, 64))


@pytest.mark.filterwarnings("error")
def test_tiff_whose_exif_data_is_missing_is_sound():
    raw = saved(fresh(), "TIFF", tiffinfo={34664: 1})
    unknown_tag = raw.index(struct.pack("<H", 34664))
    raw = raw[:unknown_tag] + struct.pack("<HHLL", 34665, 4, 1, 999_999) + raw[unknown_tag + 12 :]
    assert size_when_halved(raw, "TIFF") == (32, 32)


@pytest.mark.usefixtures("_either_pillow")
def test_gif_with_codes_that_mean_nothing_is_damaged():
    raw = bytearray(saved(fresh(), "GIF"))
    first_code = raw.index(b",\0\0\0\0@\0@\0") + 12
    raw[first_code + 4 : first_code + 12] = b"\xff" * 8
    assert "damaged" in Picture(bytes(raw), "image/gif").facts.fault
