"""The main job: the sweep and, where there is a target, the learning curves."""

from dataclasses import dataclass, field, replace

from trainsize_engine.core.jobs import Job, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.features.problem import check_learnable
from trainsize_engine.questions.representative_size.run import Sweep, SweepSettings, sweep
from trainsize_engine.questions.rows_needed.curves import Curves, CurveSettings
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.outlook import Goal, Outlook, outlook_of
from trainsize_engine.questions.rows_needed.verdict import Verdict, judge


@dataclass(frozen=True)
class SizingSettings:
    """With a `goal`, even an empty one, the table is a pilot and is always forecast."""

    curves: CurveSettings = field(default_factory=CurveSettings)
    sweep: SweepSettings = field(default_factory=SweepSettings)
    goal: Goal | None = None


@dataclass(frozen=True, eq=False)
class Sizing:
    sweep: Sweep
    curves: Curves | None = None
    outlook: Outlook | None = None
    goal: Goal | None = None


def size(
    dataset: Dataset, settings: SizingSettings, workers: Workers, earlier: Sizing | None = None
) -> Job[Sizing]:
    sweeping = sweep(dataset, settings.sweep, earlier.sweep if earlier else None)
    if dataset.target is None and settings.goal is None:
        return Sizing((yield from part(sweeping, 0, 1, Sizing)))
    check_learnable(dataset)
    workers.executor()  # they start while the sweep runs
    measured = earlier.curves if earlier else None
    # Earlier curves stay in view, and are not lost if the run is stopped during the sweep.
    kept = replace(measured, complete=False) if measured else None
    swept = yield from part(sweeping, 0, 0.05, lambda partial: Sizing(partial, kept))
    measuring = measure_curves(dataset, settings.curves, workers, measured)
    curves = yield from part(measuring, 0.05, 1, lambda partial: Sizing(swept, partial))
    answer = judge(curves)
    is_rising = answer is not None and answer.verdict is Verdict.MORE_HELPS
    return Sizing(
        swept, curves, outlook_of(curves) if is_rising or settings.goal else None, settings.goal
    )
