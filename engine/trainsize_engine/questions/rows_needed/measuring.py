"""Measure learning curves, spending fits where they can change the answer."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Failure, Shared, Workers
from trainsize_engine.features.problem import Problem, make_problem, prepared
from trainsize_engine.models.base import Work
from trainsize_engine.models.registry import MODELS, check_trainable
from trainsize_engine.questions.rows_needed.curves import Curve, Curves
from trainsize_engine.questions.rows_needed.makeup import makeup_of
from trainsize_engine.questions.rows_needed.metric import choose_metric
from trainsize_engine.questions.rows_needed.projection import measured_share
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.signal import link_p
from trainsize_engine.questions.rows_needed.sizes import (
    choose_sizes,
    choose_test_rows,
    find_obstacle,
)
from trainsize_engine.questions.rows_needed.trial import ROUND, Trial, TrialScores, run_trial
from trainsize_engine.questions.rows_needed.verdict import Answer, Verdict, judge
from trainsize_engine.stats.curves import smooth
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.overlap import corrected_mean

_MOST_VALUES = 40_000_000  # of a larger table, a random part is used
_MOST_REPEATS = 60
_ALWAYS_UP_TO = 50_000  # rows; beyond this, a curve grows only while it still rises
_QUICK_FIT = 0.75  # estimated seconds; a slower fit is made only if it can matter
_SLOW_REPEAT = 4.0  # estimated seconds; fewer such repeats are made at first, given many test rows
_REFINING_BUDGET = 30.0  # estimated seconds of one core for repeats beyond the first round


def measure_curves(
    dataset: Dataset, settings: CurveSettings, workers: Workers, earlier: Curves | None = None
) -> Job[Curves]:
    """Fits that `earlier` holds for the same data are not made again."""
    yield Update(0, "Preparing the rows")
    columns = max(len(dataset.inputs), 1)
    named_rows = 2 * max(settings.sizes or [0]) + (settings.test_rows or 0)
    most_rows = max(_MOST_VALUES // columns, named_rows, 5000)
    yield from prepared(dataset)
    check_trainable(settings.models, dataset)
    problem = make_problem(dataset, most_rows, settings.seed)
    require(
        problem.group_count > 1,
        "All rows are of one subject, so none is left to test on. Choose another subject column.",
    )
    with workers.share(problem) as shared:
        metric = settings.metric
        if earlier and replace(earlier.settings, within=settings.within) == settings:
            metric = earlier.metric
        metric = metric or (yield from choose_metric(problem, settings, workers, shared))
        run = _Run(dataset, problem, settings, metric, workers, shared)
        run.reuse(earlier)
        yield from run.grow()
        if settings.repeats is None:
            yield from run.refine()
    curves = run.snapshot()
    if (answer := judge(curves)) and not answer.signal.is_clear:
        found = yield from part(link_p(problem, bool(dataset.subjects)), 0.97, 1)
        curves = replace(curves, link_p=found)
    return replace(curves, complete=True)


def curve_seconds(dataset: Dataset, settings: CurveSettings, model: str) -> float:
    """About how long the first repeats of one model's curve take, on one core."""
    rows, classes = len(dataset.used_rows), len(dataset.require_classes().names)
    largest, test_rows = min(rows - rows // ROUND, _ALWAYS_UP_TO), min(rows // ROUND, 10_000)
    sizes = settings.sizes or [largest >> halvings for halvings in range(8)]
    works = (Work.of(dataset.levels, classes, size, test_rows) for size in sizes)
    return (settings.repeats or ROUND) * sum(map(MODELS[model].seconds, works))


class _Run:
    """The scores so far, and the choice of what to fit next. It never looks at a clock."""

    def __init__(
        self,
        dataset: Dataset,
        problem: Problem,
        settings: CurveSettings,
        metric: Metric,
        workers: Workers,
        shared: Shared,
    ) -> None:
        self.problem, self.settings, self.workers, self.shared = problem, settings, workers, shared
        self.scorer = problem.scorer(metric)
        self.test_rows = choose_test_rows(problem, settings, self.scorer)
        self.sizes = choose_sizes(problem, settings, self.test_rows)
        models = tuple(dict.fromkeys(settings.models))
        shape = (settings.repeats or _MOST_REPEATS, len(self.sizes))
        names = dataset.require_classes().names

        def blank() -> dict[str, Curve]:
            return {name: Curve(np.full(shape, np.nan), np.full(shape, np.nan)) for name in models}

        self.curves = Curves(
            settings=settings,
            metric=self.scorer.metric,
            rows=len(dataset.used_rows),
            sampled_rows=len(problem),
            test_rows=self.test_rows,
            subjects=dataset.subjects,
            sizes=self.sizes,
            by_model=blank(),
            auc_by_model={} if self.scorer.metric is Metric.AUC else blank(),
            guessing=np.full(shape[0], np.nan),
            contenders=models,
            makeup=makeup_of(dataset),
            positive=names[problem.positive] if len(names) == 2 else None,
            unscored=tuple(n for at, n in enumerate(names) if at not in self.scorer.scored),
            obstacle=find_obstacle(problem, names),
        )
        self.seconds = {
            name: [
                MODELS[name].seconds(
                    Work.of(problem.examples.levels, len(names), size, self.test_rows)
                )
                for size in self.sizes.tolist()
            ]
            for name in models
        }
        is_slow = sum(map(sum, self.seconds.values())) > _SLOW_REPEAT and self.test_rows >= 2000
        self.is_costly = is_slow or len(problem) > _ALWAYS_UP_TO
        self.repeats = settings.repeats or (3 if self.is_costly else ROUND)
        self.shown = 0.0
        self.earlier: Curves | None = None

    def reuse(self, earlier: Curves | None) -> None:
        def basis(curves: Curves) -> tuple[object, ...]:
            return curves.metric, curves.sampled_rows, curves.test_rows, curves.settings.seed

        if earlier is not None and basis(earlier) == basis(self.curves):
            self.earlier = earlier

    def snapshot(self) -> Curves:
        curves, kept = self.curves, self.repeats
        return replace(
            curves,
            by_model={name: curve.first(kept) for name, curve in curves.by_model.items()},
            auc_by_model={name: curve.first(kept) for name, curve in curves.auc_by_model.items()},
            guessing=curves.guessing[:kept].copy(),
        )

    def grow(self) -> Job[None]:
        """The first repeats: all quick fits together, then a size at a time."""
        is_exact = self.settings.sizes is not None and self.settings.repeats is not None
        steps = range(len(self.sizes))
        reach = {
            name: sum(
                is_exact or at < 3 or (self.sizes[at] <= _ALWAYS_UP_TO and costs[at] <= _QUICK_FIT)
                for at in steps
            )
            for name, costs in self.seconds.items()
        }
        repeats = range(self.repeats)
        quick = [
            (name, r, at) for r in repeats for at in steps for name in reach if at < reach[name]
        ]
        yield from self._fit(quick, self._seconds_left(reach))
        for at in range(min(reach.values()), len(self.sizes)):
            self._keep([name for name in self.curves.contenders if self._may_matter(name, at)])
            behind = [name for name in self.curves.contenders if reach[name] <= at]
            if len(behind) == len(self.curves.contenders) and self._has_levelled_off():
                self.curves = replace(self.curves, levelled_off=True)
                return
            reach |= dict.fromkeys(behind, at + 1)
            yield from self._fit(
                [(name, r, at) for name in behind for r in repeats], self._seconds_left(reach)
            )

    def refine(self) -> Job[None]:
        """More rounds for the models near the top, until the answer is steady."""
        budget, reach = _REFINING_BUDGET, self.curves.reach
        while answer := judge(self.snapshot()):
            wanted = min(self._repeats_wanted(answer), _MOST_REPEATS)
            if wanted <= self.repeats:
                return
            near = [name for name in self.curves.contenders if self._is_near(name, answer)]
            added = range(self.repeats, (self.repeats // ROUND + 1) * ROUND)
            each = sum(sum(self.seconds[name][:reach]) for name in near)
            budget -= each * len(added)
            if budget < 0:
                return
            self._keep(near)
            self.repeats = added.stop
            later = min(each * (wanted - added.stop), budget)
            fits = [(name, r, at) for r in added for at in reversed(range(reach)) for name in near]
            yield from self._fit(fits, max(later, 0))

    def _fit(self, fits: Sequence[tuple[str, int, int]], seconds_after: float) -> Job[None]:
        trials = []
        for name, repeat, at in fits:
            size = int(self.sizes[at])
            trial = Trial(name, repeat, size, self.test_rows, self.scorer, self.settings.seed)
            if known := self.earlier and self.earlier.known(name, repeat, size):
                self._record(trial, known)
            else:
                trials.append(trial)
        if not trials:
            return
        yield Update(self.shown, "Training models", self.snapshot())
        shown, done = self.shown, 0.0
        total = sum(map(self._seconds, trials)) + seconds_after
        with closing(self.workers.run(run_trial, self.shared, trials)) as arrivals:
            for finished in arrivals:
                for trial, scores in finished:
                    done += self._seconds(trial)
                    if isinstance(scores, Failure):
                        self._fail(trial.model, scores.reason)
                    else:
                        self._record(trial, scores)
                self.shown = shown + (0.97 - shown) * done / total
                yield Update(self.shown, "Training models", self.snapshot() if finished else None)

    def _seconds(self, trial: Trial) -> float:
        return self.seconds[trial.model][np.searchsorted(self.sizes, trial.size)]

    def _record(self, trial: Trial, scores: TrialScores) -> None:
        curve, at = self.curves.by_model[trial.model], np.searchsorted(self.sizes, trial.size)
        curve.test[trial.repeat, at], curve.train[trial.repeat, at] = scores.test, scores.train
        aucs = self.curves.aucs[trial.model]
        aucs.test[trial.repeat, at], aucs.train[trial.repeat, at] = (
            scores.test_auc,
            scores.train_auc,
        )
        self.curves.guessing[trial.repeat] = scores.guessing
        if not scores.converged:
            fits = sorted([*curve.unconverged, (trial.repeat, trial.size)])
            self.curves.by_model[trial.model] = replace(curve, unconverged=tuple(fits))

    def _fail(self, name: str, reason: str) -> None:
        self.curves = replace(self.curves, failures={name: reason} | self.curves.failures)
        self._keep([other for other in self.curves.contenders if other != name])
        if not self.curves.contenders:
            raise InputError(f"{MODELS[name].label} could not be trained: {reason}.")

    def _keep(self, names: Sequence[str]) -> None:
        self.curves = replace(self.curves, contenders=tuple(names))

    def _seconds_left(self, reach: dict[str, int]) -> float:
        """A guess at the growth still to come: two more sizes of the quickest costly model."""
        ahead = [sum(self.seconds[name][reach[name] :][:2]) for name in self.curves.contenders]
        return self.repeats * float(np.median(ahead))

    def _may_matter(self, name: str, at: int) -> bool:
        """Whether a model that lacks size `at` could get near the top if it kept its pace."""
        curves = self.curves.by_model
        own = smooth(curves[name].mean())
        if curves[name].reach > at or len(own) < 3:
            return True
        others = (smooth(curves[other].mean()) for other in self.curves.contenders)
        leader = max((other for other in others if len(other)), key=np.max)
        # The top will have moved on too, by half its last gain if there are sizes to come.
        best = leader[-1] + (len(leader) < len(self.sizes)) * np.diff(leader[-2:]).sum() / 2
        pace = max(own[-1] - own[-2], (own[-1] - own[-3]) / 2)
        doublings = np.log2(self.sizes[-1] / self.sizes[len(own) - 1])
        # Its pace tells nothing of far larger sizes while it has room to learn.
        if doublings > 3.1 and np.nanmean(curves[name].train[:, len(own) - 1]) > best:
            return True
        top = curves[name].mean().max()
        return bool(top + pace * min(doublings, 3) >= best - self.settings.within)

    def _has_levelled_off(self) -> bool:
        """Whether the doublings that remain, at the present pace, could not add up to δ/2."""
        reach = self.curves.reach
        if reach < 3 or self.sizes[reach - 1] < _ALWAYS_UP_TO / 2:
            return False
        answer = judge(self.snapshot())
        if answer is None or answer.verdict is not Verdict.ENOUGH:
            return False
        doublings = min(np.log2(self.curves.rows / answer.largest), 3)
        for name in self.curves.contenders:
            own = smooth(self.curves.by_model[name].mean())
            pace = max(own[-1] - own[-2], (own[-1] - own[-3]) / 4)
            if own[-1] + pace * doublings > answer.best_score + self.settings.within / 2:
                return False
        return True

    def _is_near(self, name: str, answer: Answer) -> bool:
        curves, top = self.curves.by_model, self.curves.reach - 1
        behind = curves[answer.best_model].test[:, top] - curves[name].test[:, top]
        behind = behind[~np.isnan(behind)]
        if name == answer.model or not len(behind):
            return name == answer.model
        if not measured_share(answer.largest):
            return True  # the projection compares the models
        return corrected_mean(behind, 0).bound(0.025) < self.settings.within

    def _repeats_wanted(self, answer: Answer) -> int:
        within = self.settings.within
        # A small table's answer hangs on its rows, and further repeats do not steady it.
        if not measured_share(answer.largest) or not answer.is_sound:
            return 2 * ROUND
        if answer.verdict is Verdict.CANNOT_TELL:
            return 8 * ROUND
        # The further the gain is from δ, the less its exact value matters. The size has up to δ/4
        # to spare for what remains.
        allowed = max(within / (5 if self.is_costly else 8), (answer.gain.mean - within) / 4)
        return int(np.ceil(answer.repeats * (answer.wobble / allowed) ** 2))
