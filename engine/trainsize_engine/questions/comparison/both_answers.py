"""While a doubt about a leak is open, give the score under both of its answers."""

from collections.abc import Sequence
from dataclasses import replace

from trainsize_engine.core.jobs import Job, part
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.execution.workers import Workers
from trainsize_engine.models.entries import Entry
from trainsize_engine.questions.comparison.evaluation import Evaluation, OtherScore
from trainsize_engine.questions.comparison.run import evaluate
from trainsize_engine.questions.comparison.settings import ComparisonSettings
from trainsize_engine.stats.measures import Metric

# The topic of a doubt, the other answer to it, and the role that that gives.
_OTHER_ANSWERS = (("strong", "without", Role.IGNORED), ("time", "with", Role.FEATURE))


def compare(
    dataset: Dataset, settings: ComparisonSettings, workers: Workers, earlier: Evaluation | None
) -> Job[Evaluation]:
    """An evaluation, with the other scores of its best model."""
    others = _other_datasets(dataset)
    share = len(settings.models) / (len(settings.models) + len(others))
    result = yield from part(evaluate(dataset, settings, workers, earlier), 0, share)
    best = max(result.models, key=result.score)
    alone = tuple(entry for entry in settings.models if entry.key == best)
    job = _scores(
        others, replace(settings, models=alone), result.scorer.metric, result.score(best), workers
    )
    return replace(result, other_scores=(yield from part(job, share, 1)))


def other_scores(
    dataset: Dataset, model: str, metric: Metric, workers: Workers
) -> Job[tuple[OtherScore, ...]]:
    """For a result from shuffled rows, also the score on the latest rows where that is lower."""
    shuffled = replace(dataset, ordered_by=None)
    others = _other_datasets(shuffled)
    others += [("later", (dataset.ordered_by,), dataset)] if dataset.ordered_by else []
    if not others:
        return ()
    settings = ComparisonSettings(
        (Entry(model),),
        metric,
    )
    usual = yield from part(evaluate(shuffled, settings, workers), 0, 0.5, _unseen)
    return (yield from part(_scores(others, settings, metric, usual.score(model), workers), 0.5, 1))


def _other_datasets(dataset: Dataset) -> list[tuple[str, tuple[str, ...], Dataset]]:
    found = []
    for topic, other, role in _OTHER_ANSWERS:
        asked = [d for d in dataset.doubts if d.topic == topic and not d.is_answered]
        if names := tuple(name for doubt in asked for name in doubt.columns):
            roles = dataset.roles | dict.fromkeys(names, role)
            found.append((other, names, replace(dataset, roles=roles)))
    return found


def _scores(
    others: Sequence[tuple[str, tuple[str, ...], Dataset]],
    settings: ComparisonSettings,
    metric: Metric,
    usual: float,
    workers: Workers,
) -> Job[tuple[OtherScore, ...]]:
    found = []
    for at, (topic, names, dataset) in enumerate(others):
        job = evaluate(dataset, replace(settings, metric=metric), workers)
        result = yield from part(job, at / len(others), (at + 1) / len(others), _unseen)
        found.append(OtherScore(topic, names, metric, usual, result.score(settings.models[0].key)))
    return tuple(found)


def _unseen(partial: object) -> None:
    """These runs must not take the place of the one on show."""
