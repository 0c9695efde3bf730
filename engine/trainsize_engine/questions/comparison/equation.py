"""A logistic regression in the table's own units, and the odds ratios of a plain one beside it."""

import math
from dataclasses import replace

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints, compact, stream
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.features.problem import Problem, stratified_sample
from trainsize_engine.features.terms import FARTHEST
from trainsize_engine.models.shrinkage import Regression
from trainsize_engine.models.training import Trained
from trainsize_engine.reading.table import Kind
from trainsize_engine.stats.influence import group_deviations
from trainsize_engine.stats.logistic import fit_logistic
from trainsize_engine.stats.overlap import corrected_mean

MOST_WEIGHTS, _MOST_VALUES = 250, 20  # with more weights, columns of more values are not listed
_MOST_PLAIN_TERMS, _MOST_PLAIN_ROWS = 100, 100_000
_EVENTS_PER_TERM = 2
_UNDETERMINED = 10  # the error of a term's log-odds, for a typical change in it


@stored("column level against weights step fill low high is_date plain plain_error", eq=False)
class Term:
    """A number, or else 1 where a column has the `level` and 0 elsewhere. A gap is the level "".

    `weights` has an entry for each class but the reference. A number is held from `low` to `high`,
    is `fill` where missing, and has its odds ratio given per `step`. `plain` is the weight without
    a penalty.
    """

    column: str
    level: str | None
    against: str | None
    weights: Floats
    step: float = 1
    fill: float = math.nan
    low: float = math.nan
    high: float = math.nan
    is_date: bool = False
    plain: float = math.nan
    plain_error: float = math.nan


@stored("model reference classes intercepts terms plain_rows omitted", eq=False)
class Equation:
    """The log-odds of each of the `classes` against the `reference` class."""

    model: str
    reference: int
    classes: tuple[int, ...]
    intercepts: Floats
    terms: tuple[Term, ...]
    plain_rows: int = 0
    omitted: tuple[str, ...] = ()  # texts, pictures and columns of very many values


def equation_of(
    model: str, trained: Trained, dataset: Dataset, problem: Problem
) -> Equation | None:
    """None unless the model is straight in its inputs, and short enough to print."""
    fit, encoder, examples = trained.fit, trained.fit.encoder, problem.examples
    rule, scaler, one_hot = fit.rule, encoder.scaler, encoder.one_hot
    if not (isinstance(rule, Regression) and scaler and one_hot):
        return None
    values = np.bincount(one_hot.owners, minlength=np.count_nonzero(examples.levels > 0))
    is_wide = (values > _MOST_VALUES) & (rule.weights.size > MOST_WEIGHTS)
    if (len(rule.weights) - values[is_wide].sum()) * rule.weights.shape[1] > MOST_WEIGHTS:
        return None
    omitted = [column.name for column in dataset.contents]
    if rule.terms and len(rule.terms.curved):
        return None
    scale = rule.terms.scale if rule.terms else np.ones(len(rule.weights))
    by_class = np.vstack([rule.intercepts, rule.weights * scale[:, None]])
    by_class = np.c_[np.zeros(len(by_class)), by_class] if by_class.shape[1] == 1 else by_class
    by_class[0] += 0 if trained.weights is None else np.log(trained.weights[fit.present])
    sizes = problem.class_counts[fit.present] * (fit.present != trained.positive)
    by_class = np.delete(by_class - by_class[:, [sizes.argmax()]], sizes.argmax(), axis=1)
    intercepts, numbers, flags, contrasts = np.split(
        by_class, np.cumsum([1, len(scaler.mean), len(scaler.flagged)])
    )
    some = stratified_sample(examples.labels, _MOST_PLAIN_ROWS, stream(0))
    inputs, terms, design = examples.inputs[some], [], []
    for at, place in enumerate(np.flatnonzero(examples.levels == 0)):
        column, mean, spread = dataset.inputs[place], scaler.mean[at], scaler.spread[at]
        if spread:
            reach = FARTHEST * spread / scale[at] if rule.terms else np.inf
            low = max(scaler.limits.low[at], mean - reach)
            high = min(scaler.limits.high[at], mean + reach)
            step = (
                1 if column.distinct == 2 or 0.5 <= spread < 20 else 10 ** (np.log10(spread) // 1)
            )
            is_date, slope = column.kind is Kind.DATE, numbers[at] / spread
            terms.append(Term(column.name, None, None, slope, step, mean, low, high, is_date))
            held = inputs[:, place].clip(scaler.limits.low[at], scaler.limits.high[at])
            design.append(np.nan_to_num(held - mean))
            intercepts = intercepts - mean * slope
        for weights in flags[scaler.flagged == at]:
            terms.append(Term(column.name, "", None, weights))
            design.append(np.isnan(inputs[:, place]))
    owners, codes = one_hot.owners, np.flatnonzero(one_hot.has_column)
    for at, place in enumerate(np.flatnonzero(examples.levels > 0)):
        column, own = dataset.inputs[place], contrasts[owners == at]
        if is_wide[at]:
            omitted.append(column.name)
            continue
        levels, names = codes[owners == at] - one_hot.offsets[at], [*column.level_names(), ""]
        usual = int(np.argmax([np.count_nonzero(inputs[:, place] == level) for level in levels]))
        intercepts = intercepts + own[usual]
        for level, weights in zip(levels, own - own[usual], strict=True):
            if level != levels[usual]:
                terms.append(Term(column.name, names[level], names[levels[usual]], weights))
                design.append(inputs[:, place] == level)
    reference = int(fit.present[sizes.argmax()])
    others = tuple(int(label) for label in fit.present if label != reference)
    equation = Equation(
        model,
        reference,
        others,
        intercepts[0],
        tuple(terms),
        omitted=tuple(omitted),
    )
    outcome = examples.labels[some] == others[0]
    fewest = min(outcome.sum(), (~outcome).sum())
    if (
        is_wide.any()
        or len(others) > 1
        or not 0 < len(terms) <= min(_MOST_PLAIN_TERMS, fewest / _EVENTS_PER_TERM)
    ):
        return equation
    groups = None if problem.groups is None else compact(problem.groups[some], len(problem))[0]
    plain = plain_weights(np.array(design, float).T, outcome, groups)
    terms = [replace(t, plain=w, plain_error=e) for t, (w, e) in zip(terms, plain, strict=True)]
    return replace(equation, terms=tuple(terms), plain_rows=len(some))


def plain_weights(design: Floats, outcome: Flags, groups: Ints | None) -> list[tuple[float, float]]:
    """Each weight by maximum likelihood, with Wald's error or, if larger, that between subjects."""
    spread = np.maximum(design.std(axis=0), 1e-300)
    fit = fit_logistic(np.c_[np.ones(len(design)), design / spread], outcome)
    found = []
    for contrast, unit in zip(np.eye(len(spread) + 1)[1:], spread, strict=True):
        error = fit.error(contrast)
        if groups is not None:
            by_subject = group_deviations(fit.influence(contrast), groups)
            error = max(error, corrected_mean(by_subject, 0).error)
        is_known = error < _UNDETERMINED
        found.append((contrast @ fit.weights / unit, error / unit) if is_known else (np.nan,) * 2)
    return found
