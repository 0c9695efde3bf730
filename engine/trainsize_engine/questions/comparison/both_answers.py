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


def with_other_scores(
    dataset: Dataset, result: Evaluation, model: str, workers: Workers, earlier: Evaluation | None
) -> Job[Evaluation]:
    assert result.settings is not None
    others, metric, usual = _other_datasets(dataset), result.scorer.metric, result.score(model)
    known = earlier.other_scores if earlier and result.is_trained_like(earlier) else ()
    if [(s.topic, s.columns, s.metric, s.usual) for s in known] != [
        (topic, names, metric, usual) for topic, names, _ in others
    ]:
        alone = tuple(entry for entry in result.settings.models if entry.key == model)
        known = yield from _scores(
            others, replace(result.settings, models=alone), metric, usual, workers
        )
    return replace(result, other_scores=known)


def other_scores(
    dataset: Dataset, model: str, metric: Metric, workers: Workers
) -> Job[tuple[OtherScore, ...]]:
    """For a result from shuffled rows, also the score on the latest rows where that is lower."""
    shuffled = replace(dataset, ordered_by=None)
    others = _other_datasets(shuffled)
    others += [("later", (dataset.ordered_by,), dataset)] if dataset.ordered_by else []
    if not others:
        return ()
    settings = ComparisonSettings((Entry(model),), metric)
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
