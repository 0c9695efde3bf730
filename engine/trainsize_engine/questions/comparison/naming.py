"""The labels and colours of an evaluation's models."""

import re
from itertools import cycle

from trainsize_engine.core import words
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


def class_name(evaluation: Evaluation, place: int | None = None) -> str:
    """The positive class by default, in quotes. One such as 1 or yes says nothing on its own."""
    name = evaluation.classes[evaluation.scorer.positive if place is None else place]
    if evaluation.target and re.fullmatch(r"(?i)[-+\d.]+|yes|no|true|false|[yntf]", name):
        return words.quoted(f"{words.shortened(evaluation.target, 22)} = {name}")
    return words.quoted(name, 30)
