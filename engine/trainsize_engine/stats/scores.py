"""The scores by which a model is judged, from true classes and predicted probabilities."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.stats.influence import Predictions
from trainsize_engine.stats.measures import MEASURES, Metric

MOST_RANKED_CLASSES = 4


def default_metric(class_counts: Ints) -> Metric:
    """Accuracy, unless the classes are so uneven that guessing already scores well.

    With many classes AUC is no way out, since it nears 1 while errors still abound.
    """
    if len(class_counts) > MOST_RANKED_CLASSES:
        is_dominated = 3 * class_counts.max() > class_counts.sum()
        return Metric.BALANCED_ACCURACY if is_dominated else Metric.ACCURACY
    return Metric.AUC if class_counts.max() > 2 * class_counts.min() else Metric.ACCURACY


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts with true classes as rows."""
    pairs = truth.astype(np.intp) * classes + predicted
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


@stored("metric classes scored positive")
class Scorer:
    """A metric for one set of classes. Means over classes cover `scored` only."""

    metric: Metric
    classes: int
    scored: tuple[int, ...]
    positive: int

    def predictions(
        self, truth: Ints, probabilities: Floats, called: Ints | None = None
    ) -> Predictions:
        return Predictions(truth, probabilities, self.scored, self.positive, called)

    def __call__(self, truth: Ints, probabilities: Floats) -> float:
        return MEASURES[self.metric].of(self.predictions(truth, probabilities)).value

    def guessing(self, truth: Ints, largest_class: int) -> float:
        """The score of the best rule that ignores the inputs."""
        if self.metric is Metric.F_SCORE and self.classes > 2:
            # Guessing in the classes' proportions gives each class its proportion as its F-score.
            proportions = np.bincount(truth, minlength=self.classes)[[*self.scored]] / len(truth)
            return float(proportions[proportions > 0].mean()) if proportions.any() else np.nan
        always = self.positive if self.metric is Metric.F_SCORE else largest_class
        return self(
            truth, np.broadcast_to(np.eye(self.classes)[always], (len(truth), self.classes))
        )
