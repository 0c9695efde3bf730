"""Turn counts into the predictions that they count."""

import numpy as np

from trainsize_engine.questions.comparison import Evaluation, Predicted
from trainsize_engine.questions.given_counts.settings import Counts, ErrorCounts, MatrixCounts
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer


def read_counts(counts: Counts) -> Evaluation:
    classes: tuple[str, ...] = ()
    if isinstance(counts, MatrixCounts):
        size = len(counts.matrix)
        usual = (
            ("Positive", "Negative") if size == 2 else tuple(f"Class {n + 1}" for n in range(size))
        )
        classes = counts.classes or usual
        truth, predicted = np.divmod(np.repeat(np.arange(size**2), np.ravel(counts.matrix)), size)
        by_model = {"The model": predicted}
    elif isinstance(counts, ErrorCounts):
        truth = np.zeros(counts.rows, np.intp)
        by_model = {"The model": (np.arange(counts.rows) < counts.errors).astype(np.intp)}
    else:
        cells = [counts.both_right, counts.only_first, counts.only_second, counts.both_wrong]
        truth = np.zeros(sum(cells), np.intp)
        by_model = {
            "Model A": np.repeat([0, 0, 1, 1], cells),
            "Model B": np.repeat([0, 1, 0, 1], cells),
        }
    size = max(len(classes), 2)
    models = {
        name: Predicted(np.eye(size, dtype=np.float32)[predicted], ranks=False, calibrated=False)
        for name, predicted in by_model.items()
    }
    scorer = Scorer(Metric.ACCURACY, size, tuple(range(size)), 0)
    return Evaluation(counts.inference, classes, scorer, truth, rows=None, models=models)
