"""ROC, precision-recall and calibration plots, for the positive class against the rest."""

from dataclasses import replace

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, decimal
from trainsize_engine.cards.chart import MUTED, Axis, Chart, Mark, Series, Style
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.naming import colours, labels
from trainsize_engine.stats.measures import auc

_POINTS = 150
_CALIBRATION_GROUPS = 10


def probability_cards(evaluation: Evaluation) -> list[Card]:
    positive = evaluation.scorer.positive
    is_positive = evaluation.truth == positive
    ranked = {key: model for key, model in evaluation.models.items() if model.ranks}
    if not ranked or is_positive.all() or not is_positive.any():
        return []
    name = words.quoted(evaluation.classes[positive], 30)
    areas = {
        key: auc(replace(evaluation.predictions[key], scored=(positive,))).value for key in ranked
    }
    roc, recall, calibration = [], [], []
    for key in sorted(areas, key=lambda key: -areas[key]):
        model, area, label, colour = (
            ranked[key],
            areas[key],
            labels(evaluation)[key],
            colours(evaluation)[key],
        )
        scores = model.probabilities[:, positive]
        found, false = _counts_above(is_positive, scores)
        sensitivity = found / found[-1]
        starts = [np.append(0, rates) for rates in (false / false[-1], sensitivity)]
        roc.append(Series(f"{area:.3f} {label}", starts[0], starts[1], colour))
        recall.append(Series(label, sensitivity, found / (found + false), colour))
        if model.calibrated:
            said, seen = _calibration(is_positive, scores)
            calibration.append(Series(label, said, seen, colour, Style.JOINED_DOTS))

    def diagonal(label: str) -> Series:
        return Series(label, np.arange(2), np.arange(2), MUTED, Style.DASHED)

    def share(label: str) -> Axis:
        return Axis(label, percent=True, spans=(0, 1))

    charts = [
        (
            "roc",
            "ROC curves",
            f"How many {name} rows are found at each rate of false alarms. Labels give the AUC.",
            Chart(
                share("False alarms (1 − specificity)"),
                share("Sensitivity"),
                (*roc, diagonal("0.500 Guessing")),
            ),
        ),
        (
            "precision",
            "Precision and recall",
            f"How often a call of {name} is right, as more of them are found.",
            Chart(
                share("Sensitivity (recall)"),
                share("Precision"),
                tuple(recall),
                levels=(Mark(float(is_positive.mean()), "Guessing"),),
            ),
        ),
    ]
    if calibration:
        chart = Chart(
            share("Predicted probability"),
            share("Share that were"),
            (*calibration, diagonal("Perfect")),
        )
        charts.append(
            (
                "calibration",
                "Calibration",
                f"Whether a stated probability of {name} can be believed.",
                chart,
            )
        )
    return [Card(key, title, (text,), chart, _points(chart)) for key, title, text, chart in charts]


def _counts_above(is_positive: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """Positive and negative rows at or above each threshold, at points spread along the curve."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    found = is_positive[order].cumsum()[ends].astype(float)
    false = ends + 1 - found
    way = found / found[-1] + false / false[-1]
    kept = np.unique(np.searchsorted(way, np.linspace(0, 2, _POINTS)).clip(max=len(way) - 1))
    return found[kept], false[kept]


def _calibration(is_positive: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """The mean probability and the true share, in ranges of probability that hold enough rows."""
    group = np.minimum(scores * _CALIBRATION_GROUPS, _CALIBRATION_GROUPS - 1).astype(int)
    sizes = np.bincount(group)
    kept = sizes >= min(10, sizes.max())
    said, seen = (
        np.bincount(group, values)[kept] / sizes[kept] for values in (scores, is_positive)
    )
    return said, seen


def _points(chart: Chart) -> CardTable:
    rows = tuple(
        (series.label, decimal(x), decimal(y))
        for series in chart.series
        if series.colour != MUTED
        for x, y in zip(series.x.tolist(), series.y.tolist(), strict=True)
    )
    return CardTable(("Model", chart.x.label, chart.y.label), rows)
