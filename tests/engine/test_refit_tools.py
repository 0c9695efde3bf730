"""The scripts that fit the shipped numbers must keep up with the program."""

import numpy as np
from pytest import approx

from pilots import fitting
from pilots.measuring import measure, path_of, pilot_of
from pilots.populations import Task, as_dataset
from pilots.samples import samples
from quantile_network import fit_network
from tests.tables import mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.projection import fitted
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.network import apply


def test_the_projection_is_fitted_to_what_the_program_measures(tmp_path, workers):
    frame = mixed(400, strength=4)
    task = Task("made", "made", lambda: frame)
    for part in ("truth", "125a"):
        measure(task, frame, part, path_of(tmp_path, task, part))
    [sample] = samples([task], tmp_path)
    pilot = pilot_of(task, frame, "125a")
    own = finish(measure_curves(as_dataset(pilot), CurveSettings(), workers))
    for name, curve in sample.curves(Metric.AUC).by_model.items():
        assert curve.test == approx(own.by_model[name].test)
    assert advise(sample.curves(Metric.AUC)).need == advise(own).need
    [(first_weights, _), *_] = fitted()[0][0]
    assert fitting.lessons_of([sample]).features.shape[1] == len(first_weights)


def test_a_network_finds_the_quantiles_of_a_noisy_line():
    rng, quantiles = stream(0), np.array([0.1, 0.5, 0.9])
    x = rng.uniform(-1, 1, (4000, 1))
    y = x + rng.uniform(-1, 1, x.shape)
    layers = fit_network(
        x, y, np.ones_like(y), quantiles, hidden=(8,), steps=1500, decay=0, rng=rng
    )
    assert apply([layers], np.array([[0.5]]))[0] == approx([-0.3, 0.5, 1.3], abs=0.08)
