"""Start the analysis that a set of settings asks for."""

from typing import Any

from trainsize_engine.data.dataset import Dataset
from trainsize_engine.errors import InputError
from trainsize_engine.jobs import Job
from trainsize_engine.learning.workers import Workers
from trainsize_engine.sizing.sizing import Sizing, SizingSettings, size
from trainsize_engine.sizing.sweep import Sweep, SweepSettings, sweep

Settings = SizingSettings | SweepSettings
Result = Sizing | Sweep


def analyse(
    settings: Settings, dataset: Dataset | None, workers: Workers, earlier: Any = None
) -> Job[Result]:
    """`earlier` is a whole or stopped result on the same data. What still holds is reused."""
    if dataset is None:
        raise InputError("Open a table first.")
    match settings:
        case SizingSettings():
            return size(dataset, settings, workers, earlier)
        case SweepSettings():
            return sweep(dataset, settings, earlier)
