"""Measure each population's true curves, and the curves of small samples of it.

Every fit is scored in every way, so that a new idea needs no new fits.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pilots.populations import Task, as_dataset, shuffled
from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.features.problem import Problem, make_problem, stratified_sample
from trainsize_engine.models.registry import DEFAULT_MODELS, MODELS
from trainsize_engine.questions.rows_needed import sizes as plan
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.signal import link_p
from trainsize_engine.questions.rows_needed.trial import Trial, split
from trainsize_engine.stats.measures import Metric

MEASURES = (*Metric, "brier")
# Each pilot's rows are drawn between two limits. Noise has its classes shuffled.
PILOTS = {
    "125a": (125, 125),
    "500a": (500, 500),
    "125b": (125, 125),
    "small": (50, 400),
    "middle": (700, 2500),
    "large": (2500, 8000),
    "noise-125": (125, 125),
    "noise": (60, 1200),
}


def parts_of(place: int) -> list[str]:
    """What is measured for the task at this place in the list. Half go without the costliest."""
    skipped = ("large", "noise") if place % 4 > 1 else ()
    return [part for part in ("truth", *PILOTS) if part not in skipped]


def score_fits(problem: Problem, sizes: Ints, test_rows: int, repeats: int) -> dict[str, Any]:
    """`test` and `train` are (measures, models, repeats, sizes); `guessing` (metrics, repeats)."""
    scorers = [problem.scorer(metric) for metric in Metric]
    test, train = np.full((2, len(MEASURES), len(DEFAULT_MODELS), repeats, len(sizes)), np.nan)
    guessing = np.empty((len(scorers), repeats))

    def scores(labels: Ints, shares: Floats) -> list[float]:
        brier = ((shares - np.eye(shares.shape[1])[labels]) ** 2).sum(axis=1).mean()
        return [*(scorer(labels, shares) for scorer in scorers), brier]

    for repeat, at in np.ndindex(repeats, len(sizes)):
        trial = Trial("", repeat, int(sizes[at]), test_rows, scorers[0], 0)
        taught, asked = map(problem.examples.take, split(problem, trial))
        guessing[:, repeat] = [
            scorer.guessing(asked.labels, int(problem.class_counts.argmax())) for scorer in scorers
        ]
        rng = stream(0, repeat, trial.size)
        seed = int(rng.integers(2**31))
        seen = taught.take(stratified_sample(taught.labels, 500, rng))
        for model, name in enumerate(DEFAULT_MODELS):
            predict = MODELS[name].train(taught, seed=seed).predict_proba
            test[:, model, repeat, at] = scores(asked.labels, predict(asked.inputs))
            if repeat < 5:
                train[:, model, repeat, at] = scores(seen.labels, predict(seen.inputs))
    return {"test": test, "train": train, "guessing": guessing}


def pilot_of(task: Task, frame: pd.DataFrame, part: str) -> pd.DataFrame | None:
    """One of `PILOTS`, unless it would take most of the table."""
    rng = stream(0, *f"{task.name} {part}".encode())
    rows = round(np.exp(rng.uniform(*np.log(PILOTS[part]))))
    if rows > 0.6 * len(frame):
        return None
    pilot = shuffled(frame, rng).head(rows)
    if part.startswith("noise"):
        return pilot.assign(label=rng.permutation(pilot["label"].to_numpy()))
    return pilot


def measure(task: Task, frame: pd.DataFrame, part: str, path: Path) -> None:
    """Save the true curves, or those of a pilot, if there are any."""
    rows = frame if part == "truth" else pilot_of(task, frame, part)
    if rows is None:
        return
    try:
        dataset = as_dataset(rows)
        problem = make_problem(dataset)
    except InputError:
        return
    if part == "truth":
        largest = min(len(problem) * 4 // 5, 10_000)
        test_rows, repeats = min(len(problem) - largest, 4000), 4
        sizes: Ints = largest >> np.arange(int(np.log2(largest / 45)), -1, -1)
    else:
        test_rows = plan.choose_test_rows(problem, CurveSettings(), problem.scorer(None))
        sizes = plan.choose_sizes(problem, CurveSettings(), test_rows)
        repeats = 10 if len(problem) < 1500 else 5
    np.savez(
        path,
        sizes=sizes,
        test_rows=test_rows,
        subjects=dataset.subjects or 0,
        class_counts=problem.class_counts,
        levels=problem.examples.levels,
        link_p=finish(link_p(problem, bool(dataset.subjects))) or np.nan,
        obstacle=plan.find_obstacle(problem, dataset.require_classes().names) or "",
        **score_fits(problem, sizes, test_rows, repeats),
    )


def path_of(folder: Path, task: Task, part: str) -> Path:
    return folder / f"{re.sub(r'[^a-zA-Z0-9.]+', '_', task.name)}-{part}.npz"
