"""Compare the models of an evaluation with the test that suits its design."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation, per_evaluation
from trainsize_engine.questions.comparison.ranking import Pair, Ranking, rank, rank_table
from trainsize_engine.questions.comparison.settings import Design, Test
from trainsize_engine.stats.influence import group_deviations, stratified_error
from trainsize_engine.stats.measures import MEASURES, Metric
from trainsize_engine.stats.one_test_set import accuracy_difference, cochran_q, paired_error
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean, five_by_two, t_test
from trainsize_engine.stats.significance import Difference


def judge_models(evaluation: Evaluation) -> Ranking | None:
    """None where there is one model, or too little has been tested to compare."""
    scorer, inference, splits = evaluation.scorer, evaluation.inference, evaluation.splits
    sign = _sign(scorer.metric)
    scores = {name: sign * evaluation.score(name) for name in evaluation.models}
    if len(scores) < 2 or not evaluation.complete or any(map(math.isnan, scores.values())):
        return None
    if evaluation.design is Design.INDEPENDENT:
        table = sign * split_scores(evaluation)
        return rank_table(list(scores), table, inference, inference.within)
    overall = []
    if evaluation.design is Design.OVERLAPPING:
        if splits is None or splits[0] == splits[-1]:
            return None
    elif len(scores) > 2 and scorer.metric is Metric.ACCURACY and not evaluation.has_subjects:
        overall = [cochran_q(np.column_stack([correct(evaluation, name) for name in scores]))]
    return rank(scores, partial(_pair, evaluation), overall, inference, inference.within)


@per_evaluation
def split_scores(evaluation: Evaluation) -> Floats:
    """Shape (splits, models)."""
    assert evaluation.splits is not None
    parts = (evaluation.among(evaluation.splits == at) for at in np.unique(evaluation.splits))
    return np.array([[*map(part.score, evaluation.models)] for part in parts])


def correct(evaluation: Evaluation, model: str) -> Flags:
    flags: Flags = evaluation.predicted(model) == evaluation.truth
    return flags


def disagreements(first: Flags, second: Flags) -> tuple[int, int]:
    return int((first & ~second).sum()), int((second & ~first).sum())


def _pair(evaluation: Evaluation, first: str, second: str) -> Pair:
    is_overlapping = evaluation.design is Design.OVERLAPPING
    tests = _across_folds if is_overlapping else _on_one_set
    deciding, *others = tests(evaluation, first, second)
    agree = (evaluation.predicted(first) == evaluation.predicted(second)).all()
    return Pair(
        first,
        second,
        deciding,
        other_tests=tuple(other.significance for other in others),
        cases=evaluation.tested_rows,
        is_identical=bool(agree) and abs(deciding.value) < 1e-9,
    )


def _across_folds(evaluation: Evaluation, first: str, second: str) -> list[Difference]:
    assert evaluation.splits is not None
    gap, influence = _gap(evaluation, first, second, evaluation.scorer.metric)
    by_fold = gap + group_deviations(influence, evaluation.splits)
    estimate = _at_least_chance(evaluation, corrected_mean(by_fold, evaluation.test_over_train))
    corrected_t = t_test(Test.CORRECTED_T, estimate)
    if evaluation.inference.test is Test.FIVE_BY_TWO and len(by_fold) == 10:
        least_error = paired_error(0, 0, evaluation.tested_rows)
        return [five_by_two(by_fold.reshape(5, 2), least_error), corrected_t]
    return [corrected_t]


def _on_one_set(evaluation: Evaluation, first: str, second: str) -> list[Difference]:
    deciding = evaluation.scorer.metric
    if evaluation.has_subjects and evaluation.groups is not None:
        gap, influence = _gap(evaluation, first, second, deciding)
        by_subject = corrected_mean(gap + group_deviations(influence, evaluation.groups), 0)
        return [t_test("subjects-t", _at_least_chance(evaluation, by_subject))]
    metrics = [deciding, Metric.ACCURACY]
    if evaluation.models[first].ranks and evaluation.models[second].ranks:
        metrics.append(Metric.AUC)
    found = []
    for metric in dict.fromkeys(metrics):
        if metric is Metric.ACCURACY:
            counts = disagreements(correct(evaluation, first), correct(evaluation, second))
            found.append(accuracy_difference(*counts, evaluation.tested_rows))
            continue
        gap, influence = _gap(evaluation, first, second, metric)
        estimate = MeanEstimate(gap, stratified_error(influence, evaluation.truth), math.inf)
        if estimate.error < 1e-9:
            estimate = _at_least_chance(evaluation, estimate)
        if not math.isnan(gap):
            found.append(t_test(Test.DELONG if metric is Metric.AUC else "paired-z", estimate))
    return found


def _gap(evaluation: Evaluation, first: str, second: str, metric: Metric) -> tuple[float, Floats]:
    """The first model's lead, and each prediction's influence on it."""
    ours, theirs = (evaluation.measured(model, metric) for model in (first, second))
    sign = _sign(metric)
    return sign * (ours.value - theirs.value), sign * (ours.influence() - theirs.influence())


def _sign(metric: Metric) -> int:
    return 1 if MEASURES[metric].higher_is_better else -1


def _at_least_chance(evaluation: Evaluation, estimate: MeanEstimate) -> MeanEstimate:
    """Agreeing on a few rows does not prove that two models always agree."""
    return replace(estimate, error=max(estimate.error, paired_error(0, 0, evaluation.tested_rows)))
