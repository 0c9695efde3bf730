"""What each score is called, and how it is spelled."""

from trainsize_engine.cards.card import Cell, decimal, percent
from trainsize_engine.cards.chart import Axis
from trainsize_engine.core import words
from trainsize_engine.stats.measures import MEASURES, Metric


def in_sentence(label: str) -> str:
    if label.startswith("Pretrained model"):
        return f"the p{label[1:]}"
    is_name = label.startswith("Bayes") or not label[1:2].islower()
    return label if is_name else label[:1].lower() + label[1:]


NAMES = {metric: in_sentence(MEASURES[metric].label) for metric in Metric}
AUC_SCALE = "AUC runs from 0.5 for guessing to 1 for perfect, and a point is 0.01."


def score_cell(measure: str, value: float | None) -> Cell:
    return percent(value) if MEASURES[measure].is_percentage else decimal(value)


def rounded_score(metric: str, value: float) -> str:
    """Two digits, or three near the top of the scale."""
    more = int(value > 0.985)
    return f"{value:.{more}%}" if MEASURES[metric].is_percentage else f"{value:.{2 + more}f}"


def score_text(metric: Metric, value: float) -> str:
    return f"{NAMES[metric]} {score_cell(metric, value)}"


def score_axis(metric: Metric) -> Axis:
    return Axis(MEASURES[metric].label, percent=MEASURES[metric].is_percentage)


def in_subjects(rows: float, rows_per_subject: float | None) -> str:
    """What follows a number of rows where the table has subjects."""
    if rows_per_subject is None:
        return ""
    return f" ({words.count(words.round_up(rows / rows_per_subject), 'subject')})"


def training_faults(failures: dict[str, str], unconverged: dict[str, int]) -> list[str]:
    """By the models' labels: why each failed, and how many of its fits did not converge."""
    return [f"{label} could not be trained: {reason}." for label, reason in failures.items()] + [
        f"{label} did not converge in {words.count(fits, 'fit')}, so its score may be too low."
        for label, fits in unconverged.items()
        if fits
    ]
