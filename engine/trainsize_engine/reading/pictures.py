"""Picture files: their pixels, a thumbnail, and which of them are copies of one another."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.errors import InputError, require

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
MAX_PIXELS = 80_000_000
THUMBNAIL_SIDE = 96

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_TOO_LARGE = f"The picture has more than the limit of {MAX_PIXELS // 10**6} million pixels."
_FULL_SCALES = [2**bits - 1 for bits in (1, 8, 10, 12, 14, 16)]
_MANY_PIXELS = 16_000_000
_ONE_LARGE_AT_A_TIME = threading.Lock()

_GRID = 32
_WAVES = 12
_COLOUR_WAVES = 3
_SIMILARITIES = (0.98, 0.99, 0.995, 0.999)
_LARGEST_GROUP = 30
_ROUNDS = 12
_BLOCK = 256

# Pillow's warnings are about odd metadata, or sizes that are refused here anyway.
warnings.filterwarnings("ignore", module=r"PIL\.")


def decode(data: bytes, least_side: int) -> Image:
    """The first frame, upright and in RGB. It may be shrunk, to no less than `least_side`."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    require(data, "The file is empty.")
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        require(image.width * image.height <= MAX_PIXELS, _TOO_LARGE)
        image.draft(None, (least_side, least_side))
        large = image.width * image.height > _MANY_PIXELS
        with _ONE_LARGE_AT_A_TIME if large else nullcontext():
            image.load()
            with suppress(Exception):  # damaged EXIF does not spoil the pixels
                ImageOps.exif_transpose(image, in_place=True)
            image = _in_rgb(image)
            factor = min(image.size) // least_side
            return image.reduce(factor) if factor > 1 else image
    except (InputError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError(
            "The file is not a JPEG, PNG, TIFF, BMP or WebP picture of a kind that can be read."
        ) from error
    except Exception as error:  # each decoder has its own
        raise InputError("The picture is damaged or cut short.") from error


def _in_rgb(image: Image) -> Image:
    from PIL import Image

    if image.mode == "F" or image.mode.startswith("I"):
        image = Image.fromarray(_in_bytes(np.array(image, np.float32)))
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    white = Image.new("RGB", image.size, "white")
    white.paste(image, mask=image)
    return white


def _in_bytes(values: Floats) -> Ints:
    """Scale by the fewest usual bits that hold the values, so dark pictures stay darker.

    Values that fit no such range, as in CT, are stretched from their lowest to their highest.
    """
    known = np.isfinite(values)
    if not known.any():
        return np.zeros(values.shape, np.uint8)
    low = float(values.min(where=known, initial=np.inf))
    high = float(values.max(where=known, initial=-np.inf))
    values[~known] = low
    if low >= 0 and high <= _FULL_SCALES[-1]:
        full = next(full for full in _FULL_SCALES if high <= full)
        low, high = 0, high if 1 < high < 16 else full  # so few levels of 255 would all be black
    scale = 255 / (high - low) if high - low > 1e-30 else 0
    values *= scale
    values -= low * scale
    return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)


def thumbnail(image: Image) -> bytes:
    small = image.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    small.save(file := io.BytesIO(), "JPEG", quality=80, optimize=True, comment=b"")
    return file.getvalue()


def fingerprint(image: Image) -> bytes:
    """The coarse pattern of light and colour, as a direction, so that contrast does not count.

    Finer waves weigh more. Otherwise a shared background or outline would outweigh the subject.
    """
    from PIL.Image import Resampling
    from scipy.fft import dctn

    small = image.resize((_GRID, _GRID), Resampling.BICUBIC).convert("YCbCr")
    waves = dctn(np.asarray(small, np.float64) - 128, axes=(0, 1), norm="ortho")
    light = waves[:_WAVES, :_WAVES, 0] * np.hypot(*np.mgrid[:_WAVES, :_WAVES])
    colour = waves[:_COLOUR_WAVES, :_COLOUR_WAVES, 1:]
    # Brightness tells plain pictures apart, and is too faint to matter in others.
    angle = waves[0, 0, 0] / _GRID * np.pi / 256
    pattern = np.r_[light.ravel(), colour.ravel(), 30 * np.cos(angle), 30 * np.sin(angle)]
    return bytes(np.rint(127 * pattern / np.abs(pattern).max()).astype(np.int8))


def near_copies(fingerprints: Sequence[bytes]) -> Ints:
    """A group number for each picture, from 0 in order of first appearance.

    Pictures that look alike can link up into a long chain, so a large group must meet a stricter
    standard.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    numbers: dict[bytes, int] = {}
    which = np.array([numbers.setdefault(each, len(numbers)) for each in fingerprints], np.intp)
    if len(numbers) < 2:
        return which
    points = np.frombuffer(b"".join(numbers), np.int8).reshape(len(numbers), -1).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    first, second, similarity = _close_pairs(points)
    kept = np.ones(len(first), bool)
    doubtful = kept.copy()
    for least in _SIMILARITIES:
        kept &= ~doubtful | (similarity >= least)
        links = coo_array((kept[kept], (first[kept], second[kept])), shape=(len(points),) * 2)
        _, groups = connected_components(links, directed=False)
        doubtful = np.bincount(groups)[groups[first]] > _LARGEST_GROUP
    return groups[which]


def _close_pairs(points: Floats) -> tuple[Ints, Ints, Floats]:
    """Sort by the sides of random planes (Charikar, 2002), and compare within blocks.

    Close points mostly share a block. Each is paired with the closest one before it there.
    """
    random, pairs = stream(0), []
    centred = points - points.mean(0)
    for _ in range(_ROUNDS):
        planes = random.standard_normal((points.shape[1], 24), np.float32)
        order = np.argsort((centred @ planes > 0) @ 2 ** np.arange(24))
        for block in np.split(order, range(random.integers(1, _BLOCK), len(order), _BLOCK)):
            similarity = np.tril(points[block] @ points[block].T, -1)
            best = similarity.max(1)
            close = best >= _SIMILARITIES[0]
            pairs.append((block[close], block[similarity[close].argmax(1)], best[close]))
    first, second, best = map(np.concatenate, zip(*pairs, strict=True))
    return first, second, best
