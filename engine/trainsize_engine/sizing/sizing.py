"""The main job: the sweep and, where there is a target, the learning curves."""

from dataclasses import dataclass, field, replace

from trainsize_engine.data.dataset import Dataset
from trainsize_engine.jobs import Job, part
from trainsize_engine.learning.problem import check_learnable
from trainsize_engine.learning.workers import Workers
from trainsize_engine.sizing.curves import Curves, CurveSettings
from trainsize_engine.sizing.measuring import measure_curves
from trainsize_engine.sizing.sweep import Sweep, SweepSettings, sweep


@dataclass(frozen=True)
class SizingSettings:
    curves: CurveSettings = field(default_factory=CurveSettings)
    sweep: SweepSettings = field(default_factory=SweepSettings)


@dataclass(frozen=True, eq=False)
class Sizing:
    sweep: Sweep
    curves: Curves | None = None


def size(
    dataset: Dataset, settings: SizingSettings, workers: Workers, earlier: Sizing | None = None
) -> Job[Sizing]:
    sweeping = sweep(dataset, settings.sweep, earlier.sweep if earlier else None)
    if dataset.target is None:
        return Sizing((yield from part(sweeping, 0, 1, Sizing)))
    check_learnable(dataset)
    workers.executor()  # they start while the sweep runs
    measured = earlier.curves if earlier else None
    # Earlier curves stay in view, and are not lost if the run is stopped during the sweep.
    kept = replace(measured, complete=False) if measured else None
    swept = yield from part(sweeping, 0, 0.05, lambda partial: Sizing(partial, kept))
    measuring = measure_curves(dataset, settings.curves, workers, measured)
    return Sizing(swept, (yield from part(measuring, 0.05, 1, lambda c: Sizing(swept, c))))
