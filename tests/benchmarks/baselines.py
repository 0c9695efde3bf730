"""The models as a careful scikit-learn user would write them."""

import sys

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    StratifiedKFold,
    StratifiedShuffleSplit,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

ESTIMATORS = {
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "additive": lambda: LogisticRegression(max_iter=1000),
    "knn": lambda: KNeighborsClassifier(20),
    "naive-bayes": GaussianNB,
    "tree": lambda: DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
}


def pipeline(name):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    if name == "additive":
        numbers.steps.append(("curves", SplineTransformer(n_knots=4)))
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=64)
    prepare = ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("categories", categories, make_column_selector(dtype_exclude="number")),
        ]
    )
    return make_pipeline(prepare, ESTIMATORS[name]())


def scores(model, inputs, labels, splits, metric):
    """`cross_validate` on all cores. It is `learning_curve` less the scoring of training rows."""
    jobs = -1 if len(splits) > 1 else None  # a lone fit spreads over the cores by itself
    scoring = "roc_auc" if metric == "auc" else "accuracy"
    found = cross_validate(pipeline(model), inputs, labels, cv=splits, scoring=scoring, n_jobs=jobs)
    return found["test_score"]


def by_multinomial(counts, size, samples, rng):
    return rng.multinomial(size, counts / counts.sum(), samples)


def by_bincount(counts, size, samples, rng):
    rows = np.repeat(np.arange(len(counts)), counts)
    drawn = (rows[rng.integers(len(rows), size=size)] for _ in range(samples))
    return np.array([np.bincount(sample, minlength=len(counts)) for sample in drawn])


DRAWS = (by_multinomial, by_bincount)


def sweep(counts, sizes, draw, samples=1000):
    rng, inverse = np.random.default_rng(0), counts.sum() / counts
    return [(draw(counts, q, samples, rng) ** 2 @ inverse / q - q).std() for q in sizes]


def pool_sweep(cell_of_row, sizes, threshold, draw, samples=1000):
    rng, spreads = np.random.default_rng(0), []
    for q in sizes:
        counts = np.unique_counts(cell_of_row[: 10 * q]).counts
        rare = counts < threshold * 10 * q
        counts = np.append(counts[~rare], counts[rare].sum()) if rare.any() else counts
        first, second = (draw(counts, q, samples, rng) for _ in range(2))
        spreads.append(
            ((q + 2 * len(counts) - 1) / q * (first**2 / (second + 1)).sum(axis=1) - q).std()
        )
    return spreads


if __name__ == "__main__":
    frame = pd.read_csv(sys.argv[2])
    y = frame.pop("label").to_numpy()
    score = "auc" if np.bincount(y).max() > 2 * np.bincount(y).min() else "accuracy"
    if sys.argv[1] == "size":
        halved = [rows for rows in (len(y) * 4 // 5 >> n for n in range(9)) if rows >= 30]
        whole = StratifiedShuffleSplit(5, test_size=0.2, random_state=0).split(frame, y)
        pairs = [(train[:size], test) for train, test in whole for size in halved]
    else:
        pairs = list(StratifiedKFold(10, shuffle=True, random_state=0).split(frame, y))
    print([scores(name, frame, y, pairs, score) for name in list(ESTIMATORS)[:3]])
