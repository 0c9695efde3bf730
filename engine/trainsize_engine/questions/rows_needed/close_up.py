"""A close view of learning curves whose steep start would hide the gains at their end."""

from dataclasses import replace

import numpy as np

from trainsize_engine.cards.card import Card
from trainsize_engine.cards.chart import Series

_TALL, _SHOWN = 0.25, 0.1  # spans of the score
_FEWEST_SIZES = 3


def with_close_up(card: Card) -> list[Card]:
    """The card itself, or a close view with the whole as its detail."""
    chart = card.chart
    drawn = [series for series in chart.series if len(series.x)] if chart else []
    if not (chart and drawn) or np.ptp(np.concatenate([series.y for series in drawn])) < _TALL:
        return [card]
    best = max((s for s in drawn if s.label != "Forecast"), key=lambda series: series.y[-1])
    latest = min(best.x[-_FEWEST_SIZES:][0], *(mark.at for mark in chart.marks))
    first = min(np.argmax(best.y >= best.y[-1] - _SHOWN), np.searchsorted(best.x, latest))
    floor = min(best.y[first:].min() - 0.02, best.y[-1] - _SHOWN / 2)
    if np.min([series.y.min() for series in drawn]) > floor - _SHOWN:
        return [card]
    near = [_part(series, (series.x >= best.x[first]) & (series.y >= floor)) for series in drawn]
    near = [
        part if len(part.x) > 1 else _part(whole, whole.x >= whole.x[-2:][0])
        for part, whole in zip(near, drawn, strict=True)
        if len(part.x)
    ]
    close = replace(
        chart,
        x=replace(chart.x, spans=()),
        series=tuple(near),
        levels=tuple(
            level
            if level.at > floor
            else replace(level, label=f"↓ {level.label.lstrip('↓ ')}", is_off=True)
            for level in chart.levels
        ),
    )
    whole = Card("whole-curves", "The curves from their start", chart=chart, under=card.key)
    return [
        replace(card, chart=close, sentences=(*card.sentences, "Only the top is shown.")),
        whole,
    ]


def _part(series: Series, kept: np.ndarray) -> Series:
    low, high = (None if edge is None else edge[kept] for edge in (series.low, series.high))
    return replace(series, x=series.x[kept], y=series.y[kept], low=low, high=high)
