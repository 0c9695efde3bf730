"""Time TrainSize beside what a careful user would write, in one run.

    uv run python -m tests.benchmarks.speed [PART ...]

Both sides use all cores, with their workers started, except under `commands`, where each side
is a whole program. Where scores are printed, they show that speed was not bought with quality.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    LeaveOneOut,
    StratifiedShuffleSplit,
    cross_val_score,
    learning_curve,
)
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier

from tests.benchmarks import baselines
from tests.cards import cards_of
from tests.tables import BANK, BENCHMARK_TABLES, dataset_of, frame_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.features.problem import make_problem
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.on_counts import accuracy_on_counts
from trainsize_engine.models.registry import DEFAULT_MODELS
from trainsize_engine.questions.collecting import run as collecting
from trainsize_engine.questions.comparison.run import evaluate
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Scheme, Splitting
from trainsize_engine.questions.comparison.splits import Splits
from trainsize_engine.questions.representative_size import run as sweep
from trainsize_engine.questions.representative_size.cells import cell_of_rows
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.run import size
from trainsize_engine.questions.rows_needed.settings import CurveSettings, SizingSettings
from trainsize_engine.questions.rows_needed.trial import Trial, split
from trainsize_engine.questions.simulated_population.settings import PopulationSettings

OUR_PROGRAM = "import sys; from trainsize_engine.cli.main import main; sys.exit(main())"
READ_CSV = "import sys, pandas; pandas.read_csv(sys.argv[1])"
CATEGORIES = (
    "job",
    "marital",
    "education",
    "default",
    "housing",
    "loan",
    "contact",
    "month",
    "poutcome",
)


@cache
def table(name):
    return dataset_of(BENCHMARK_TABLES[name]())


def timed(work, tries=1):
    best = np.inf
    for _ in range(tries):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def report(name, target, ours, theirs, remark=""):
    print(
        f"{name:<44}{ours:9.3f} s{theirs:9.3f} s{theirs / ours:9.2f}x  (target {target}) {remark}",
        flush=True,
    )


def sweeps(workers, tables):
    dataset = table("bank")
    columns = CATEGORIES if BANK.exists() else ("shop", "colour", "x1", "x2", "x3", "x4")
    rows = finish(
        cell_of_rows(dataset, [dataset.table.column(c) for c in (*columns, dataset.target.name)], 4)
    )
    for threshold in (0.00039, 0):
        settings = sweep.SweepSettings(columns, outlier_thresholds=(threshold,))
        exact, result = timed(lambda s=settings: finish(sweep.exact_sweep(dataset, s)), 3)
        counts = result.main.cells.counts
        theirs = min(
            timed(lambda way=way, r=result: baselines.sweep(r.main.cells.counts, r.sizes, way))[0]
            for way in baselines.DRAWS
        )
        report(f"representative size, {len(counts):,} cells", "100x", exact, theirs)
        report(
            f"algorithm 1, {len(counts):,} cells",
            "5x",
            timed(lambda s=settings: finish(sweep.sweep(dataset, s)), 2)[0],
            theirs,
        )
        pooled = collecting.CollectingSettings(settings)
        ours, result = timed(lambda p=pooled: finish(collecting.collect(dataset, p)), 2)
        sizes = [point.size for point in result.points]
        theirs = min(
            timed(lambda way=way, s=sizes, t=threshold: baselines.pool_sweep(rows, s, t, way))[0]
            for way in baselines.DRAWS
        )
        report(f"algorithm 2, {len(counts):,} cells", "5x", ours, theirs)


def many_samples(workers, tables):
    dataset = table("bank")
    for samples in (5000, 20_000):
        settings = sweep.SweepSettings(CATEGORIES, outlier_thresholds=(0,), samples=samples)
        ours, own = timed(lambda s=settings: finish(sweep.sweep(dataset, s)))
        counts = own.main.cells.counts
        theirs, _ = timed(
            lambda c=counts, r=own, z=samples: baselines.sweep(c, r.sizes, baselines.by_bincount, z)
        )
        report(f"algorithm 1, {samples:,} samples", "5x", ours, theirs)


def experiment(workers, tables):
    shape, shares = (2, 2, 3, 2), PopulationSettings().shares()
    cells = np.indices(shape).reshape(4, -1).T
    tested = stream(0).multinomial(10_000, shares)
    samples = np.concatenate([stream(q).multinomial(q, shares, 10) for q in (100, 1000, 10_000)])
    hot = pd.get_dummies(pd.DataFrame(cells[:, :-1]).astype(str)).to_numpy(float)
    for name, target, estimator, inputs in (
        ("knn", "100x", KNeighborsClassifier(20, n_jobs=-1), hot),
        ("naive-bayes", "20x", CategoricalNB(), cells[:, :-1]),
    ):

        def on_rows(estimator=estimator, inputs=inputs):
            test = np.repeat(np.arange(24), tested)
            trains = (stream(0).permutation(np.repeat(np.arange(24), counts)) for counts in samples)
            return [
                estimator.fit(inputs[t], cells[t, -1]).score(inputs[test], cells[test, -1])
                for t in trains
            ]

        ours, own = timed(
            lambda n=name: accuracy_on_counts(
                n, samples.reshape(-1, *shape), tested.reshape(shape)
            ),
            3,
        )
        theirs, other = timed(on_rows)
        report(
            f"the paper's experiment, {name}",
            target,
            ours,
            theirs,
            f"{own.mean():.3f} {np.mean(other):.3f}",
        )


def their_curves(dataset, own, sizes, repeats):
    """The time, and each model's score at the largest size, on the very rows that we used."""
    inputs, labels = frame_of(dataset)
    problem = make_problem(dataset)
    trials = [Trial("", r, q, own.test_rows, None, 0) for r in range(repeats) for q in sizes]
    pairs = [split(problem, trial) for trial in trials]
    seconds, found = timed(
        lambda: [baselines.scores(m, inputs, labels, pairs, own.metric) for m in own.by_model]
    )
    return seconds, [scores.reshape(repeats, -1)[:, -1].mean() for scores in found]


