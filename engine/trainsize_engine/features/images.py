"""Manufactured rows, for tables whose columns are the pixels of a square image."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.errors import require
from trainsize_engine.dataset.dataset import Dataset, Role

VARIANTS = ("turned", "shifted", "thickened")
_BATCHES = 16  # each has its own angle and shift


@dataclass(frozen=True, eq=False)
class PixelGrid:
    """`places` gives each input's place in the image, row by row."""

    side: int
    places: Ints

    def images(self, inputs: Floats) -> Floats:
        """Pixels that are missing, or left out for being constant, are background."""
        background = float(np.nanmedian(inputs[:200, [0, -1]]))
        flat = np.full((len(inputs), self.side**2), background)
        flat[:, self.places] = np.where(np.isnan(inputs), background, inputs)
        return flat.reshape(-1, self.side, self.side)

    def inputs(self, images: Floats) -> Floats:
        return images.reshape(len(images), -1)[:, self.places]


def pixel_grid(dataset: Dataset) -> PixelGrid:
    roles, columns = dataset.roles, dataset.table.columns
    blank = {c.name for c in dataset.with_role(Role.IGNORED) if c.is_numeric and c.distinct == 1}
    pixels = [c for c in columns if roles[c.name] is Role.FEATURE or c.name in blank]
    side = math.isqrt(len(pixels))
    require(
        side >= 4 and side**2 == len(pixels) and all(column.is_numeric for column in pixels),
        "Manufactured images need inputs that are all numbers and fill a square, such as 64 for "
        f"8 by 8; this table has {len(pixels):,} inputs. Turn them off, or ignore other columns.",
        "images",
    )
    return PixelGrid(side, np.flatnonzero([roles[c.name] is Role.FEATURE for c in pixels]))


def variants(images: Floats, rng: np.random.Generator) -> list[Floats]:
    """Each image slightly turned, slightly shifted, and with thicker strokes."""
    turned, shifted = np.empty_like(images), np.empty_like(images)
    reach = max(images.shape[1] / 16, 0.6)
    for batch in np.array_split(rng.permutation(len(images)), min(_BATCHES, len(images))):
        angle, way = rng.choice([-1, 1]) * rng.uniform(6, 12), rng.uniform(0, 2 * np.pi)
        turned[batch] = scipy.ndimage.rotate(
            images[batch], angle, axes=(1, 2), reshape=False, order=1, mode="nearest"
        )
        offset = (0, reach * np.sin(way), reach * np.cos(way))
        shifted[batch] = scipy.ndimage.shift(images[batch], offset, order=1, mode="nearest")
    ink_is_high = images[:, 0, 0].mean() <= images.mean()
    spread = scipy.ndimage.grey_dilation if ink_is_high else scipy.ndimage.grey_erosion
    cross = np.array([[[0, 1, 0], [1, 1, 1], [0, 1, 0]]])
    thickened = 0.7 * images + 0.3 * np.asarray(spread(images, footprint=cross), float)
    return [turned, shifted, thickened]


def contact_sheet(dataset: Dataset, count: int = 6) -> Floats:
    """Some images side by side, above their variants, with greys from 0 to 1."""
    grid = pixel_grid(dataset)
    inputs = np.column_stack([c.values[:count] for c in dataset.with_role(Role.FEATURE)])
    images = grid.images(inputs)
    lines = np.array([images, *variants(images, stream(0))])
    lines = np.pad((lines - lines.min()) / (np.ptp(lines) or 1), ((0, 0), (0, 0), (0, 1), (0, 1)))
    return np.vstack([np.hstack(list(line)) for line in lines])
