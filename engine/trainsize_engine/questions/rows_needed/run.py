"""The main job: the sweep and, where there is a target, the learning curves."""

from dataclasses import replace
from functools import cached_property

from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.features.problem import check_learnable
from trainsize_engine.questions.comparison import OtherScore, Review, other_scores, review_labels
from trainsize_engine.questions.representative_size import Sweep, sweep
from trainsize_engine.questions.rows_needed.advice import Advice, advise
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.outlook import Outlook
from trainsize_engine.questions.rows_needed.settings import Goal, SizingSettings
from trainsize_engine.questions.rows_needed.verdict import Verdict


@stored("sweep curves goal other_scores review", eq=False)
class Sizing:
    sweep: Sweep
    curves: Curves | None = None
    goal: Goal | None = None
    other_scores: tuple[OtherScore, ...] = ()
    review: Review | None = None

    @cached_property
    def advice(self) -> Advice | None:
        return advise(self.curves) if self.curves and self.curves.complete else None

    @property
    def outlook(self) -> Outlook | None:
        """Where the rows are enough, only for those who ask."""
        if self.advice is None or (self.advice.verdict is Verdict.ENOUGH and self.goal is None):
            return None
        return self.advice.outlook


def size(
    dataset: Dataset, settings: SizingSettings, workers: Workers, earlier: Sizing | None = None
) -> Job[Sizing]:
    sweeping = sweep(dataset, settings.sweep, earlier.sweep if earlier else None)
    goal = settings.goal if settings.pilot or settings.goal != Goal() else None
    if dataset.target is None and goal is None:
        return Sizing((yield from part(sweeping, 0, 1, Sizing)))
    check_learnable(dataset)
    workers.executor()  # they start while the sweep runs
    measured = earlier.curves if earlier else None
    # Earlier curves stay in view, and are not lost if the run is stopped during the sweep.
    kept = replace(measured, complete=False) if measured else None
    swept = yield from part(sweeping, 0, 0.05, lambda partial: Sizing(partial, kept))
    measuring = measure_curves(dataset, settings.curves, workers, measured)
    curves = yield from part(measuring, 0.05, 0.99, lambda partial: Sizing(swept, partial))
    result = Sizing(swept, curves, goal)
    if result.advice is None:
        return result
    model = result.advice.measured.best_model
    others = yield from part(other_scores(dataset, model, curves.metric, workers), 0.99, 0.99)
    result = replace(result, other_scores=others, review=earlier.review if earlier else None)
    if dataset.contents and result.advice and result.advice.need and result.review is None:
        yield Update(0.99, "Checking the labels", result, is_milestone=True)
        job = review_labels(dataset, model, settings.curves.seed, workers)
        result = replace(result, review=(yield from part(job, 0.99, 1)))
    return result
