"""A Pillow image or a figure gives its bytes, or says why it cannot, and is left as it was."""

import io
import math

import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

from support import noise, saved
from toolresult._convert.pictures import Undrawable, picture_data

COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


def opened(raw):
    return Image.open(io.BytesIO(raw))


def film(format):
    first, *others = (Image.new("RGB", (8, 8), colour) for colour in COLOURS)
    return saved(first, format, save_all=True, append_images=others, lossless=True)


def colour_of(picture):
    """To the nearest pure colour, since WebP is saved with loss."""
    return tuple(255 * round(value / 255) for value in picture.convert("RGB").getpixel((0, 0)))


def why_undrawable(value):
    with pytest.raises(Undrawable) as raised:
        picture_data(value)
    return raised.value.why


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "TIFF", "BMP"])
def test_image_whose_file_was_closed_before_it_was_read_is_undrawable(format, tmp_path):
    (tmp_path / "a").write_bytes(saved(noise(8, 8), format))
    with Image.open(tmp_path / "a") as picture:
        pass
    assert why_undrawable(picture) == "it is closed"


def test_closed_image_is_undrawable():
    picture = noise(8, 8)
    picture.close()
    assert why_undrawable(picture) == "it is closed"


def test_image_whose_stream_was_closed_is_undrawable():
    with io.BytesIO(saved(noise(8, 8))) as stream:
        picture = Image.open(stream)
    assert why_undrawable(picture) == "it is closed"


@pytest.mark.parametrize("size", [(0, 0), (0, 5), (5, 0)])
def test_empty_image_is_undrawable(size):
    assert why_undrawable(Image.new("RGB", size)) == "it has no pixels"


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "TIFF", "BMP"])
def test_truncated_image_is_undrawable_each_time(format):
    raw = saved(noise(60, 60), format)
    picture = opened(raw[: len(raw) // 2])
    assert [why_undrawable(picture), why_undrawable(picture)] == ["it is damaged or cut short"] * 2


def test_figure_with_a_broken_formula_is_undrawable():
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, r"$\nosuchsymbol$")
    assert why_undrawable(figure) == "drawing it raised ValueError"


def test_object_that_fails_to_draw_itself_is_undrawable():
    class Diagram:
        def _repr_png_(self):
            raise FileNotFoundError("dot")

    assert why_undrawable(Diagram()) == "drawing it raised FileNotFoundError"


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF"])
def test_all_frames_are_kept_and_the_image_stays_where_it_was(format, position):
    picture = opened(film(format))
    picture.seek(position)
    copy = opened(picture_data(picture))
    assert [colour_of(frame) for frame in ImageSequence.Iterator(copy)] == COLOURS
    assert (picture.tell(), colour_of(picture)) == (position, COLOURS[position])


def test_pages_of_a_tiff_keep_their_own_sizes_and_modes():
    pages = [noise(8, 9).convert("1"), noise(20, 5), Image.new("I;16", (3, 3), 40_000)]
    copy = opened(picture_data(opened(saved(pages[0], "TIFF", save_all=True, append_images=pages[1:]))))
    assert [page.tobytes() for page in ImageSequence.Iterator(copy)] == [page.tobytes() for page in pages]


@pytest.mark.parametrize("format", ["GIF", "PNG", "TIFF"])
def test_animation_whose_file_is_closed_gives_the_frame_that_was_loaded(format, tmp_path):
    (tmp_path / "a").write_bytes(film(format))
    with Image.open(tmp_path / "a") as picture:
        picture.load()
    assert colour_of(opened(picture_data(picture))) == COLOURS[0]


@pytest.mark.parametrize(
    ("mode", "values", "shades"),
    [
        ("F", [math.nan, 1, 2, 4], [0, 0, 85, 255]),
        ("F", [1, math.nan, 4, 2], [0, 0, 255, 85]),
        ("F", [-math.inf, 1, 2, 4, math.inf], [0, 0, 85, 255, 255]),
        ("F", [math.nan, math.nan], [0, 0]),
        ("F", [1, math.nan], [255, 0]),
        ("F", [0.5, 0.5], [127, 127]),
        ("F", [0, 0], [0, 0]),
        ("I", [255, 255], [255, 255]),
        ("I", [65535, 65535], [255, 255]),
    ],
)
def test_measurements_become_shades_of_grey(mode, values, shades):
    picture = Image.new(mode, (len(values), 1))
    picture.putdata(values)
    assert list(opened(picture_data(picture)).tobytes()) == shades
