import io
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageDraw, ImageEnhance

from tests.benchmarks.embedding import DATA
from tests.pretrained import encoded, photograph
from trainsize_engine.core.errors import InputError
from trainsize_engine.reading.pictures import decode, fingerprint, near_copies, thumbnail

FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP"]
RAMP = np.tile(np.linspace(0, 1, 64), (4, 1))


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def copies_of(image):
    brighter = ImageEnhance.Brightness(image).enhance(1.08)
    smaller = image.resize((image.width // 2, image.height // 2))
    files = encoded(brighter, "JPEG"), encoded(smaller), encoded(image, "JPEG", quality=40)
    return [decode(data, 96) for data in files]


def groups_of(images):
    return near_copies([fingerprint(image) for image in images])


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *((kind, "RGB") for kind in FORMATS),
        *(("PNG", mode) for mode in ("L", "LA", "P", "RGBA", "1")),
        ("JPEG", "CMYK"),
        ("TIFF", "CMYK"),
    ],
)
def test_formats_and_modes(kind, mode):
    image = photograph(0).convert(mode)
    found = decode(encoded(image, kind), 200)
    assert found.mode == "RGB"
    assert difference(found, image.convert("RGB")) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_pictures_are_turned_upright(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = photograph(0).transpose(Image.Transpose.ROTATE_90)
    assert difference(decode(encoded(sideways, kind, exif=exif), 200), photograph(0)) < 4


def test_transparent_parts_are_white():
    for data in encoded(Image.new("RGBA", (2, 2))), encoded(Image.new("P", (2, 2)), transparency=0):
        assert decode(data, 9).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ((RAMP * 65535).astype("<u2"), "PNG"),
        ((RAMP * 65535).astype(">u2"), "TIFF"),
        ((RAMP * 4095).astype("<u2"), "PNG"),
        ((RAMP * 3000 - 1000).astype("i4"), "TIFF"),
        ((RAMP * 1e9).astype("i4"), "TIFF"),
        (RAMP.astype("f4"), "TIFF"),
        ((RAMP * 1.02).astype("f4"), "TIFF"),
        (np.where(RAMP, RAMP, np.nan).astype("f4"), "TIFF"),
    ],
)
def test_deep_pictures_keep_their_shades(values, kind):
    found = decode(encoded(Image.fromarray(values), kind), 99)
    assert difference(found.convert("L"), RAMP * 255) < 1


def test_a_dark_deep_picture_stays_dark():
    found = decode(encoded(Image.fromarray((RAMP * 2047).astype("u2"))), 99)
    assert np.max(found) == 127


@given(st.lists(st.floats(width=32), min_size=1, max_size=5))
def test_any_floats_make_a_picture(values):
    decode(encoded(Image.fromarray(np.array([values], "f4")), "TIFF"), 9)


def test_the_first_frame_is_read():
    data = encoded(photograph(0), "TIFF", save_all=True, append_images=[photograph(1)])
    assert difference(decode(data, 200), photograph(0)) == 0


@given(st.integers(1, 400), st.integers(1, 400), st.integers(1, 100), st.sampled_from(FORMATS[:2]))
def test_shrinking_keeps_the_least_side(width, height, least, kind):
    found = decode(encoded(Image.new("L", (width, height)), kind), least)
    assert min(width, height, least) <= min(found.size) <= 2 * least


@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encoded(photograph(0), "BMP"))
    struct.pack_into("<ii", data, 18, side, side)
    with pytest.raises(InputError, match="80 million pixels"):
        decode(bytes(data), 96)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (encoded(photograph(0), "GIF"), "not a JPEG"),
        (encoded(photograph(0), "JPEG")[:-500], "cut short"),
    ],
    ids=["empty", "gif", "cut"],
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, 96)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(FORMATS), st.dictionaries(st.integers(0, 150), st.integers(0, 255)))
def test_a_damaged_file_gives_a_picture_or_a_sentence(kind, changes):
    data = bytearray(encoded(photograph(0, (24, 16)), kind))
    for at, value in changes.items():
        data[at % len(data)] = value
    try:
        assert decode(bytes(data), 8).mode == "RGB"
    except InputError as error:
        assert str(error).endswith(".")


def test_thumbnails_are_small_and_hold_no_metadata():
    data = thumbnail(decode(encoded(photograph(0), "JPEG", comment="a name"), 96))
    assert Image.open(io.BytesIO(data)).size == (96, 72)
    assert len(data) < 3000
    assert b"a name" not in data


@given(st.lists(st.integers(0, 10**6), max_size=5, unique=True))
def test_copies_join_and_nothing_else(seeds):
    originals = [photograph(seed) for seed in seeds]
    images = [each for image in originals for each in (image, *copies_of(image))]
    assert groups_of(images).tolist() == np.repeat(range(len(seeds)), 4).tolist()


def test_colour_tells_pictures_apart():
    images = [Image.new("RGB", (64, 64), colour) for colour in ("black", "white", "red", "blue")]
    for colour in "red", "green":
        images.append(Image.new("RGB", (64, 64), "white"))
        ImageDraw.Draw(images[-1]).ellipse((12, 12, 52, 52), colour)
    assert groups_of(images).tolist() == list(range(6))


def test_lookalikes_do_not_chain():
    angles = np.arange(200) * 0.15  # neighbours have a cosine of 0.989
    waves = np.outer(angles, np.linspace(0.1, 1.6, 82))
    points = np.rint(127 * np.c_[np.cos(waves), np.sin(waves)]).astype(np.int8)
    assert np.bincount(near_copies([bytes(point) for point in points])).max() <= 30


def test_copies_are_found_among_many():
    random = np.random.default_rng(0)
    points = random.normal(0, 25, (5000, 164))
    points = np.r_[points, points + random.normal(0, 2.5, points.shape)].clip(-127, 127)
    groups = near_copies([bytes(point) for point in points.astype(np.int8)])
    assert len(set(groups[:5000])) == 5000
    assert np.mean(groups[:5000] == groups[5000:]) > 0.995


@pytest.mark.skipif(not DATA.exists(), reason="needs the public data")
def test_photographs_on_one_background():
    with zipfile.ZipFile(DATA / "trashnet.zip") as archive:
        images = [decode(archive.read(name), 96) for name in archive.namelist()]
    groups = groups_of([*images, *(copy for image in images[::20] for copy in copies_of(image))])
    originals, copies = np.split(groups, [len(images)])
    assert len(set(originals)) >= len(images) - 2
    assert np.mean(copies == np.repeat(originals[::20], 3)) > 0.98
