"""Algorithm 2 in words and as charts."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, decimal, whole
from trainsize_engine.cards.chart import ACCENT, INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import in_subjects
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.collecting.run import Collecting, PoolPoint
from trainsize_engine.questions.representative_size import SweepVerdict, rounded_size


def collecting_cards(result: Collecting, remarks: tuple[str, ...] = ()) -> list[Card]:
    title, sentences = _verdict(result)
    limit = "The size is for a sample to resemble the population. A model may need more, or fewer."
    headline = Card("headline", title, (*sentences, *remarks), limits=(limit,), is_headline=True)
    return [headline, _spread_card(result), _pool_card(result)] if result.points else [headline]


def _verdict(result: Collecting) -> tuple[str, list[str]]:
    answer = result.answer
    if answer is None:
        last = result.points[-1]
        return "No answer yet", [
            f"The pool holds {last.pool:,} rows, in {last.cells:,} combinations (k)."
        ]
    if answer.size is None or answer.pool_needed is None:
        return "The pool cannot tell yet", [
            f"In its {answer.pool:,} rows, combinations of values do not repeat often enough. "
            "Collect "
            "more, or use fewer columns, then look again."
        ]
    size = rounded_size(answer.size)
    needed = size * answer.multiple
    held = f"The pool holds {answer.pool:,} rows, in {answer.cells:,} combinations (k)."
    if answer.verdict is SweepVerdict.SETTLED:
        subjects = in_subjects(size, result.rows_per_subject)
        return f"A training set of {size:,} rows{subjects} represents the population", [
            f"That is the training size. Confirming it takes a pool {answer.multiple} times "
            "as large.",
            held,
        ]
    more = rounded_size(needed - answer.pool)
    subjects = in_subjects(more, result.rows_per_subject)
    return f"Collect about {more:,} more rows{subjects}, then look again", [
        held,
        f"It points to a training size near {size:,} rows, but that is not yet an answer: "
        f"confirming it takes a pool {answer.multiple} times as large, about {needed:,} rows.",
        "Fewer columns, a wider tolerance (ε) or ignoring more rare cases (λ) would lower both.",
    ]


def _values(points: tuple[PoolPoint, ...], name: str) -> Floats:
    return np.array([getattr(point, name) for point in points], float)


def size_marks(result: Collecting) -> tuple[Mark, ...]:
    answer = result.answer
    if answer is None or answer.size is None:
        return ()
    if answer.verdict is SweepVerdict.SETTLED:
        return (Mark(answer.size, f"training size: {rounded_size(answer.size):,}", INK),)
    reach = answer.pool // answer.multiple
    return (
        Mark(max(reach, 1), f"the pool reaches {reach:,}"),
        Mark(answer.size, f"unconfirmed: {rounded_size(answer.size):,}"),
    )


def _spread_card(result: Collecting) -> Card:
    points, settings = result.points, result.settings
    sizes = _values(points, "size")
    series = [
        Series("line: exact", sizes, _values(points, "exact")),
        Series("dots: simulated", sizes, _values(points, "simulated"), style=Style.DOTS),
    ]
    if result.ahead:
        later, exact = (_values(result.ahead, name) for name in ("size", "exact"))
        series.append(Series("dashed: expected", later, exact, ACCENT, Style.DASHED))
    rows = tuple(
        (whole(p.size), whole(p.pool), whole(p.cells), decimal(p.exact), decimal(p.simulated))
        for p in points
    )
    sweep = settings.sweep
    return Card(
        "pool spread",
        "How samples settle as the pool grows",
        (
            "Each point compares pairs of samples from the pool as it stood. The size is where "
            "the line stays level.",
        ),
        Chart(
            Axis("Rows in the sample", log=True),
            Axis("Spread of expected χ²", spans=(0,)),
            tuple(series),
            size_marks(result),
        ),
        CardTable(("Rows", "Pool", "Combinations", "Exact spread", "Simulated spread"), rows),
        "Following Baraty and Simovici's second algorithm, rows were grouped by "
        f"{words.names(result.columns, 30)}"
        f" (λ = {sweep.outlier_thresholds[0]:g}). For each size, the pool was the first "
        f"{settings.multiple} times as "
        "many rows (m), and the statistic was the expected χ² of one sample under the Dirichlet "
        f"posterior given another (μ = {settings.prior:g}). Dots are standard deviations over "
        f"{sweep.samples:,} pairs "
        f"(z; seed {sweep.seed}). The size is the least from which the exact standard "
        "deviation stays "
        f"within {100 * sweep.tolerance:g}% (ε) of its limit, and at which a sample is expected "
        "to meet the "
        "combinations of 99% of rows.",
        sources=("baraty",),
    )


def _pool_card(result: Collecting) -> Card:
    pools, cells = (_values(result.points, name) for name in ("pool", "cells"))
    series = Series(f"k = {cells[-1]:,.0f}", pools, cells, style=Style.JOINED_DOTS)
    return Card(
        "pool cells",
        "Combinations met as the pool grows",
        ("While this still climbs, new rows keep bringing cases that were not seen before.",),
        Chart(Axis("Rows in the pool", log=True), Axis("Combinations (k)", spans=(0,)), (series,)),
        CardTable(
            ("Pool", "Combinations"), tuple(zip(map(whole, pools), map(whole, cells), strict=True))
        ),
    )
