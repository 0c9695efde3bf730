"""A study with one run of every kind, on a table full of awkward text."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pyarrow as pa

from tests.tables import dataset_of, mixed
from trainsize_engine.core.jobs import finish
from trainsize_engine.models.notation import ENTRIES
from trainsize_engine.questions.collecting.settings import CollectingSettings
from trainsize_engine.questions.comparison.evaluation import View
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Scheme, Splitting
from trainsize_engine.questions.forecast.run import ForecastSettings
from trainsize_engine.questions.given_counts.settings import (
    DisagreementCounts,
    ErrorCounts,
    MatrixCounts,
)
from trainsize_engine.questions.given_predictions.settings import PredictionsSettings
from trainsize_engine.questions.given_scores.settings import ScoresSettings
from trainsize_engine.questions.planning import calculators
from trainsize_engine.questions.registry import analyse, question_for
from trainsize_engine.questions.representative_size.settings import SweepSettings
from trainsize_engine.questions.rows_needed.settings import CurveSettings, Goal, SizingSettings
from trainsize_engine.questions.simulated_population.settings import PopulationSettings
from trainsize_engine.study.record import Study, begin

AWKWARD = ("=1+1", "<b>bold</b>", "$x$ #let é", "Ωμέγα 数据")
FEW = SweepSettings(samples=30, sizes=(20, 40, 80))
EVERY_KIND = (
    SizingSettings(
        goal=Goal(0.9, 2.5),
        curves=CurveSettings(models=("logistic", "naive-bayes"), repeats=5),
        sweep=FEW,
        pilot=True,
    ),
    replace(FEW, columns=("colour",), outlier_thresholds=(0.0, 0.01)),
    CollectingSettings(replace(FEW, columns=("colour",), sizes=(5, 10, 20)), multiple=5, prior=1.5),
    PopulationSettings(
        (2, 2),
        experiment=True,
        collecting=CollectingSettings(replace(FEW, sizes=None, tolerance=0.1)),
    ),
    ForecastSettings((2.0, 4.0)),
    ComparisonSettings(
        ENTRIES.parse("logistic+smote,knn:neighbours=1/5,naive-bayes"),
        splitting=Splitting(Scheme.BLOCKS, 4, seed=3),
    ),
    PredictionsSettings(("guess",)),
    ScoresSettings(("x1", "x2"), lower_is_better=True),
    ErrorCounts(3, 40),
    MatrixCounts(classes=AWKWARD[:2]),
    DisagreementCounts(),
    calculators.AccuracyPlan(0.7),
    calculators.DiagnosticPlan(),
    calculators.DifferencePlan(one_sided=True),
    calculators.ModelPlan(cox_snell=0.2),
    calculators.SharesPlan(),
    calculators.ValidationPlan(),
)


def awkward_frame(rows=400):
    frame = mixed(rows, strength=3, classes=4)
    frame["label"] = [AWKWARD[int(name[-1])] for name in frame["label"]]
    size = 50 * 2 ** (np.arange(rows) % 4)
    return frame.assign(
        guess=frame["label"].shift(1).where(np.arange(rows) % 3 == 1, frame["label"]),
        patient=np.arange(rows) // 2,
        seen=np.datetime64("2024-01-01") + np.arange(rows) % 90,
        size=size,
        score=0.9 - size**-0.5,
    ).rename(columns={"shop": "@shop <i>", "x3": "x, 3"})


def every_kind(content, workers):
    dataset = dataset_of(content, "label", positive=AWKWARD[0])
    runs = []
    for settings in EVERY_KIND:
        used = dataset if question_for(settings).needs_table else None
        runs.append(begin(settings, used).end(finish(analyse(settings, used, workers))))
    runs[6] = replace(runs[6], result=replace(runs[6].result, view=View("guess", 0.3, True)))
    return Study(dataset, tuple(runs), "#title <script>", "=SUM(A1) $a_b$\n= *not* a heading")


def plain(value):
    """Everything that a study holds, in a form that == can compare."""
    if is_dataclass(value):
        return type(value).__name__, {f.name: plain(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, plain(value.tolist())
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return str(value.type), plain(value.to_pylist())
    if isinstance(value, dict):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    return "NaN" if value != value else value
