"""Compare the models of an evaluation with the test that suits its design."""

import math
from dataclasses import replace

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.ranking import Pair, Ranking, rank, rank_table
from trainsize_engine.questions.comparison.settings import Design, Test
from trainsize_engine.stats.measures import Measures, part_deviations, stratified_error
from trainsize_engine.stats.one_test_set import accuracy_difference, cochran_q, mcnemar
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean, five_by_two, t_test
from trainsize_engine.stats.scores import Metric
from trainsize_engine.stats.significance import Significance


def judge_models(evaluation: Evaluation, measures: dict[str, Measures]) -> Ranking | None:
    """None where there is one model, or too little was tested to compare."""
    metric, inference = evaluation.scorer.metric, evaluation.settings.inference
    scores = {name: own.of(metric).value for name, own in measures.items()}
    if len(scores) < 2 or any(map(math.isnan, scores.values())):
        return None
    if evaluation.design is Design.INDEPENDENT:
        assert evaluation.splits is not None
        table = [
            [
                evaluation.measures(name, evaluation.splits == block).of(metric).value
                for name in scores
            ]
            for block in np.unique(evaluation.splits)
        ]
        return rank_table(list(scores), np.array(table), inference, inference.within)
    judge = _Judge(evaluation, measures)
    if evaluation.design is Design.OVERLAPPING:
        assert evaluation.splits is not None
        if evaluation.splits[0] == evaluation.splits[-1]:
            return None
        return rank(scores, judge.across_folds, (), inference, inference.within)
    overall = []
    if len(scores) > 2 and metric is Metric.ACCURACY and not evaluation.has_subjects:
        overall = [cochran_q(np.column_stack(list(judge.correct.values())))]
    return rank(scores, judge.on_one_set, overall, inference, inference.within)


def disagreements(first: Flags, second: Flags) -> tuple[int, int]:
    return int((first & ~second).sum()), int((second & ~first).sum())


class _Judge:
    def __init__(self, evaluation: Evaluation, measures: dict[str, Measures]) -> None:
        self.evaluation, self.measures = evaluation, measures
        self.metric, self.rows = evaluation.scorer.metric, evaluation.tested_rows
        self.correct = {name: own.predicted == own.truth for name, own in measures.items()}
        self._influences: dict[tuple[str, Metric], Floats] = {}

    def across_folds(self, first: str, second: str) -> Pair:
        evaluation = self.evaluation
        assert evaluation.splits is not None
        gap, pull = self._difference(first, second, self.metric)
        by_fold = gap + part_deviations(pull, evaluation.splits)
        estimate = self._at_least_chance(corrected_mean(by_fold, evaluation.test_over_train))
        tests = [t_test("Corrected paired t", estimate)]
        if evaluation.settings.inference.test is Test.FIVE_BY_TWO and len(by_fold) == 10:
            tests.insert(0, five_by_two(by_fold.reshape(5, 2)))
        return self._pair(first, second, estimate, tests)

    def on_one_set(self, first: str, second: str) -> Pair:
        evaluation = self.evaluation
        gap, pull = self._difference(first, second, self.metric)
        if evaluation.has_subjects and evaluation.units is not None:
            by_subject = corrected_mean(gap + part_deviations(pull, evaluation.units), 0)
            estimate = self._at_least_chance(by_subject)
            return self._pair(first, second, estimate, [t_test("Paired t over subjects", estimate)])
        counts = disagreements(self.correct[first], self.correct[second])
        found = {Metric.ACCURACY: (accuracy_difference(*counts, self.rows), mcnemar(*counts))}
        ranks = evaluation.models[first].ranks and evaluation.models[second].ranks
        for metric in {self.metric, *([Metric.AUC] if ranks else [])} - {Metric.ACCURACY}:
            gap, pull = self._difference(first, second, metric)
            if not math.isnan(gap):
                estimate = MeanEstimate(gap, stratified_error(pull, evaluation.truth), math.inf)
                if estimate.error < 1e-9:
                    estimate = self._at_least_chance(estimate)
                found[metric] = (
                    estimate,
                    t_test("DeLong" if metric is Metric.AUC else "Paired z", estimate),
                )
        estimate, deciding = found.pop(self.metric)
        return self._pair(
            first, second, estimate, [deciding, *(test for _, test in found.values())]
        )

    def _difference(self, first: str, second: str, metric: Metric) -> tuple[float, Floats]:
        for name in (first, second):
            if (name, metric) not in self._influences:
                self._influences[name, metric] = self.measures[name].of(metric).influence()
        gap = self.measures[first].of(metric).value - self.measures[second].of(metric).value
        return gap, self._influences[first, metric] - self._influences[second, metric]

    def _at_least_chance(self, estimate: MeanEstimate) -> MeanEstimate:
        """Agreeing on a few rows does not prove that two models always agree."""
        return replace(
            estimate, error=max(estimate.error, accuracy_difference(0, 0, self.rows).error)
        )

    def _pair(
        self, first: str, second: str, estimate: MeanEstimate, tests: list[Significance]
    ) -> Pair:
        agree = (self.measures[first].predicted == self.measures[second].predicted).all()
        return Pair(
            first,
            second,
            estimate,
            tuple(tests),
            self.rows,
            bool(agree) and abs(estimate.mean) < 1e-9,
        )
