"""How often the intervals of a comparison's findings hold, by seeded simulation.

An interval should hold what the models that were trained on the table give on fresh rows. An odds
ratio's should hold the true one.

    uv run python -m tests.benchmarks.findings [--runs N] [intervals] [picking]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from trainsize_engine.core.arrays import stream
from trainsize_engine.features.problem import Examples, Problem
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.training import Recipe, train_entry
from trainsize_engine.questions.comparison import importance
from trainsize_engine.questions.comparison.equation import plain_weights
from trainsize_engine.questions.comparison.evaluation import Evaluation, Predicted
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.settings import Inference, Scheme
from trainsize_engine.questions.comparison.splits import SplitPlan, Splits
from trainsize_engine.questions.comparison.uncertainty import estimate, with_interval
from trainsize_engine.stats import probability_measures as of
from trainsize_engine.stats.measures import MEASURES, Metric

WEIGHTS = np.array([1.0, 0.6, -0.5, 0.3, 0, 0])
# The learner, the rows, and the intercept, which gives about 35%, 15% and 2% positives.
CASES = (("logistic", 300, -0.8), ("boosting", 1000, -2.25), ("logistic", 4000, -4.7))
NAMED = ("brier", "average_precision", "calibration_slope", "calibration_intercept")
FRESH = 60_000


def draw(rows, intercept, rng):
    inputs = rng.normal(size=(rows, len(WEIGHTS)))
    labels = (rng.logistic(size=rows) < inputs @ WEIGHTS + intercept).astype(int)
    return Examples(inputs, labels, np.zeros(len(WEIGHTS), int), 2)


def cross_validated(problem, model, seed):
    """The splits, their test rows, each one's trained model, and the predictions."""
    splits = Splits(problem, Scheme.KFOLD, 10, 2, 0.25, seed)
    recipe, folds = (
        Recipe(Entry(model), problem.scorer(Metric.AUC)),
        [*map(splits.__getitem__, range(20))],
    )
    fits = [train_entry(problem, train, recipe, stream(seed)).trained for train, _ in folds]
    found = [
        fit.predict(problem.examples.inputs[t])[0] for fit, (_, t) in zip(fits, folds, strict=True)
    ]
    return splits, [test for _, test in folds], fits, Predicted(np.concatenate(found))


def evaluation_of(problem, tests, models):
    tested = np.concatenate(tests)
    return Evaluation(
        Inference(),
        ("no", "yes"),
        problem.scorer(Metric.AUC),
        problem.examples.labels[tested],
        tested,
        models,
        np.repeat(np.arange(len(tests)), [*map(len, tests)]),
        plan=SplitPlan(Scheme.KFOLD, 10, 2, ""),
        test_over_train=1 / 9,
    )


def on_fresh(fits, inputs):
    parts = np.array_split(inputs, len(fits))
    return np.concatenate([fit.predict(part)[0] for fit, part in zip(fits, parts, strict=True)])


