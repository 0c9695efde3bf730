"""How far the best default model is behind the best of six standard ones, in points of AUC.

    uv run --group refit python resources/tools/compare_default_models.py TABLES

The defaults were chosen on every second family of pilots/tasks.txt. This uses the others.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from threadpoolctl import threadpool_limits

from pilots.populations import as_dataset, tasks
from trainsize_engine.core.arrays import Floats, stream
from trainsize_engine.features.encoding import Features
from trainsize_engine.features.problem import Examples, make_problem
from trainsize_engine.models.registry import DEFAULT_MODELS, MODELS
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.splits import shuffle_ring

REPEATS = {100: 4, 400: 2, 1600: 1}
TEST_ROWS = 2000


def standard_models(numbers: int) -> dict[str, Any]:
    splines = (SplineTransformer(n_knots=4), list(range(numbers)))
    quiet: dict[str, Any] = {"n_jobs": 1, "verbose": -1}
    return {
        "C = 1": LogisticRegression(max_iter=300),
        "C = 0.1": LogisticRegression(C=0.1, max_iter=300),
        "splines": make_pipeline(
            make_column_transformer(splines, remainder="passthrough"),
            LogisticRegression(max_iter=300),
        ),
        "LightGBM": LGBMClassifier(**quiet),
        "shallow trees": LGBMClassifier(
            max_depth=3, learning_rate=0.05, n_estimators=150, min_child_samples=10, **quiet
        ),
        "forest": RandomForestClassifier(min_samples_leaf=3, random_state=0),
    }


def predictions(train: Examples, inputs: Floats) -> dict[str, Floats]:
    found = {name: MODELS[name].train(train).predict_proba(inputs) for name in DEFAULT_MODELS}
    encode = Features(is_double=True).fit(train.inputs, train.levels).transform
    for name, model in standard_models(int(np.sum(train.levels == 0))).items():
        model.fit(encode(train.inputs), train.labels)
        found[name] = np.zeros((len(inputs), train.classes))
        found[name][:, model.classes_] = model.predict_proba(encode(inputs))
    return found


def main() -> None:
    every, scores = list(tasks(Path(sys.argv[1]))), []
    unseen = sorted({task.family for task in every})[1::2]
    for task in [task for task in every if task.family in unseen][::2]:
        problem = make_problem(as_dataset(task.load()))
        examples, scorer = problem.examples, problem.scorer(Metric.AUC)
        for size, repeats in REPEATS.items():
            for repeat in range(repeats):
                order = shuffle_ring(examples.labels, None, stream(size, repeat)).order
                test, train = map(examples.take, np.split(order[: TEST_ROWS + size], [TEST_ROWS]))
                found = predictions(train, test.inputs)
                own = {name: 100 * scorer(test.labels, each) for name, each in found.items()}
                scores.append({"task": task.name, "size": size} | own)
    means = pd.DataFrame(scores).groupby(["size", "task"]).mean()
    best = means.drop(columns=list(DEFAULT_MODELS)).max(axis=1)
    behind = {
        "defaults": best - means[list(DEFAULT_MODELS)].max(axis=1),
        "C = 1 and LightGBM": best - means[["C = 1", "LightGBM"]].max(axis=1),
    }
    print(pd.DataFrame(behind).groupby("size").agg(["mean", "median", "sem", "count"]).round(2))


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
