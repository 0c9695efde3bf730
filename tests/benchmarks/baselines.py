"""The models as a careful scikit-learn user would write them."""

import sys

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

ESTIMATORS = {
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "knn": lambda: KNeighborsClassifier(20),
    "naive-bayes": GaussianNB,
    "tree": lambda: DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
}


def pipeline(name):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=64)
    prepare = ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("categories", categories, make_column_selector(dtype_exclude="number")),
        ]
    )
    return make_pipeline(prepare, ESTIMATORS[name]())


def scoring(metric):
    return "roc_auc" if metric == "auc" else "accuracy"


def curve(model, inputs, labels, sizes, repeats, test_rows, metric):
    """`learning_curve`, less its scoring of every training row, which a user can do without."""
    splits = StratifiedShuffleSplit(repeats, test_size=test_rows, random_state=0).split(
        inputs, labels
    )
    pairs = [(train[:size], test) for train, test in splits for size in sizes]
    scores = cross_validate(
        pipeline(model), inputs, labels, cv=pairs, scoring=scoring(metric), n_jobs=-1
    )
    return scores["test_score"].reshape(repeats, -1).mean(axis=0)


def compare(models, inputs, labels, folds, repeats, metric):
    splits = RepeatedStratifiedKFold(n_splits=max(folds, 2), n_repeats=repeats, random_state=0)
    if folds == 1:
        splits = StratifiedShuffleSplit(repeats, test_size=0.25, random_state=0)
    return {
        model: cross_validate(
            pipeline(model), inputs, labels, cv=splits, scoring=scoring(metric), n_jobs=-1
        )["test_score"].mean()
        for model in models
    }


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
    names, largest = list(ESTIMATORS)[:4], len(y) - len(y) // 5
    if sys.argv[1] == "size":
        halved = [rows for rows in (largest >> n for n in reversed(range(9))) if rows >= 30]
        print([curve(name, frame, y, halved, 5, len(y) // 5, score) for name in names])
    else:
        print(compare(names, frame, y, 10, 1, score))
