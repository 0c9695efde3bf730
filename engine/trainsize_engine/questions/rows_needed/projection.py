"""What a table's curves would go on to do, as learnt from small samples of large real tables.

Networks turn a description of the curves, and two sizes a < b ≤ 10,000, into the 10%, 50% and 90%
points of what the best model truly gains from a to b. `resources/tools/pilots` fits them.
"""

import json
from functools import cache

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.rows_needed import content_projection
from trainsize_engine.questions.rows_needed.curves import Curve, Curves
from trainsize_engine.stats.curves import smooth
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.network import Layers, apply, read_networks
from trainsize_resources import resource

HORIZON = 10_000
SIZES = HORIZON / 2 ** np.arange(8, -0.1, -0.5)
LIKELY = np.array([0.1, 0.5, 0.9])
_UNIT = 0.003  # gains are fitted as asinh(gain / unit): by ratio, except near nothing
_KNOWN_MODELS = ("boosting", "logistic", "additive")

Fitted = tuple[list[Layers], float]


def measured_share(largest: int) -> float:
    """The weight of a table's own size: none up to a quarter of the horizon, and all at it."""
    return float(np.clip(np.log2(4 * largest / HORIZON) / 2, 0, 1) ** 2)


def squeezed(gains: Floats) -> Floats:
    return np.asarray(np.arcsinh(gains / _UNIT) / 2)


def best_curve(curves: Curves) -> Floats:
    """At each size measured, the best of the leading models' smoothed scores."""
    best: Floats = np.max([smooth(curves.by_model[n].mean()) for n in curves.leaders], axis=0)
    return best


def describe(curves: Curves, starts: Floats, ends: Floats) -> Floats:
    """The networks' inputs, each of about unit size: shape (starts and ends, inputs).

    What is not known is 0, beside a flag. Any change here takes a refit.
    """
    sizes, best = np.log2(curves.sizes[: curves.reach]), best_curve(curves)
    back = sizes[-1] - np.arange(3)

    def steps(scores: Floats) -> list[float]:
        """The last score, and the gains over the last doubling and the last two."""
        last, *earlier = np.interp(back, sizes, scores)
        return [last, *np.arcsinh((last - np.array(earlier)) / 0.02)]

    def level(score: float) -> list[float]:
        return [6 * score - 4.5, np.log(1.005 - score) + 1.7]

    def training(curve: Curve) -> list[float]:
        scores = curve.train[:, curves.reach - 1]
        score = float(np.nanmean(scores)) if np.isfinite(scores).any() else curve.mean()[-1]
        return [np.log(max(score - curve.mean()[-1], 0) + 0.005) + 3, np.log(1.003 - score) / 2 + 1]

    aucs = {name: curves.aucs[name] for name in curves.leaders if name in curves.aucs}
    ranked = aucs or {name: curves.by_model[name] for name in curves.leaders}
    top = np.max([smooth(curve.mean()) for curve in ranked.values()], axis=0)
    leader = max(ranked.values(), key=lambda curve: curve.mean()[-1])
    inputs = [
        *(float(curves.metric is metric) for metric in Metric),
        *level(best[-1]),
        *steps(best)[1:],
        np.arcsinh((best[-1] - (curves.guess or 0)) / 0.03) - 2,
        float(not aucs),
        *level(top[-1]),
        *steps(top)[1:],
        *training(leader),
        np.log(curves.rows / curves.subjects) if curves.subjects else 0,
    ]
    for name in _KNOWN_MODELS:
        if name in aucs:
            last, *gains = steps(aucs[name].mean())
            inputs += [0, np.arcsinh((last - top[-1]) / 0.02), *gains, *training(aucs[name])]
        else:
            inputs += [1, 0, 0, 0, 0, 0]
    if makeup := curves.makeup:
        counts = np.array(makeup.class_counts)
        inputs += [
            0,
            np.log(min(makeup.columns, 300) / 10),
            np.log(min(makeup.parameters, 300) / 15),
            2 * makeup.numbers / makeup.columns - 1,
            np.log(min(len(counts), 12) / 2),
            np.log(max(counts.min() / counts.mean(), 0.03)),
        ]
    else:
        inputs += [1, 0, 0, 0, 0, 0]

    first, end = np.log2(starts), np.log2(ends)
    measured = np.interp(end, sizes, best) - np.interp(first, sizes, best)
    unseen = np.maximum(end, sizes[-1]) - np.maximum(first, sizes[-1])
    span = [first / 2 - 4.5, end / 2 - 6, np.log(end - first + 0.05), unseen / 2]
    table = np.tile([*inputs, (sizes[-1] - 8) / 2], (len(first), 1))
    return np.column_stack([table, *span, squeezed(measured)])


def true_gains(curves: Curves, starts: Floats, ends: Floats) -> Floats:
    """Shape (3, sizes): the `LIKELY` points of the gain from each start to its end."""
    starts, ends = np.broadcast_arrays(np.minimum(starts, ends), ends)
    if content_projection.learns_from_contents(curves):
        sizes, law = curves.sizes[: curves.reach].astype(float), content_projection.LAW
        return content_projection.content_gains(sizes, best_curve(curves), starts, ends, law)
    networks, widening = fitted()
    answers = np.sort(apply(networks, describe(curves, starts, ends))).T
    answers = answers[1] + widening * (answers - answers[1])
    return np.where(ends > starts, _UNIT * np.sinh(2 * answers.clip(0)), 0)


@cache
def fitted() -> Fitted:
    """The networks, and the stretch at which their band holds what it claims."""
    stored = json.loads(resource("projection.json").read_text("utf-8"))
    return read_networks(stored["networks"]), stored["widening"]
