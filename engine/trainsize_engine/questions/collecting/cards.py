"""Algorithm 2 and the paper's experiment, in words and as charts."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, decimal, percent, whole
from trainsize_engine.cards.chart import ACCENT, INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import in_sentence, in_subjects
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.collecting.run import Collecting, PoolPoint
from trainsize_engine.questions.representative_size.cards import rounded_size
from trainsize_engine.questions.representative_size.run import SweepVerdict
from trainsize_engine.questions.rows_needed.verdict import score_at
from trainsize_engine.questions.simulated_population.run import (
    TEST_ROWS,
    TRAINING_SAMPLES,
    Population,
)


def collecting_cards(result: Collecting, remarks: tuple[str, ...] = ()) -> list[Card]:
    title, sentences = _verdict(result)
    limit = "The size is for a sample to resemble the population. A model may need more, or fewer."
    headline = Card("headline", title, (*sentences, *remarks), limits=(limit,), is_headline=True)
    return [headline, _spread_card(result), _pool_card(result)] if result.points else [headline]


def population_cards(result: Population) -> list[Card]:
    settings, remarks = result.settings, []
    remarks.append(
        f"The population is simulated: attributes with {words.listed(settings.attributes, 14)} "
        f"values, and random shares (seed {settings.population_seed})."
    )
    if rare := result.rare:
        remarks.append(
            f"One very rare combination, values ({', '.join(map(str, rare.values))}), holds "
            "about 1 "
            f"row in {words.round_up(1 / rare.share):,} and drives the size. Ignoring cases rarer "
            f"than λ = {words.number_text(rare.threshold)} would bring it to "
            f"{rounded_size(rare.size):,}."
        )
    cards = collecting_cards(result.collecting, tuple(remarks))
    return [cards[0], *_experiment_cards(result), *cards[1:]] if result.sizes else cards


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


def _size_marks(result: Collecting) -> tuple[Mark, ...]:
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
            _size_marks(result),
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


def _experiment_cards(result: Population) -> list[Card]:
    sizes, answer = np.array(result.sizes), result.collecting.answer
    size = answer.size if answer and answer.size else int(sizes[-1])
    cards = []
    for key, title, label, measure in (
        ("means", "Figure 2: the share correct", "Mean correct", np.mean),
        (
            "spreads",
            "Figure 3: its spread between samples",
            "Standard deviation",
            lambda v, axis: np.std(v, axis, ddof=1),
        ),
    ):
        values = {
            MODELS[name]: np.asarray(measure(scores, axis=1))
            for name, scores in result.correct.items()
        }
        series = tuple(
            Series(m.label, sizes, v, m.colour, Style.JOINED_DOTS) for m, v in values.items()
        )
        found = "; ".join(
            f"{in_sentence(m.label)} {percent(v[0])}, {percent(float(score_at(v, sizes, size)))} "
            f"and {percent(v[-1])}"
            for m, v in values.items()
        )
        lowest = min(v.min() for v in values.values())  # the label of the size goes below it
        is_whole = sizes[-1] > size
        rows = zip(
            map(whole, sizes), *([percent(x) for x in v] for v in values.values()), strict=True
        )
        cards.append(
            Card(
                key,
                title,
                (f"At {sizes[0]:,}, {rounded_size(size):,} and {sizes[-1]:,} rows: {found}.",)
                * bool(is_whole),
                Chart(
                    Axis("Training rows", log=True),
                    Axis(label, percent=True, spans=(lowest - 0.14 * np.ptp([*values.values()]),)),
                    series,
                    _size_marks(result.collecting),
                ),
                CardTable(("Rows", *(model.label for model in values)), tuple(rows)),
                f"For each size, {TRAINING_SAMPLES} training samples were drawn from the "
                "population, and each "
                f"model was tested on the same {TEST_ROWS:,} rows. The last attribute is the class."
                * (key == "means"),
            )
        )
    return cards
