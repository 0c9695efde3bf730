"""The whole comparison: first the verdict, and then the slower findings."""

from dataclasses import replace

from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.models.entries import Entry
from trainsize_engine.questions.comparison.both_answers import with_other_scores
from trainsize_engine.questions.comparison.cases import describe_cases
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.findings import with_findings
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.review import Review
from trainsize_engine.questions.comparison.run import evaluate, predict_splits
from trainsize_engine.questions.comparison.setting_up import group_count, set_up
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Scheme, Splitting
from trainsize_engine.questions.comparison.subgroups import Subgroups


def compare(
    dataset: Dataset, settings: ComparisonSettings, workers: Workers, earlier: Evaluation | None
) -> Job[Evaluation]:
    ready = yield from part(set_up(dataset, settings), 0, 0.02)
    share = 0.95 * len(ready.splits) / (len(ready.splits) + 1)
    result = yield from part(predict_splits(ready, workers, earlier), 0.02, share)
    result = replace(result, pending=True)
    model = recommend(result).model
    others = with_other_scores(dataset, result, model, workers, earlier)
    result = yield from part(others, share, share)
    if earlier is None or not earlier.is_settled or not result.is_trained_like(earlier):
        yield Update(share, "Training on all rows", result, is_milestone=True)
    result = yield from part(with_findings(ready, result, model, workers, earlier), share, 0.99)
    cases = earlier and earlier.cases
    cases = cases or (yield from part(describe_cases(dataset), 0.99, 1))
    column = ready.dataset.table.column(settings.by) if settings.by else None
    subgroups = Subgroups.of(column, ready.table_rows(result)) if column else None
    review = _review(dataset, result, model) if dataset.contents else None
    return replace(result, cases=cases, subgroups=subgroups, review=review, pending=False)


def review_labels(dataset: Dataset, model: str, seed: int, workers: Workers) -> Job[Review | None]:
    """From one cross-validation."""
    rows, groups = len(dataset.used_rows), group_count(dataset)
    splitting = Splitting(Scheme.KFOLD, min(groups, 4 if rows < 20_000 else 2), seed=seed)
    job = evaluate(dataset, ComparisonSettings((Entry(model),), splitting=splitting), workers)
    return _review(dataset, (yield from part(job, 0, 1, lambda partial: None)), model)


def _review(dataset: Dataset, result: Evaluation, model: str) -> Review | None:
    own, classes = result.models[model], dataset.require_classes()
    if result.rows is None or result.test_file or not own.calibrated:
        return None
    known = (result.rows, result.truth, result.predicted(model), own.probabilities)
    return Review.of(classes.names, classes.counts, *known)
