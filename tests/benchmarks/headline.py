"""Check the headline against scikit-learn learning curves on fresh splits.

"Enough" is right if that many rows lose at most 1.5 points and a third as many lose more than
half a point (answers under 300 rows aside). "More helps" is right if the last doubling gained.

    uv run python -m tests.benchmarks.headline [shared] [made] [--first-seed N]
"""

import argparse
import time
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from tests.benchmarks.baselines import pipeline
from tests.tables import SHARED, dataset_of, frame_of, mixed
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.features.problem import check_learnable
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.verdict import Verdict


def shared_tables():
    for path in sorted((SHARED / "data").iterdir()):
        if path.suffix in (".csv", ".data", ".arff", ".xls", ".zip"):
            try:
                check_learnable(dataset := dataset_of(path))
                # scikit-learn cannot stratify a class of one
                if dataset.classes.counts.min() > 1 and not dataset.contents:
                    yield path.name, dataset
            except InputError as error:
                print(f"{path.name}: {error}")


def made_tables(first_seed):
    import pandas as pd

    for seed in range(first_seed, first_seed + 20):
        rng = np.random.default_rng(seed)
        rows, rare = int(rng.integers(3000, 10_000)), [None, 0.03, None, 0.1, 0.05][seed % 5]
        classes = 2 if rare else int(rng.choice([2, 3, 5]))
        if seed % 3:
            numbers, strength = int(rng.choice([4, 10, 30])), rng.choice([1, 2, 4])
            frame = mixed(rows, seed, strength, numbers, classes, rare, bent=seed % 3 == 1)
        else:
            x, y = make_classification(
                rows,
                n_informative=int(rng.integers(4, 9)),
                n_classes=classes,
                weights=rare and [1 - rare],
                random_state=seed,
            )
            frame = pd.DataFrame(x).add_prefix("x").assign(label=y)
        yield f"made {seed} ({rows} rows, {classes} classes, rare {rare})", dataset_of(frame)


def one_repeat(inputs, labels, groups, models, sizes, metric, seed):
    warnings.simplefilter("ignore")
    rows = np.arange(len(labels))
    if groups is None:
        train, test = train_test_split(rows, test_size=0.2, stratify=labels, random_state=seed)
    else:
        train, test = next(
            GroupShuffleSplit(test_size=0.2, random_state=seed).split(rows, groups=groups)
        )
    scored = [c for c in np.unique(labels[test]) if (labels == c).sum() >= 10]
    scores = np.full((len(models), len(sizes)), np.nan)
    for at, size in enumerate(sizes):
        sample = train
        if size < len(train) - 10 and groups is None:
            strata = np.where(np.isin(labels[train], scored), labels[train], scored[0])
            sample = train_test_split(train, train_size=size, stratify=strata, random_state=seed)[0]
        elif size < len(train) - 10:
            place = np.random.default_rng(seed).permutation(groups.max() + 1)
            sample = train[np.argsort(place[groups[train]])][:size]
        for which, name in enumerate(models):
            try:
                model = pipeline(name).fit(inputs.iloc[sample], labels[sample])
                shares = np.zeros((len(test), labels.max() + 1))
                shares[:, model.classes_] = model.predict_proba(inputs.iloc[test])
            except ValueError:
                continue
            if metric == "auc":
                each = [roc_auc_score(labels[test] == c, shares[:, c]) for c in scored]
                scores[which, at] = np.mean(each)
            else:
                scores[which, at] = np.mean(shares.argmax(axis=1) == labels[test])
    return scores


def check(dataset, curves, advice):
    inputs, labels = frame_of(dataset)
    groups = dataset.groups[dataset.used_rows] if dataset.subjects else None
    top = int(0.8 * len(labels))
    is_enough = advice.verdict is Verdict.ENOUGH
    rows = advice.need and min(advice.need.rows, top)
    sizes = [max(rows // 3, 10), rows, top] if is_enough else [top // 2, top]
    models = list(curves.by_model) if top < 40_000 else ["boosting", "logistic"]
    repeats = Parallel(n_jobs=-1)(
        delayed(one_repeat)(inputs, labels, groups, models, sizes, curves.metric, 1000 + seed)
        for seed in range(20 if top < 10_000 else 4)
    )
    with warnings.catch_warnings(action="ignore"):
        best = 100 * np.nanmax(np.nanmean(repeats, axis=0), axis=0)
    losses = best[-1] - best[:-1]
    if is_enough:
        right = losses[1] <= 1.5 and (losses[0] > 0.5 or rows < 300)
        return right, f"{rows:,} rows lose {losses[1]:.2f}, a third {losses[0]:.2f}"
    right = losses[0] > 0 if advice.verdict is Verdict.MORE_HELPS else None
    return right, f"the last doubling gained {losses[0]:.2f}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=["shared", "made"])
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    outcomes = []
    with LocalWorkers() as workers:
        for kind in arguments.sets:
            tables = shared_tables() if kind == "shared" else made_tables(arguments.first_seed)
            for name, dataset in tables:
                start = time.perf_counter()
                curves = finish(measure_curves(dataset, CurveSettings(), workers))
                seconds, advice = time.perf_counter() - start, advise(curves)
                answer = advice.measured
                right, detail = check(dataset, curves, advice)
                outcomes.append(right)
                mark = "no claim" if right is None else "right" if right else "WRONG"
                gain = f"gain {100 * answer.gain.mean:.2f} ± {100 * answer.gain.error:.2f}"
                print(
                    f"{name}: {advice.verdict} ({curves.metric}, {answer.model}, {gain}, "
                    f"{answer.repeats} repeats, {seconds:.1f} s); {detail}: {mark}",
                    flush=True,
                )
    claims = [right for right in outcomes if right is not None]
    print(f"{sum(claims)} of {len(claims)} claims are right, on {len(outcomes)} tables")


if __name__ == "__main__":
    main()
