"""Saved measurements as the program's own curves, each beside its population's true curve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pilots.measuring import MEASURES, PILOTS, path_of
from pilots.populations import Task
from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.registry import DEFAULT_MODELS
from trainsize_engine.questions.rows_needed.curves import Curve, Curves
from trainsize_engine.questions.rows_needed.makeup import Makeup
from trainsize_engine.questions.rows_needed.projection import SIZES
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.stats.curves import size_reaching, smooth
from trainsize_engine.stats.measures import Metric

_FADING = 0.7  # of its gain that a doubling passes on to the next, beyond a table's end


@dataclass(frozen=True, eq=False)
class Truth:
    """The best model's score at each size of `SIZES`."""

    scores: Floats

    @classmethod
    def of(cls, saved: dict[str, Floats], metric: Metric, models: Sequence[str]) -> "Truth":
        """A table that is too short for the horizon has its last gains carried on, fading."""
        sizes, lines = saved["sizes"], []
        beyond = _FADING * (1 - _FADING ** np.log2(SIZES / sizes[-1]).clip(0)) / (1 - _FADING)
        for name in models:
            repeats = saved["test"][MEASURES.index(metric), DEFAULT_MODELS.index(name)]
            scores = smooth(np.nanmean(repeats, axis=0))
            pace = np.diff(scores[-3:]) @ [_FADING, 1] / 2
            lines.append(np.interp(np.log(SIZES), np.log(sizes), scores) + pace * beyond)
        return cls(np.max(lines, axis=0).clip(0, 1))

    def at(self, rows: Floats | float) -> Floats:
        return np.asarray(np.interp(np.log(rows), np.log(SIZES), self.scores))

    def needed(self, within: float) -> float:
        return float(size_reaching(self.scores, SIZES, np.array(self.scores[-1] - within)))


@dataclass(frozen=True, eq=False)
class Sample:
    task: Task
    part: str
    saved: dict[str, Floats]
    population: dict[str, Floats]

    def truth(self, metric: Metric, models: Sequence[str] = DEFAULT_MODELS) -> Truth:
        return Truth.of(self.population, metric, models)

    def curves(
        self, metric: Metric, models: Sequence[str] = DEFAULT_MODELS, within: float = 0.01
    ) -> Curves:
        saved, counts = self.saved, self.saved["class_counts"].astype(int)

        def scored_by(measure: Metric) -> dict[str, Curve]:
            test, train = (saved[rows][MEASURES.index(measure)] for rows in ("test", "train"))
            places = {name: DEFAULT_MODELS.index(name) for name in models}
            return {name: Curve(test[at], train[at]) for name, at in places.items()}

        return Curves(
            settings=CurveSettings(models=tuple(models), within=within),
            metric=metric,
            rows=int(counts.sum()),
            sampled_rows=int(counts.sum()),
            test_rows=int(saved["test_rows"]),
            subjects=int(saved["subjects"]) or None,
            sizes=saved["sizes"].astype(int),
            by_model=scored_by(metric),
            guessing=saved["guessing"][MEASURES.index(metric)],
            contenders=tuple(models),
            obstacle=str(saved["obstacle"]) or None,
            complete=True,
            link_p=None if np.isnan(saved["link_p"]) else float(saved["link_p"]),
            auc_by_model=scored_by(Metric.AUC),
            makeup=Makeup.of(counts, saved["levels"].astype(int), "", counts.min() / counts.sum()),
        )


def samples(tasks: Sequence[Task], folder: Path) -> Iterator[Sample]:
    for task in tasks:
        if (whole := path_of(folder, task, "truth")).exists():
            population = dict(np.load(whole))
            for part in PILOTS:
                if (path := path_of(folder, task, part)).exists():
                    yield Sample(task, part, dict(np.load(path)), population)
