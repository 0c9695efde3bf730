"""The scores by which a model is judged, from true classes and predicted probabilities."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints


class Metric(StrEnum):
    ACCURACY = "accuracy"
    AUC = "auc"
    BALANCED_ACCURACY = "balanced_accuracy"
    F_SCORE = "f_score"


def default_metric(class_counts: Ints) -> Metric:
    """Accuracy, unless the classes are so uneven that guessing already scores well."""
    return Metric.AUC if class_counts.max() > 2 * class_counts.min() else Metric.ACCURACY


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts with true classes as rows."""
    pairs = truth.astype(np.intp) * classes + predicted
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of `others` below it. Ties count half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return below / (2 * len(others))


def auc(is_positive: Flags, scores: Floats) -> float:
    """The chance that a positive row outranks a negative one; NaN without both kinds."""
    if is_positive.all() or not is_positive.any():
        return np.nan
    return float(share_below(np.sort(scores[is_positive]), scores[~is_positive]).mean())


@dataclass(frozen=True)
class Scorer:
    """A metric for one set of classes. Means over classes cover `scored` only."""

    metric: Metric
    classes: int
    scored: tuple[int, ...]
    positive: int

    def __call__(self, truth: Ints, probabilities: Floats) -> float:
        if self.metric is Metric.AUC:
            judged = (self.positive,) if self.classes == 2 else self.scored
            return _defined_mean(np.array([auc(truth == c, probabilities[:, c]) for c in judged]))
        return self.of_confusion(confusion(truth, probabilities.argmax(axis=1), self.classes))

    def of_confusion(self, counts: Ints) -> float:
        right, actual = np.diag(counts), counts.sum(axis=1)
        if self.metric is Metric.ACCURACY:
            return float(right.sum() / actual.sum())
        judged = [c for c in self.scored if actual[c]]
        if self.metric is Metric.BALANCED_ACCURACY:
            return _defined_mean(right[judged] / actual[judged]) if len(judged) > 1 else np.nan
        if self.classes == 2:
            judged = [c for c in judged if c == self.positive]
        return _defined_mean(2 * right[judged] / (actual + counts.sum(axis=0))[judged])

    def guessing(self, truth: Ints, largest_class: int) -> float:
        """The score of the best rule that ignores the inputs."""
        if self.metric is Metric.F_SCORE and self.classes > 2:
            counts = np.bincount(truth, minlength=self.classes)
            return self.of_confusion(np.outer(counts, counts))
        always = self.positive if self.metric is Metric.F_SCORE else largest_class
        return self(
            truth, np.broadcast_to(np.eye(self.classes)[always], (len(truth), self.classes))
        )


def _defined_mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
