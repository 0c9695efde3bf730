"""What each score is called, and how it is spelled."""

from trainsize_engine.cards.card import Cell, decimal, percent
from trainsize_engine.cards.chart import Axis
from trainsize_engine.core import words
from trainsize_engine.stats.scores import Metric

NAMES = {
    Metric.ACCURACY: "accuracy",
    Metric.AUC: "AUC",
    Metric.BALANCED_ACCURACY: "balanced accuracy",
    Metric.F_SCORE: "F-score",
}
CHOICES = {
    Metric.ACCURACY: "Share correct (accuracy)",
    Metric.AUC: "Ranking quality (AUC)",
    Metric.BALANCED_ACCURACY: "Balanced accuracy",
    Metric.F_SCORE: "F-score",
}
_PERCENTAGES = (Metric.ACCURACY, Metric.BALANCED_ACCURACY)


def in_sentence(label: str) -> str:
    return label if label.startswith("Bayes") else label[:1].lower() + label[1:]


def score_cell(metric: Metric, value: float | None) -> Cell:
    return percent(value) if metric in _PERCENTAGES else decimal(value)


def score_text(metric: Metric, value: float) -> str:
    return f"{NAMES[metric]} {score_cell(metric, value)}"


def score_axis(metric: Metric) -> Axis:
    return Axis(words.capitalised(NAMES[metric]), percent=metric in _PERCENTAGES)


def in_subjects(rows: float, rows_per_subject: float | None) -> str:
    """What follows a number of rows where the table has subjects."""
    if rows_per_subject is None:
        return ""
    return f" ({words.count(words.round_up(rows / rows_per_subject), 'subject')})"
