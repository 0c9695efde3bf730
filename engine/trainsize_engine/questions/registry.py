"""Every question, in the order of the window."""

from importlib import import_module
from typing import Any

from trainsize_engine.core import words
from trainsize_engine.core.jobs import Job
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.questions.question import AnyQuestion, Given

_FOLDERS = (
    "rows_needed",
    "forecast",
    "collecting",
    "planning",
    "simulated_population",
    "representative_size",
    "comparison",
    "given_predictions",
    "given_scores",
    "given_counts",
)
QUESTIONS: tuple[AnyQuestion, ...] = tuple(
    question for name in _FOLDERS for question in import_module(f"{__package__}.{name}").QUESTIONS
)
BY_TAG = {question.tag: question for question in reversed(QUESTIONS)}

_SLOW_SECONDS = 120


def question_for(settings: object) -> AnyQuestion:
    return next(question for question in QUESTIONS if question.fits(settings))


def analyse(
    settings: object, dataset: Dataset | None, workers: Workers, earlier: Any = None
) -> Job[Any]:
    return question_for(settings).run(settings, Given(dataset, workers, earlier))


def slow_warning(settings: object, dataset: Dataset | None, workers: Workers) -> str | None:
    """Names the models that will take minutes on this table."""
    costs = question_for(settings).costs
    if costs is None or dataset is None or dataset.classes is None:
        return None
    slow = [
        f"{name} (about {words.duration(seconds)})"
        for name, seconds in costs(settings, dataset, workers.count).items()
        if seconds > _SLOW_SECONDS
    ]
    return f"Slow on a table of this size: {words.listed(slow)}." if slow else None
