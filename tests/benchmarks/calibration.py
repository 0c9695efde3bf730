"""How often the default comparison is wrong, by seeded simulation.

Two copies of a learner each see their own half of the columns. With equally telling halves there
is no true difference; otherwise one half is made to score 2 points more. An interval should hold
the score on fresh rows of the models trained on the table. Coverage of the learner's mean over
all tables of that size is given after a slash.

    uv run python -m tests.benchmarks.calibration [--runs N]
"""

import argparse
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from trainsize_engine.core.arrays import stream
from trainsize_engine.features.problem import Examples, Problem
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.comparison.evaluation import Evaluation, Predicted
from trainsize_engine.questions.comparison.judging import judge_models
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Splitting
from trainsize_engine.questions.comparison.splits import Splits, plan_splits
from trainsize_engine.questions.comparison.uncertainty import estimate
from trainsize_engine.stats import measures as registry
from trainsize_engine.stats.influence import Predictions

COLUMNS = 4
MEASURES = ("accuracy", "auc", "sensitivity", "specificity", "f_score", "mcc")
CASES = (
    ("naive-bayes", 200, 0.5),
    ("naive-bayes", 1000, 0.15),
    ("knn", 1000, 0.5),
    ("logistic", 3000, 0.15),
    ("tree", 1000, 0.5),
    ("naive-bayes", 10_000, 0.5),
)


def draw(rows, share, shift, rng):
    labels = (rng.random(rows) < share).astype(int)
    inputs = rng.normal(size=(rows, COLUMNS)) + shift * labels[:, None]
    return Examples(inputs, labels, np.zeros(COLUMNS, int), 2)


def truth(model, rows, share, shift, fits=150):
    rng, scores = stream(7), []
    for _ in range(fits):
        predict, fresh = (
            MODELS[model].train(draw(rows * 9 // 10, share, shift, rng)).predict_proba,
            draw(5000, share, shift, rng),
        )
        measures = Predictions(fresh.labels, predict(fresh.inputs), (0, 1), 1)
        scores.append([registry.MEASURES[name].of(measures).value for name in MEASURES])
    return dict(zip(MEASURES, np.mean(scores, axis=0), strict=True))


def one_run(model, rows, share, shift, better_shift, seed):
    rng = stream(seed, rows)
    first = draw(rows, share, shift, rng)
    problem = Problem(first, 1, None, np.arange(rows))
    plan = plan_splits(Splitting(), rows, rows, False)
    splits = Splits(problem, plan.scheme, plan.folds, plan.repeats, 0.25, seed)
    folds = [splits[at] for at in range(len(splits))]
    models, fresh_scores = {}, []
    for name, own in (("first", shift), ("twin", shift), ("better", better_shift)):
        examples = replace(
            first, inputs=rng.normal(size=(rows, COLUMNS)) + own * first.labels[:, None]
        )
        fitted = [MODELS[model].train(examples.take(train)).predict_proba for train, _ in folds]
        shares = [fit(examples.inputs[test]) for fit, (_, test) in zip(fitted, folds, strict=True)]
        if name != "better":
            fresh = draw(max(20_000, 10 * rows), share, own, rng)
            parts = np.array_split(fresh.inputs, len(fitted))
            on_fresh = np.concatenate([fit(part) for fit, part in zip(fitted, parts, strict=True)])
            scores = Predictions(fresh.labels, on_fresh, (0, 1), 1)
            fresh_scores += [registry.MEASURES[measure].of(scores).value for measure in MEASURES]
        models[name] = Predicted(np.concatenate(shares))
    tested = np.concatenate([test for _, test in folds])
    evaluation = Evaluation(
        ComparisonSettings().inference,
        ("no", "yes"),
        problem.scorer(None),
        first.labels[tested],
        tested,
        models,
        np.repeat(np.arange(len(folds)), [len(test) for _, test in folds]),
        plan=plan,
        test_over_train=1 / (plan.folds - 1),
    )
    twin, better = (
        judge_models(replace(evaluation, models={n: models[n] for n in ("first", other)}))
        for other in ("twin", "better")
    )
    intervals = [estimate(evaluation, n, m) for n in ("first", "twin") for m in MEASURES]
    found = better.outcome == "better" and better.leader == "better"
    return (
        twin.outcome == "better",
        found,
        [(each.low, each.high) for each in intervals],
        fresh_scores,
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    print("learner, rows, positives | false 'better' | 2 points found | coverage of", *MEASURES)
    for model, rows, share in CASES:
        shift, metric = 0.7, "accuracy" if share == 0.5 else "auc"
        true = truth(model, rows, share, shift)
        slope = (truth(model, rows, share, shift + 0.07)[metric] - true[metric]) / 0.07
        results = Parallel(n_jobs=-1)(
            delayed(one_run)(model, rows, share, shift, shift + 0.02 / slope, seed)
            for seed in range(runs)
        )
        false, found, bounds, fresh = (np.array(each) for each in zip(*results, strict=True))
        bounds, values = bounds.reshape(-1, len(MEASURES), 2), np.array([*true.values()])
        own, mean = (
            ((bounds[..., 0] <= v) & (v <= bounds[..., 1])).mean(axis=0)
            for v in (fresh.reshape(-1, len(MEASURES)), values)
        )
        shares = " ".join(f"{100 * a:.1f}/{100 * b:.0f}" for a, b in zip(own, mean, strict=True))
        print(
            f"{model}, {rows}, {share:.0%} | {false.mean():.1%} | {found.mean():.1%} | {shares}",
            flush=True,
        )


if __name__ == "__main__":
    main()