def intervals(model, rows, intercept, seed):
    rng = stream(seed, rows)
    problem, fresh = (
        Problem(draw(rows, intercept, rng), 1, None, np.arange(rows)),
        draw(FRESH, intercept, rng),
    )
    splits, tests, fits, predicted = cross_validated(problem, model, seed)
    evaluation = evaluation_of(problem, tests, {model: predicted})
    true = evaluation.scorer.predictions(fresh.labels, on_fresh(fits, fresh.inputs))
    holds = {}

    def check(name, found, value):
        holds.setdefault(name, []).append(found.low <= value <= found.high)

    for name in NAMED:
        check(name, estimate(evaluation, model, name), MEASURES[name].of(true).value)
    ours, theirs = (
        (p.truth == 1, p.probabilities[:, 1]) for p in (evaluation.predictions[model], true)
    )
    at = np.quantile(theirs[1][theirs[0]], [0.15, 0.5, 0.85])
    curves = of.calibration_curve(*ours, at), of.calibration_curve(*theirs, at)
    for threshold, own, other in zip(at, *curves, strict=True):
        check("calibration curve", with_interval(evaluation, own), other.value)
        for name, measure, ends in (
            ("net benefit", lambda y, p, t: of.net_benefit(y, p, t), ()),
            ("precision", lambda y, p, t: of.proportion(y, p >= t), (0, 1)),
            ("lift", lambda y, p, t: of.log_lift(y, p >= t), ()),
        ):
            found = with_interval(evaluation, measure(*ours, threshold), *ends)
            check(name, found, measure(*theirs, threshold).value)
    is_inside = problem.examples.inputs[evaluation.rows, 1] > 0
    among = evaluation.scorer(
        *(each[fresh.inputs[:, 1] > 0] for each in (true.truth, true.probabilities))
    )
    check("AUC in a group", estimate(evaluation.among(is_inside), model, "auc"), among)
    weights, errors = np.array(
        plain_weights(problem.examples.inputs, problem.examples.labels == 1, None)
    ).T
    holds["odds ratio"] = np.abs(weights - WEIGHTS) <= 1.96 * errors
    holds |= drops(importance.shuffling_splits(splits), model, fresh, rng)
    strict = Recipe(Entry(model), evaluation.scorer, Cutoff(min_sensitivity=0.9))
    called = train_entry(problem, np.arange(rows), strict, rng).trained.predict(
        fresh.inputs[fresh.labels == 1]
    )[1]
    holds["90% sensitivity reached"] = [called.mean() >= 0.9]
    return {name: np.mean(own) for name, own in holds.items()}


def drops(splits, model, fresh, rng):
    problem, names = splits.problem, [*map(str, range(len(WEIGHTS)))]
    recipe = Recipe(Entry(model), problem.scorer(Metric.AUC))
    tasks = importance.shuffle_tasks(splits, recipe, np.arange(len(WEIGHTS)))
    folds = [importance.shuffle_columns(splits, task) for task in tasks]
    fits = [importance.trained_for(splits, task)[0] for task in tasks]
    usual, holds = recipe.scorer(fresh.labels, on_fresh(fits, fresh.inputs)), {}
    for each in importance.gathered(folds, tasks[0], problem, names, model).drops:
        if (column := int(each.columns[0])) in (0, 2, 4):
            shuffled = fresh.inputs.copy()
            shuffled[:, column] = rng.normal(size=FRESH)
            true = usual - recipe.scorer(fresh.labels, on_fresh(fits, shuffled))
            holds[f"drop, weight {WEIGHTS[column]:g}"] = [
                abs(each.drop - true) <= 1.96 * each.error
            ]
    return holds


def picking(models, rows, seed):
    """Equally good models, which each see their own noisy copy of the columns."""
    rng = stream(seed, models)
    table, fresh, predicted, true = draw(rows, -0.8, rng), draw(10_000, -0.8, rng), {}, {}
    for name in map(str, range(models)):
        own = replace(table, inputs=table.inputs + rng.normal(size=table.inputs.shape))
        problem = Problem(own, 1, None, np.arange(rows))
        _, tests, fits, predicted[name] = cross_validated(problem, "naive-bayes", seed)
        inputs = fresh.inputs + rng.normal(size=fresh.inputs.shape)
        true[name] = problem.scorer(Metric.AUC)(fresh.labels, on_fresh(fits, inputs))
    advice = recommend(evaluation := evaluation_of(problem, tests, predicted))
    return {
        "points too high, as measured": evaluation.score(advice.model) - true[advice.model],
        "points too high, as quoted": advice.expected.value - true[advice.model],
        "the quoted interval holds": advice.expected.low
        <= true[advice.model]
        <= advice.expected.high,
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("parts", nargs="*", default=["intervals", "picking"])
    asked = parser.parse_args()
    for work, cases in ((intervals, CASES), (picking, ((3, 300), (8, 300)))):
        if work.__name__ in asked.parts:
            found = {
                str(case): pd.DataFrame(
                    Parallel(asked.jobs)(delayed(work)(*case, seed) for seed in range(asked.runs))
                ).mean()
                for case in cases
            }
            print((100 * pd.DataFrame(found)).round(1).to_string(), flush=True)


if __name__ == "__main__":
    main()