def curves(workers, tables):
    targets = {"naive-bayes": "5x", "logistic": "4x", "knn": "3x", "tree": "2x", "boosting": "2x"}
    for name in tables:
        dataset = table(name)
        test = min(dataset.table.rows // 5, 10_000)
        largest = min(dataset.table.rows - test, 100_000)
        sizes = tuple(largest >> halvings for halvings in reversed(range(5)))
        for model, target in targets.items():
            settings = CurveSettings(models=(model,), sizes=sizes, repeats=4, test_rows=test)
            ours, own = timed(lambda s=settings, d=dataset: finish(measure_curves(d, s, workers)))
            theirs, (other,) = their_curves(dataset, own, sizes, 4)
            scores = f"{own.by_model[model].mean()[-1]:.3f} {other:.3f}"
            report(f"learning curve, {model}, {name}", target, ours, theirs, scores)


def narrow_curves(workers, tables):
    """`learning_curve` also scores the training rows, all of them where we take 500."""
    dataset = table("narrow")
    (inputs, labels), sizes = frame_of(dataset), (2000, 4000, 8000, 16_000, 32_000)
    splits = StratifiedShuffleSplit(5, test_size=8000, random_state=0)
    for model, target in {"logistic": "4x", "boosting": "2x", "knn": "5x"}.items():
        settings = CurveSettings(models=(model,), sizes=sizes, repeats=5, test_rows=8000)
        ours, _ = timed(lambda s=settings: finish(measure_curves(dataset, s, workers)), 2)
        options = {"train_sizes": sizes, "cv": splits, "scoring": "roc_auc", "n_jobs": -1}
        theirs, _ = timed(
            partial(learning_curve, baselines.pipeline(model), inputs, labels, **options)
        )
        report(f"against learning_curve, {model}", target, ours, theirs)


def button(workers, tables):
    for name in tables:
        dataset = table(name)
        ours, result = timed(lambda d=dataset: finish(size(d, SizingSettings(), workers)))
        own = result.curves
        repeats = max(int(curve.repeats.max()) for curve in own.by_model.values())
        theirs, other = their_curves(dataset, own, own.sizes[: own.reach].tolist(), repeats)
        best = max(curve.mean()[-1] for curve in own.by_model.values())
        scores = f"{best:.3f} {max(other):.3f}"
        report(f"one button, {name}, {repeats} repeats", "5x", ours, theirs, scores)


def compare_both(workers, name):
    dataset = table(name)
    inputs, labels = frame_of(dataset)
    models = DEFAULT_MODELS

    def with_cards():
        settings = ComparisonSettings(tuple(map(Entry, models)))
        cards_of(result := finish(evaluate(dataset, settings, workers)))
        return result

    ours, own = timed(with_cards)
    plan, metric = own.plan, own.scorer.metric
    splits = Splits(make_problem(dataset), plan.scheme, plan.folds, plan.repeats, 0.25, 0)
    pairs = [splits[at] for at in range(len(splits))]
    theirs, other = timed(
        lambda: {m: baselines.scores(m, inputs, labels, pairs, metric).mean() for m in models}
    )
    return (
        ours,
        theirs,
        " ".join(f"{own.measured(m, metric).value:.3f}/{other[m]:.3f}" for m in models),
    )


def comparison(workers, tables):
    for name in tables:
        report(f"default comparison, {name}", "2x", *compare_both(workers, name))


def leave_one_out(workers, tables):
    dataset = dataset_of(mixed(2000, 4, numbers=10))
    inputs, labels = frame_of(dataset)
    for model in ("knn", "naive-bayes"):
        settings = ComparisonSettings((Entry(model),), splitting=Splitting(Scheme.LEAVE_ONE_OUT))
        ours, own = timed(lambda s=settings: finish(evaluate(dataset, s, workers)), 2)
        theirs, other = timed(
            lambda m=model: cross_val_score(
                baselines.pipeline(m), inputs, labels, cv=LeaveOneOut(), n_jobs=-1
            )
        )
        report(
            f"leave-one-out, {model}",
            "50x",
            ours,
            theirs,
            f"{own.measured(model, 'accuracy').value:.3f} {other.mean():.3f}",
        )


def opening(workers, tables):
    block = mixed(100_000, 5, numbers=14).assign(count=stream(0).integers(5000, size=100_000))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        for megabytes in (188, 500):
            while not path.exists() or path.stat().st_size < megabytes * 10**6:
                block["x1"] = (
                    stream(path.exists() and path.stat().st_size).normal(size=len(block)).round(5)
                )
                block.to_csv(path, mode="a", header=not path.exists(), index=False)
            ours, theirs = (
                timed(lambda read=read: bool(read(path) is None), 3)[0]
                for read in (dataset_of, pd.read_csv)
            )
            name = f"opening a {path.stat().st_size // 10**6} MB CSV"
            report(name, "0.5x", ours, theirs)
            ours, theirs = (
                timed(partial(run_python, "-c", *program, path), 5)[0]
                for program in ((OUR_PROGRAM, "inspect"), (READ_CSV,))
            )
            report(f"{name}, whole command", "0.5x", ours, theirs)


def run_python(*arguments):
    with tempfile.TemporaryDirectory() as home:
        # Both sides keep their bytecode, as Python does unless it is told otherwise.
        settings = {"XDG_CONFIG_HOME": home, "TRAINSIZE_DATA": home, "PYTHONDONTWRITEBYTECODE": ""}
        settings |= {} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"}
        command, quiet = [sys.executable, *map(str, arguments)], subprocess.DEVNULL
        subprocess.run(command, check=True, stdout=quiet, stderr=quiet, env=os.environ | settings)


def first_paint(workers, tables):
    ours, theirs = (
        timed(lambda w=which: run_python("-m", "tests.benchmarks.paint", w), 5)[0]
        for which in ("ours", "bare")
    )
    report("first paint", "0.67x", ours, theirs)


def commands(workers, tables):
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in tables if name in ("bank", "small")):
            inputs, labels = frame_of(table(name))
            inputs.assign(label=labels).to_csv(path := Path(folder, "t.csv"), index=False)
            for command, options in (("size", ("--repeats", 5)), ("evaluate", ("--folds", 10))):
                ours, _ = timed(
                    lambda c=command, o=options, p=path: run_python("-c", OUR_PROGRAM, c, p, *o)
                )
                theirs, _ = timed(
                    lambda c=command, p=path: run_python("-m", "tests.benchmarks.baselines", c, p)
                )
                report(f"whole command, {command}, {name}", "2x", ours, theirs)


PARTS = (
    sweeps,
    many_samples,
    experiment,
    curves,
    narrow_curves,
    button,
    comparison,
    leave_one_out,
    opening,
    first_paint,
    commands,
)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in PARTS])
    parser.add_argument("--tables", default=",".join(BENCHMARK_TABLES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'':<44}{'ours':>11}{'baseline':>11}{'ratio':>10}")
    with LocalWorkers() as workers:
        compare_both(workers, "small")  # starts both sides' workers
        for part in PARTS:
            if part.__name__ in arguments.parts:
                part(workers, arguments.tables.split(","))


if __name__ == "__main__":
    main()
