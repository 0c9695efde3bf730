"""Start the analysis that a set of settings asks for."""

from functools import partial
from typing import Any

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, single_step
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Workers
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.collecting.run import Collecting, CollectingSettings, collect
from trainsize_engine.questions.comparison import elsewhere
from trainsize_engine.questions.comparison.elsewhere import ScoreTable
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.run import evaluate, plan_for, split_seconds
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    Counts,
    PredictionsSettings,
    ScoresSettings,
)
from trainsize_engine.questions.planning.calculators import Plan, PlanSettings, calculate
from trainsize_engine.questions.representative_size.run import Sweep, SweepSettings, sweep
from trainsize_engine.questions.rows_needed.measuring import curve_seconds
from trainsize_engine.questions.rows_needed.outlook import (
    Forecasts,
    ForecastSettings,
    forecast_table,
)
from trainsize_engine.questions.rows_needed.run import Sizing, SizingSettings, size
from trainsize_engine.questions.simulated_population.run import (
    Population,
    PopulationSettings,
    simulate_population,
)

Settings = (
    SizingSettings
    | SweepSettings
    | ComparisonSettings
    | PredictionsSettings
    | ScoresSettings
    | Counts
    | CollectingSettings
    | PopulationSettings
    | ForecastSettings
    | PlanSettings
)
Result = Sizing | Sweep | Evaluation | ScoreTable | Collecting | Population | Forecasts | Plan

_SLOW_SECONDS = 120


def analyse(
    settings: Settings, dataset: Dataset | None, workers: Workers, earlier: Any = None
) -> Job[Result]:
    """`earlier` is a whole or stopped result on the same data. What still holds is reused."""
    if isinstance(settings, Counts):
        return single_step("Counting", partial(elsewhere.read_counts, settings))
    if isinstance(settings, PlanSettings):
        return single_step("Calculating", partial(calculate, settings))
    if isinstance(settings, PopulationSettings):
        return simulate_population(settings)
    if dataset is None:
        raise InputError("Open a table first.")
    match settings:
        case SizingSettings():
            return size(dataset, settings, workers, earlier)
        case SweepSettings():
            return sweep(dataset, settings, earlier)
        case CollectingSettings():
            return collect(dataset, settings, earlier)
        case ForecastSettings():
            return single_step("Forecasting", partial(forecast_table, dataset.table, settings))
        case ComparisonSettings():
            return evaluate(dataset, settings, workers, earlier)
        case PredictionsSettings():
            return single_step("Scoring", partial(elsewhere.read_predictions, dataset, settings))
        case ScoresSettings():
            return single_step("Ranking", partial(elsewhere.read_scores, dataset, settings))


def slow_warning(settings: Settings, dataset: Dataset | None, workers: Workers) -> str | None:
    """Names the models that will take minutes on this table."""
    seconds: dict[str, float] = {}
    if dataset is None or dataset.classes is None:
        return None
    if isinstance(settings, ComparisonSettings):
        plan = plan_for(dataset, settings)
        fits = plan.folds * plan.repeats
        seconds = {
            entry.label: split_seconds(dataset, settings, plan, entry)
            * max(fits / workers.count, 1)
            for entry in settings.models
        }
    elif isinstance(settings, SizingSettings):
        seconds = {
            MODELS[name].label: curve_seconds(dataset, settings.curves, name) / workers.count
            for name in settings.curves.models
        }
    slow = [
        f"{name} (about {words.duration(s)})" for name, s in seconds.items() if s > _SLOW_SECONDS
    ]
    return f"Slow on a table of this size: {words.listed(slow)}." if slow else None
