"""The labels and colours of an evaluation's models."""

from itertools import cycle

from trainsize_engine.models.registry import PALETTE, distinct_colours
from trainsize_engine.questions.comparison.evaluation import Evaluation


def labels(evaluation: Evaluation) -> dict[str, str]:
    entries = evaluation.settings.models if evaluation.settings else ()
    return {name: name for name in evaluation.models} | {e.key: e.label for e in entries}


def colours(evaluation: Evaluation) -> dict[str, str]:
    if evaluation.settings is None:
        return dict(zip(evaluation.models, cycle(PALETTE)))
    models = {entry.key: entry.model for entry in evaluation.settings.models}
    return dict(zip(models, distinct_colours(models.values()), strict=True))
