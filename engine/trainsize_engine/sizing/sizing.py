"""The main job: the sweep and, where there is a target, the learning curves."""

from dataclasses import dataclass, field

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


def size(dataset: Dataset, settings: SizingSettings, workers: Workers) -> Job[Sizing]:
    if dataset.target is None:
        return Sizing((yield from part(sweep(dataset, settings.sweep), 0, 1, Sizing)))
    check_learnable(dataset)
    workers.executor()  # they start while the sweep runs
    swept = yield from part(sweep(dataset, settings.sweep), 0, 0.05, Sizing)
    measuring = measure_curves(dataset, settings.curves, workers)
    return Sizing(swept, (yield from part(measuring, 0.05, 1, lambda c: Sizing(swept, c))))
