"""One model in detail: its confusion matrix, its measures and its grid search."""

from dataclasses import astuple

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, decimal, percent, whole
from trainsize_engine.cards.scores import NAMES, score_cell
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.models.training import INNER_FOLDS, best_point
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.ranking_cards import confidence_text
from trainsize_engine.questions.comparison.settings import Design
from trainsize_engine.questions.comparison.uncertainty import estimates
from trainsize_engine.stats.intervals import INTERVAL_NAMES, IntervalMethod, Side
from trainsize_engine.stats.measures import MEASURES
from trainsize_engine.stats.scores import confusion

_UNDEFINED = "undefined"


def bound_headers(evaluation: Evaluation) -> tuple[str, ...]:
    inference = evaluation.inference
    level = confidence_text(inference)
    return {
        Side.BOTH: (f"{level} from", "to"),
        Side.LOWER: (f"At least ({level})",),
        Side.UPPER: (f"At most ({level})",),
    }[inference.level.side]


def bounds(evaluation: Evaluation, low: Cell, high: Cell) -> tuple[Cell, ...]:
    side = evaluation.inference.level.side
    return {Side.BOTH: (low, high), Side.LOWER: (low,), Side.UPPER: (high,)}[side]


def can_move_threshold(evaluation: Evaluation, model: str) -> bool:
    return len(evaluation.classes) == 2 and evaluation.models[model].ranks


def cell_predictions(evaluation: Evaluation, model: str, truth: int, predicted: int) -> Ints:
    """The predictions in one cell of the matrix as it is shown, one for each row."""
    assert evaluation.rows is not None
    called = evaluation.predicted(model, evaluation.view.threshold)
    inside = np.flatnonzero((evaluation.truth == truth) & (called == predicted))
    return inside[np.unique(evaluation.rows[inside], return_index=True)[1]]


def matrix_card(evaluation: Evaluation, model: str) -> Card:
    view, names = evaluation.view, evaluation.classes
    threshold = view.threshold if can_move_threshold(evaluation, model) else None
    counts = confusion(evaluation.truth, evaluation.predicted(model, threshold), len(names))
    totals, repeats = counts.sum(axis=1), len(evaluation.truth) / evaluation.tested_rows
    shares = counts / np.where(totals > 0, totals, np.nan)[:, None]
    rows, shades = [], []
    for at, name in enumerate(names):
        cells = [
            percent(share, "–") if view.as_percent else decimal(count / repeats, int(repeats > 1))
            for count, share in zip(counts[at].tolist(), shares[at].tolist(), strict=True)
        ]
        rows.append(
            (name, *cells, whole(totals[at] / repeats), percent(shares[at, at], _UNDEFINED))
        )
        shades.append((0, *np.nan_to_num(shares[at]).tolist(), 0, 0))
    sentences = ["Each line is a true class, and each shaded column a predicted one."]
    if repeats > 1:
        sentences.append("Rows were tested several times, so the counts are averages.")
    if threshold is not None:
        sentences.append(
            f"A row is called {words.quoted(names[evaluation.scorer.positive])} from "
            f"{threshold:.2f} "
            "on. A threshold picked here is judged on the same rows, so it will look better than "
            "it is. The other cards keep the usual threshold."
        )
    return Card(
        "matrix",
        f"Confusion matrix: {labels(evaluation)[model]}",
        tuple(sentences),
        table=CardTable(("True class", *names, "Rows", "Right"), tuple(rows), tuple(shades)),
        subject=model,
    )


def measures_card(evaluation: Evaluation, model: str) -> Card:
    names, predicted = evaluation.classes, evaluation.predicted(model)
    positive = words.quoted(names[evaluation.scorer.positive], 20) if len(names) == 2 else "a class"
    rows = []
    for name, found in estimates(evaluation, model).items():
        value, low, high = (score_cell(name, v) for v in astuple(found))
        label, meaning = MEASURES[name].label, MEASURES[name].meaning.format(positive)
        rows.append((label, value or _UNDEFINED, *bounds(evaluation, low, high), meaning))
    sentences = [f"The positive class is {positive}."] if len(names) == 2 else []
    if len(names) > 2:
        sentences.append("Measures about “a class” are means over the classes.")
        if never := [name for at, name in enumerate(names) if at not in predicted]:
            sentences.append(f"Precision is undefined for {words.names(never)}: never predicted.")
        if unscored := [n for at, n in enumerate(names) if at not in evaluation.scorer.scored]:
            sentences.append(f"Too small to count in the means: {words.names(unscored)}.")
    return Card(
        "measures",
        f"How good it is: {labels(evaluation)[model]}",
        tuple(sentences),
        table=CardTable(("Measure", "Value", *bound_headers(evaluation), "Meaning"), tuple(rows)),
        method=_interval_method(evaluation),
        subject=model,
        sources=(evaluation.inference.interval,),
    )


def _interval_method(evaluation: Evaluation) -> str:
    inference = evaluation.inference
    sides = "two-sided" if inference.level.side is Side.BOTH else "one-sided"
    text = (
        f"Measures come from all test predictions pooled. Intervals are {sides} "
        f"{confidence_text(inference)} {INTERVAL_NAMES[inference.interval]} intervals on "
        f"{evaluation.tested_rows:,} rows; measures that are not plain shares use their "
        "delta-method error."
    )
    if inference.interval is IntervalMethod.NORMAL:
        text += " Wilson's stands in where n·e·(1 − e) is below 5."
    wider = ["subjects"] if evaluation.has_subjects else []
    wider += [] if evaluation.design is Design.ONE_SET else ["splits"]
    if wider:
        text += (
            f" They are widened where the spread between {words.listed(wider, joint='or')} "
            "is larger."
        )
    return text


def grid_card(evaluation: Evaluation, model: str) -> Card:
    own, metric = evaluation.models[model], evaluation.scorer.metric
    assert own.grid_scores is not None
    chosen = np.bincount(
        [best_point(tuple(row)) for row in own.grid_scores], minlength=len(own.grid)
    )
    varied = [name for name in own.grid[0] if len({point[name] for point in own.grid}) > 1]
    means = np.ma.masked_invalid(own.grid_scores).mean(axis=0).filled(np.nan)
    rows = tuple(
        (
            *(words.number_text(point[name]) for name in varied),
            score_cell(metric, mean),
            whole(times),
        )
        for point, mean, times in zip(own.grid, means.tolist(), chosen.tolist(), strict=True)
    )
    titles = [name.replace("_", " ") for name in varied]
    usual = own.grid[int(chosen.argmax())]
    choice = words.listed(
        f"{title} {usual[name]:g}" for title, name in zip(titles, varied, strict=True)
    )
    return Card(
        f"grid {model}",
        f"Grid search: {labels(evaluation)[model]}",
        (f"Chosen in {chosen.max():,} of {words.count(int(chosen.sum()), 'split')}: {choice}.",),
        table=CardTable(
            (*map(words.capitalised, titles), f"Inner {NAMES[metric]}", "Times chosen"), rows
        ),
        method=(
            f"Within each split, the grid was searched by {INNER_FOLDS}-fold "
            "cross-validation of the "
            "training rows, and the best values were then refitted on all of them."
        ),
    )
