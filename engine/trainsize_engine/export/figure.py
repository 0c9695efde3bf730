"""Draw a chart on white, as PNG, SVG or PDF."""

import io
import re
import textwrap
import threading
import warnings
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from trainsize_engine.cards import chart as charts
from trainsize_engine.cards.chart import PAGE_WIDTH, Chart, Style
from trainsize_engine.core import words

_COLOURS = {charts.INK: "#1b2433", charts.MUTED: "#5f6b7e", charts.ACCENT: "#1f62d0"}
_STYLES: dict[Style, dict[str, Any]] = {
    Style.LINE: {"linewidth": 1.4},
    Style.JOINED_DOTS: {"linewidth": 1.4, "marker": "o", "markersize": 2.6},
    Style.DOTS: {"linestyle": "", "marker": "o", "markersize": 2.6, "alpha": 0.6},
    Style.DASHED: {"linewidth": 1.2, "linestyle": (0, (4, 2.5))},
}
# Fonts for scripts that DejaVu Sans lacks, on Linux, macOS and Windows.
FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Droid Sans Fallback"),
    *("PingFang SC", "Hiragino Sans", "Arial Unicode MS"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
)
_drawing = threading.Lock()  # matplotlib's settings are global


def render(
    chart: Chart,
    file_format: str,
    width: float = PAGE_WIDTH,
    live_text: bool = False,
    status: str = "",
) -> bytes:
    """With `live_text`, an SVG keeps its text as text and relies on the reader's fonts."""
    size = 8.0 if width > 4 else 6.5
    style: Any = {
        "font.family": _fonts(),
        "font.size": size,
        "text.parse_math": False,
        "pdf.fonttype": 42,
        "svg.fonttype": "none" if live_text else "path",
        "svg.hashsalt": "trainsize",
    }
    height = 0.85 + 0.24 * len(chart.y.names) if chart.y.names else max(0.42 * width, 2.3)
    if chart.is_square:
        height = max((0.52 if chart.heat is None else 0.85) * width, 2.3)
    out = io.BytesIO()
    with _drawing, mpl.rc_context(style), warnings.catch_warnings(action="ignore"):
        figure = Figure((width, height), facecolor="white")
        _draw(figure, chart, size)
        if status:
            stamp = ", ".join(re.findall(r"([A-Z][^:.]*):", status))
            box = {"facecolor": "#fff3d1", "edgecolor": "none"}
            figure.text(0.99, 0.02, stamp, ha="right", va="bottom", weight="bold", bbox=box)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(out, format=file_format, dpi=300, metadata=undated)
    return out.getvalue()


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)]


def _points(text: str) -> float:
    font = font_manager.FontProperties()
    return max(
        text_to_path.get_text_width_height_descent(line or " ", font, False)[0]
        for line in text.split("\n")
    )


def _draw(figure: Figure, chart: Chart, size: float) -> None:
    """Margins are measured in points, so that no label is clipped."""
    width, height = figure.get_size_inches() * 72
    longest = 30 if width > 300 else 19
    sides = [(mark, words.shortened(mark.label, longest)) for mark in chart.side_labels()]
    lines = int((height - 5 * size) / size)
    y_ticks = [(at, words.shortened(t, longest + 8)) for at, t in chart.ticks(2, 7, lines)[1]]
    left = max((_points(text) for _, text in y_ticks), default=0) + (
        size * 2.6 if chart.y.label else 8
    )
    right = max((_points(text) + 9 for _, text in sides), default=18)
    across = width - left - right
    x_label = textwrap.fill(chart.x.label, max(int(across / (0.55 * size)), 20))
    bottom = size * (3.8 + 1.2 * x_label.count("\n"))
    up = height - bottom - 6
    if chart.is_square:
        across = up = min(across, up)
        lines = int(up / size)
        y_ticks = [(at, words.shortened(t, longest + 8)) for at, t in chart.ticks(2, 7, lines)[1]]
    axes = figure.add_axes((left / width, bottom / height, across / width, up / height))
    axes.set(xlim=chart.x_range(), ylim=chart.y_range())
    x_ticks = chart.ticks(max(int(across / (4.6 * size)), 2), 7, lines)[0]
    for axis, ticks, label in (
        (axes.xaxis, x_ticks, x_label),
        (axes.yaxis, y_ticks, chart.y.label),
    ):
        axis.set_ticks([at for at, _ in ticks], [text for _, text in ticks])
        axis.set_label_text(label, color=_COLOURS[charts.MUTED])
    axes.tick_params(colors=_COLOURS[charts.MUTED], length=2.5, width=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(color="#aab2bf", linewidth=0.6)
    if chart.heat is None:
        axes.grid(axis="y", color="#e9ecf1", linewidth=0.6)
    axes.set_axisbelow(True)
    _draw_data(axes, chart)

    (x0, x1), (y0, y1) = chart.x_range(), chart.y_range()
    heights = charts.spread_out([(m.at - y0) / (y1 - y0) * up for m, _ in sides], size * 1.2, 2, up)
    for (mark, text), at in zip(sides, heights, strict=True):
        _write(axes, text, across + 5, at, mark.colour)
    anchors = [(chart.x.place([m.at])[0] - x0) / (x1 - x0) * across for m in chart.marks]
    places = charts.stack_labels(
        anchors, [_points(m.label) + 6 for m in chart.marks], 0, across + right
    )
    for mark, (start, row) in zip(chart.marks, places, strict=True):
        _write(axes, mark.label, start + 3, 0.05 * up + size * (0.9 + 1.3 * row), mark.colour)


def _draw_data(axes: Axes, chart: Chart) -> None:
    if chart.heat is not None:
        tints = np.full((*chart.heat.shape, 4), to_rgba(_COLOURS[charts.ACCENT]))
        tints[..., 3] = chart.heat
        axes.imshow(tints, origin="lower", interpolation="none", aspect="auto")
    for series in chart.series:
        x, colour = chart.x.place(series.x), _COLOURS.get(series.colour, series.colour)
        if series.low is not None and series.high is not None:
            low, high = chart.y.place(series.low), chart.y.place(series.high)
            axes.fill_between(x, low, high, color=colour, alpha=0.14, linewidth=0)
        style: dict[str, Any] = _STYLES[series.style] | (
            {"markersize": 6, "alpha": 1} if len(x) == 1 else {}
        )
        axes.plot(x, np.asarray(chart.y.place(series.y)), color=colour, **style)
    for marks, axis, line in (
        (chart.marks, chart.x, axes.axvline),
        (chart.drawn_levels, chart.y, axes.axhline),
    ):
        for mark in marks:
            colour = _COLOURS.get(mark.colour, mark.colour)
            line(
                float(axis.place([mark.at])[0]), color=colour, linewidth=0.7, linestyle=(0, (4, 3))
            )


def _write(axes: Axes, text: str, x: float, y: float, colour: str) -> None:
    axes.annotate(
        text,
        (x, y),
        xycoords="axes points",
        color=_COLOURS.get(colour, colour),
        va="center",
        annotation_clip=False,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.4},
    )
