"""The whole comparison: first the verdict, and then the slower findings."""

from dataclasses import replace

from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.questions.comparison.both_answers import with_other_scores
from trainsize_engine.questions.comparison.cases import describe_cases
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.findings import with_findings
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.run import predict_splits
from trainsize_engine.questions.comparison.setting_up import set_up
from trainsize_engine.questions.comparison.settings import ComparisonSettings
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
    return replace(result, cases=cases, subgroups=subgroups, pending=False)
