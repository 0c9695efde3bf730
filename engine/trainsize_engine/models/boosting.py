"""Boosted trees, grown by LightGBM."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import InputError
from trainsize_engine.features.encoding import UNCHANGED
from trainsize_engine.features.terms import association
from trainsize_engine.models.base import Work
from trainsize_engine.models.classifier import Classifier, Rule, from_log_odds
from trainsize_engine.models.trees import leaf_rows, of_lightgbm

_FEW_VALUES = 32  # of a category, each of which is tried against the rest


def _pace(classes: int, ampleness: float) -> float:
    """Fewer and longer steps suit many rows, and many classes, which each need a tree a round."""
    return float(np.clip(classes / 5, ampleness, 2.5))


def _ampleness(rows: float) -> float:
    return float(np.clip(rows / 10_000, 1, 2))


def _most_columns(rows: int) -> int:
    return max(100, rows // 4)


def boosting_seconds(work: Work) -> float:
    columns = min(work.columns, _most_columns(work.train))
    growing = min(work.train, 800) * (2e-5 + 7e-7 * columns) + work.train * (4e-6 + 5e-7 * columns)
    pace = _pace(work.classes, _ampleness(work.train))
    trees = work.outputs / pace * (0.005 + growing + 6e-6 * work.test)
    return trees + 3e-8 * work.train * work.columns


@dataclass(frozen=True)
class _Boosted(Rule):
    """The trees know only the columns that were `kept`."""

    booster: Any
    outputs: int
    kept: Ints

    def probabilities(self, encoded: Any) -> Floats:
        log_odds = self.booster.predict(_only(encoded, self.kept), raw_score=True, num_threads=1)
        return from_log_odds(log_odds.reshape(len(encoded), self.outputs))

    def as_numbers(self) -> Rule:
        trees = of_lightgbm(self.booster.model_to_string(), self.outputs)
        return replace(trees, column=self.kept[trees.column])


class Boosting(Classifier):
    """With n rows, a tree has at most max(4, n/50) leaves, of at least n/50 rows (3 to 20).

    There are n/40 trees (60 to 100) unless a number is given. Each split sees half the columns.
    From 10,000 to 20,000 rows that grows to all, and the steps double: the same scores, in half
    the time. Of very many columns, the n/4 that tell most alone are kept, or 100.

    Ke and others, "LightGBM: A Highly Efficient Gradient Boosting Decision Tree", NIPS 30 (2017).
    """

    features = UNCHANGED

    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        try:
            import lightgbm
        except OSError as error:
            raise InputError(
                "the OpenMP library is missing. Install libgomp1 on Linux, or libomp on macOS"
            ) from error

        rows, classes = len(labels), int(labels.max()) + 1
        outputs = 1 if classes == 2 else classes
        kept = _screened(encoded, labels, self.encoder_.levels)
        pace = ample = 1.0
        if not (self.values["learning_rate"] or self.values["trees"]):
            ample = _ampleness(min(rows, 8 * (rows - np.bincount(labels).max())))
            pace = _pace(classes, ample)
        settings = {
            "objective": "binary" if classes == 2 else "multiclass",
            "num_class": outputs,
            "learning_rate": self.values["learning_rate"] or 0.1 * pace,
            "num_leaves": min(int(self.values["leaves"]), max(4, rows // 50)),
            "min_data_in_leaf": leaf_rows(np.clip(rows // 50, 3, 20), rows),
            "lambda_l2": 3 * ample**3,
            "feature_fraction_bynode": ample / 2,
            # Rows from which the bins are found. It must meet each category's values.
            "bin_construct_sample_cnt": int(np.clip(20 * self.levels.max(), 20_000, 200_000)),
            "min_data_in_bin": 1,
            # Categories split natively, even where each value has few rows.
            "min_data_per_group": 10,
            "max_cat_to_onehot": _FEW_VALUES,
            "cat_smooth": (damping := _damping(encoded[:, self.encoder_.levels > _FEW_VALUES])),
            "cat_l2": damping,
            # Half the time of the usual 255, with the same scores on average.
            "max_bin": 63,
            # Unbounded steps on a very rare class make the whole fit diverge.
            "max_delta_step": 5,
            "num_threads": 1,
            "force_row_wise": True,
            "deterministic": True,
            "seed": self.seed,
            "verbosity": -1,
        }
        coded = np.flatnonzero(self.encoder_.levels[kept]).tolist()
        data = lightgbm.Dataset(_only(encoded, kept), labels, categorical_feature=coded)
        trees = int(self.values["trees"] or np.clip(rows // 40, 60, 100) / pace)
        booster = lightgbm.train(settings, data, trees, keep_training_booster=True)
        return _Boosted(booster, outputs, kept)


def _damping(categories: Floats) -> float:
    """The rows that a value of a large category needs to be split on. Rarer ones are mostly noise.

    It is at most half those of a typical row's value, so that no column is lost.
    """
    typical = (np.median(np.bincount(codes)[codes]) / 2 for codes in categories.T.astype(np.intp))
    return float(np.clip(min(len(categories) / 200, *typical, 100), 10, None))


def _only(encoded: Floats, kept: Ints) -> Floats:
    return encoded if len(kept) == encoded.shape[1] else encoded[:, kept]


def _screened(encoded: Floats, labels: Ints, levels: Ints) -> Ints:
    """The columns whose value, distance from the median, or gaps tell most about the class.

    The codes of a category of more than three values have no such order, so it is always kept.
    """
    most, plain = _most_columns(len(labels)), np.flatnonzero(levels <= 4)
    if len(plain) <= 2 * most:
        return np.arange(len(levels))
    telling = []
    for some in np.array_split(plain, len(plain) * len(labels) // 2**18 + 1):
        values = encoded[:, some]
        gaps = np.isnan(values)
        # Quantiles set the scale, so that no wild cell can hide a column or make it stand out.
        places = (len(values) - gaps.sum(axis=0) - 1) * np.array([[0.02], [0.5], [0.98]])
        low, median, high = np.take_along_axis(np.sort(values, axis=0), places.astype(int), 0)
        apart = np.nan_to_num((values.clip(low, high) - median) / (high - low + 1e-300))
        forms = [apart, np.abs(apart), *([gaps] if gaps.any() else [])]
        telling.append(np.max([association(own.astype(np.float32), labels) for own in forms], 0))
    best = plain[np.argsort(-np.concatenate(telling), kind="stable")[:most]]
    return np.union1d(best, np.flatnonzero(levels > 4))
