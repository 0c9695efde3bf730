"""A chart as plain data, with the geometry that every renderer shares."""

import math
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored

# Renderers map these to their theme. Any other colour is "#rrggbb".
INK, MUTED, ACCENT = "ink", "muted", "accent"
Ticks = list[tuple[float, str]]
PAGE_WIDTH, COLUMN_WIDTH = 6.5, 3.4  # inches


class Style(StrEnum):
    LINE = "line"
    JOINED_DOTS = "joined-dots"
    DOTS = "dots"
    DASHED = "dashed"


@stored("label x y colour style low high named", eq=False)
class Series:
    """`low` and `high` bound a band. A `named` series has its label at the chart's right edge."""

    label: str
    x: Floats | Ints
    y: Floats | Ints
    colour: str = ACCENT
    style: Style = Style.LINE
    low: Floats | None = None
    high: Floats | None = None
    named: bool = True

    def __post_init__(self) -> None:
        assert all(v is None or v.shape == (len(self.x),) for v in (self.y, self.low, self.high))


@stored("at label colour is_off")
class Mark:
    """A labelled line across the chart. A level that `is_off` the chart has only its label."""

    at: float
    label: str
    colour: str = MUTED
    is_off: bool = False


@stored("label log percent spans names is_year")
class Axis:
    """`names` label the places 0, 1, 2… The axis spans the data, and `spans` too."""

    label: str
    log: bool = False
    percent: bool = False
    spans: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    is_year: bool = False

    def place(self, values: Floats | Ints | Sequence[float]) -> Floats:
        """Where values lie along the axis, on a linear scale."""
        array = np.asarray(values, float)
        return np.log10(np.where(array > 0, array, np.nan)) if self.log else array

    def spell(self, value: float, digits: int = 3) -> str:
        if self.names:
            return self.names[int(np.clip(round(value), 0, len(self.names) - 1))]
        if self.is_year:
            return f"{value:.6g}"
        shown = 100 * value if self.percent else value
        text = f"{shown:,.0f}" if abs(shown) >= 1000 else f"{shown + 0.0:.{digits}g}"
        return text.replace("-", "−") + ("%" if self.percent else "")

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """Round values between two places, as places with their labels."""
        if self.names:
            return [(float(at), name) for at, name in enumerate(self.names)]
        if self.log:
            decades = range(math.floor(low), math.ceil(high) + 1)
            for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
                values = [step * 10.0**decade for decade in decades for step in steps]
                values = [value for value in values if low <= math.log10(value) <= high]
                if len(values) <= most:
                    break
            values = values[:: math.ceil(len(values) / most) or 1]
        else:
            unit = 10.0 ** math.floor(math.log10((high - low) / most))
            step = next(s * unit for s in (1, 2, 5, 10) if (high - low) / (s * unit) <= most + 1e-9)
            values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(float(self.place([value])[0]), self.spell(value, 6)) for value in values]


@stored("x y series marks levels is_square heat", eq=False)
class Chart:
    """`marks` stand at an x, and `levels` lie at a y.

    `heat` shades a cell for each name of y and of x, by the square root of a share.
    """

    x: Axis
    y: Axis
    series: tuple[Series, ...]
    marks: tuple[Mark, ...] = ()
    levels: tuple[Mark, ...] = ()
    is_square: bool = False
    heat: Floats | None = None

    def x_range(self) -> tuple[float, float]:
        if self.heat is not None:
            return -0.5, len(self.x.names) - 0.5
        return _padded(self.x, [s.x for s in self.series], self.marks, 0.02)

    def y_range(self) -> tuple[float, float]:
        if self.heat is not None:
            return -0.5, len(self.y.names) - 0.5
        values = [v for s in self.series for v in (s.y, s.low, s.high) if v is not None]
        return _padded(self.y, values, self.drawn_levels, 0.06)

    def ticks(self, across: int, up: int, lines: int) -> tuple[Ticks, Ticks]:
        """At most so many on each axis. A heat map has room for so many `lines` of text."""
        if self.heat is None:
            return self.x.ticks(*self.x_range(), across), self.y.ticks(*self.y_range(), up)
        x, y = (axis.ticks(0, 0, 0) for axis in (self.x, self.y))
        columns = int(lines * 1.6 / (max(map(len, self.x.names)) + 0.5))
        return x[:: -(-len(x) // max(columns, 1))], y[:: -max(-(-len(y) // max(lines, 1)), 1)]

    @property
    def drawn_levels(self) -> list[Mark]:
        return [level for level in self.levels if not level.is_off]

    def side_labels(self) -> list[Mark]:
        """The labels for the right edge, each at the place where its line ends."""
        ends = [
            Mark(float(s.y[np.isfinite(s.y)][-1]), s.label, s.colour)
            for s in self.series
            if s.named and np.isfinite(s.y).any()
        ]
        # Labels of lines that end together keep their order, from the top down.
        return [
            Mark(float(self.y.place([end.at])[0]) - 1e-9 * at, end.label, end.colour)
            for at, end in enumerate((*ends, *self.levels))
        ]


def spread_out(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Places near those wanted, in the same order, at least `gap` apart and within bounds."""
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(order))
    slack = np.clip(wanted, low, high)[order] - steps
    even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    places = np.empty(len(order))
    places[order] = np.clip(even, low, max(low, high - gap * (len(order) - 1))) + steps
    return list(places)


def stack_labels(
    anchors: Sequence[float], widths: Sequence[float], low: float, high: float
) -> list[tuple[float, int]]:
    """For the label of each vertical line: its left edge, and the lowest free row.

    A label goes to the side of its line where it crosses the fewest other lines.
    """
    placed: list[tuple[float, int]] = []
    for anchor, width in zip(anchors, widths, strict=True):
        sides = [left for left in (anchor - width, anchor) if low <= left <= high - width] or [low]
        options = []
        for left in sides:
            taken = {
                row
                for (other, row), other_width in zip(placed, widths, strict=False)
                if other < left + width and left < other + other_width
            }
            crossed = sum(left + 1 < other < left + width - 1 for other in anchors)
            options.append((crossed, min(set(range(len(taken) + 1)) - taken), left))
        _, row, left = min(options)
        placed.append((left, row))
    return placed


def _padded(
    axis: Axis, values: Sequence[Floats | Ints], marks: Sequence[Mark], share: float
) -> tuple[float, float]:
    if axis.names:
        return -1.3, len(axis.names) - 0.4  # with room below for the labels of marks
    places = axis.place(np.concatenate([*values, [mark.at for mark in marks], axis.spans]))
    places = places[np.isfinite(places)]
    low, high = (float(places.min()), float(places.max())) if len(places) else (0.0, 1.0)
    pad = share * (high - low) if high - low > 1e-9 else 0.05 * max(abs(high), 0.1)
    return low - pad, high + pad
