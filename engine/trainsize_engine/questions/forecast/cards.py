"""Forecasts in words and as charts."""

from trainsize_engine.cards.card import Card, CardTable, Cell, decimal, whole
from trainsize_engine.cards.chart import Axis, Chart, Series, Style
from trainsize_engine.cards.scores import NAMES, score_axis, score_cell, score_text
from trainsize_engine.core import words
from trainsize_engine.models.registry import PALETTE
from trainsize_engine.questions.forecast.extrapolation import Forecast
from trainsize_engine.questions.forecast.run import Forecasts
from trainsize_engine.stats.measures import Metric

_METHOD = (
    "The forecast comes from small networks fitted by quantile loss to learning curves of LCDB 1.0 "
    "(Mohr, Viering, Loog and van Rijn). On data sets that they had not seen, the band held 90% "
    "of the true scores. Only accuracy and AUC have such a band."
)
FORECAST_LIMIT = (
    "A forecast assumes that new rows resemble these. Its row counts are much less sure than "
    "its scores."
)


def _series(forecast: Forecast, colour: str, named: bool = True) -> Series:
    label = "Forecast" + (", 90% band" if forecast.low is not None else "")
    return Series(
        label,
        forecast.sizes,
        forecast.middle,
        colour,
        Style.DASHED,
        forecast.low,
        forecast.high,
        named,
    )


def _doubling(forecast: Forecast, metric: Metric) -> str:
    score, low, high = forecast.at(2)
    band = (
        ""
        if low is None
        else f" (90% band {score_cell(metric, low)} to {score_cell(metric, high)})"
    )
    gain = words.points(round(score - forecast.at(1)[0], 4) + 1e-6)
    return (
        f"Doubling the rows is likely to gain about {gain}, to {score_text(metric, score)}{band}."
    )


def forecasts_cards(result: Forecasts) -> list[Card]:
    metric, first = result.settings.metric, result.curves[0].forecast
    series = []
    for curve, colour in zip(result.curves, PALETTE, strict=False):
        series += [
            Series(curve.name or "Measured", curve.sizes, curve.scores, colour, Style.JOINED_DOTS),
            _series(curve.forecast, colour, named=len(result.curves) == 1),
        ]
    rows = tuple(
        (curve.name or "", *_line(curve.forecast, times, metric))
        for curve in result.curves
        for times in result.settings.times
    )
    sentences = (_doubling(first, metric),) if len(result.curves) == 1 else ()
    table = CardTable(("Curve", *_headers(first, metric)), rows)
    chart = Chart(Axis("Training rows", log=True), score_axis(metric), tuple(series))
    return [
        Card(
            "headline",
            "What more rows would buy",
            sentences,
            table=table,
            method=_METHOD,
            limits=(FORECAST_LIMIT,),
            is_headline=True,
            sources=("lcdb",),
        ),
        Card("forecasts", "The curves and their forecasts", chart=chart),
    ]


def _headers(forecast: Forecast, metric: Metric) -> tuple[str, ...]:
    band = () if forecast.low is None else ("90% from", "to")
    return "Times", "Training rows", f"Likely {NAMES[metric]}", *band


def _line(forecast: Forecast, times: float, metric: Metric) -> tuple[Cell, ...]:
    scores = (score_cell(metric, score) for score in forecast.at(times) if score is not None)
    return decimal(times, int(times % 1 > 0)), whole(times * forecast.largest), *scores
