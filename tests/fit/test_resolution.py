"""A picture is sized and tiled to what one model sees."""

import io
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from support import noise, png, saved
from toolresult._apis.limits import Limits, Resolution
from toolresult._content.decoding import Picture
from toolresult._fit.images import is_seen_whole, redraw

RESOLUTION = Resolution(1568, 1568, 28)


def redrawn(raw, resolution=RESOLUTION, **limits):
    return redraw(Picture(raw, "image/png"), Limits(**limits), only_too_heavy=False, resolution=resolution)


def tiles_of(made):
    return [Image.open(io.BytesIO(raw)) for _, raw in made.tiles]


@pytest.mark.parametrize(
    ("size", "is_seen"), [((1568, 784), True), ((1568, 785), False), ((1569, 10), False), ((10, 1569), False)]
)
def test_picture_is_seen_whole_within_the_side_and_the_patches(size, is_seen):
    assert is_seen_whole(size, RESOLUTION) is is_seen


def test_tall_page_keeps_its_width():
    made = redrawn(png(1280, 7900))
    assert (made.size, made.tile_height, made.is_lossy) == ((1280, 7900), 878, False)
    assert [tile.size for tile in tiles_of(made)] == [(1280, 878)] * 8 + [(1280, 876)]


def test_tiles_add_up_to_the_page():
    page = noise(20, 4000)
    assert b"".join(tile.tobytes() for tile in tiles_of(redrawn(saved(page)))) == page.tobytes()


def test_page_shrinks_only_as_far_as_the_count_of_images_needs():
    made = redrawn(png(100, 10_000), images=2)
    assert (made.size, made.tile_height, made.is_lossy) == ((31, 3136), 1568, True)


@pytest.mark.parametrize(("resolution", "side"), [(RESOLUTION, 39 * 28), (Resolution(math.inf, 2500, 32), 50 * 32)])
def test_square_picture_shrinks_to_the_patches(resolution, side):
    assert [tile.size for tile in tiles_of(redrawn(png(2000, 2000), resolution))] == [(side, side)]


def test_what_is_remembered_for_one_sight_is_not_given_for_another():
    sizes = [
        redrawn(png(300, 300), resolution).size
        for resolution in (Resolution(100, 99, 28), Resolution(200, 99, 28), None)
    ]
    assert sizes == [(100, 100), (200, 200), (300, 300)]


@given(
    size=st.tuples(st.integers(1, 120), st.integers(1, 600)),
    resolution=st.builds(
        Resolution, st.integers(20, 200) | st.just(math.inf), st.integers(1, 40), st.sampled_from([14, 28])
    ),
    pixels=st.integers(20, 300),
    patches=st.integers(1, 30),
    images=st.integers(1, 8),
)
def test_tiles_are_within_the_sight_and_the_limits_and_are_as_described(size, resolution, pixels, patches, images):
    made = redrawn(png(*size), resolution, image_pixels=pixels, image_patches=patches, images=images)
    widths, heights = zip(*(tile.size for tile in tiles_of(made)), strict=True)
    width, height = made.size[0], made.tile_height
    assert set(widths) == {width} and sum(heights) == made.size[1] and len(heights) <= images
    assert set(heights[:-1]) <= {height} and max(heights) == height
    assert max(width, height) <= min(resolution.side, pixels)
    assert math.ceil(width / 32) * math.ceil(height / 32) <= patches
    assert math.ceil(width / resolution.patch_size) * math.ceil(height / resolution.patch_size) <= resolution.patches
    assert made.is_lossy == (made.size != size)
