import os
import time
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression

from tests.cards import cards_of
from tests.tables import dataset_of, mixed
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import finish
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.execution.workers import Failure
from trainsize_engine.features.problem import make_problem
from trainsize_engine.questions.representative_size import SweepSettings, sweep
from trainsize_engine.questions.rows_needed import measuring
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.curves import Curve, Curves
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.trial import Trial, run_trial, split
from trainsize_engine.questions.rows_needed.verdict import judge
from trainsize_engine.reading.examples import EXAMPLES
from trainsize_engine.stats.curves import smooth
from trainsize_engine.stats.measures import Metric

QUICK = CurveSettings(models=("logistic", "naive-bayes"))


def measure(content, workers, settings=QUICK, earlier=None):
    return finish(measure_curves(dataset_of(content), settings, workers, earlier))


def said(curves):
    swept = finish(sweep(dataset_of(mixed(50)), SweepSettings(simulate=False)))
    return " ".join(cards_of(Sizing(swept, curves))[0].sentences)


def made_curves(scores, noise=0.001):
    sizes = 100 * 2 ** np.arange(len(scores))
    test = np.array(scores) + np.random.default_rng(0).normal(0, noise, (20, len(scores)))
    rows = int(sizes[-1] * 1.25)
    by_model = {"logistic": Curve(test, test)}
    return Curves(
        QUICK,
        Metric.ACCURACY,
        rows,
        rows,
        rows // 5,
        None,
        sizes,
        by_model,
        np.full(20, 0.5),
        ("logistic",),
    )


@pytest.mark.parametrize(
    ("scores", "noise", "verdict", "rows"),
    [
        ([0.7, 0.8, 0.88, 0.9, 0.9], 1e-6, "enough", 570),  # halfway from 400 to 800, in logs
        ([0.7, 0.75, 0.8, 0.85, 0.9], 0.001, "more-helps", None),
        ([0.8, 0.82, 0.83, 0.84, 0.85], 0.08, "cannot-tell", None),
        ([0.5, 0.5, 0.51, 0.5, 0.5], 0.02, "no-signal", None),
    ],
)
def test_verdicts(scores, noise, verdict, rows):
    answer = judge(made_curves(scores, noise))
    assert (answer.verdict, answer.rows if verdict == "enough" else None) == (verdict, rows)
    assert answer.likely[0] <= answer.rows <= answer.likely[1]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_smoothing_is_isotonic_regression(scores):
    assert smooth(np.array(scores)) == pytest.approx(isotonic_regression(scores).x)


def test_a_large_easy_table_has_enough_in_any_order_of_rows(workers):
    frame = mixed(4000)
    first, second = (judge(measure(f, workers)) for f in (frame, frame.sort_values("label")))
    assert first.verdict == second.verdict == "enough"
    assert 0.6 < first.rows / second.rows < 1.7


@pytest.mark.parametrize(
    ("example", "verdict"), [("subscribers", "enough"), ("pilot", "more-helps")]
)
def test_the_examples_are_what_they_claim(workers, example, verdict):
    assert advise(measure(EXAMPLES[example].text(), workers, CurveSettings())).verdict == verdict


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_gives_no_row_count(workers, seed):
    curves = measure(mixed(600, seed, strength=0, rare=0.2 * (seed % 2)), workers)
    assert advise(curves).verdict in ("no-signal", "cannot-tell")
    assert advise(curves).need is None


def test_subjects_cannot_be_learnt_by_heart(workers):
    people = mixed(80, strength=0, gaps=0).assign(patient=range(80))
    visits = pd.concat([people] * 5, ignore_index=True)
    visits["x0"] += np.random.default_rng(0).normal(0, 0.01, len(visits))
    curves = measure(visits, workers, CurveSettings(models=("boosting",), repeats=10))
    assert curves.subjects == 80
    assert judge(curves).best_score < 0.65


def test_a_class_too_small_to_score_gives_no_verdict(workers):
    curves = measure(mixed(300, rare=0.02), workers)
    assert judge(curves).verdict == "cannot-tell"
    assert "only 6 rows" in said(curves)


def test_samples_are_nested_and_never_meet_the_test_rows():
    problem = make_problem(dataset_of(mixed(1000, rare=0.1)))
    trial = Trial("knn", 0, 100, 200, problem.scorer(None), 0)
    tested = []
    for repeat in range(5):
        small, test = split(problem, replace(trial, repeat=repeat))
        large, _ = split(problem, replace(trial, repeat=repeat, size=800))
        assert (len(small), len(large), len(test)) == (100, 800, 200)
        assert set(small) < set(large)
        assert not set(large) & set(test)
        assert abs(problem.examples.labels[small].sum() - 10) <= 1
        tested += list(test)
    assert sorted(tested) == list(range(1000))


def test_named_sizes_and_repeats_run_exactly_and_alike_on_any_number_of_workers(workers):
    settings, frame = CurveSettings(sizes=(50, 120, 300), repeats=2), mixed(500)
    with LocalWorkers(1) as one:
        alone = measure(frame, one, settings)
    for name, curve in measure(frame, workers, settings).by_model.items():
        assert curve.repeats.tolist() == [2, 2, 2]
        assert curve.test.tolist() == alone.by_model[name].test.tolist()


def test_a_stopped_run_ends_with_the_same_numbers_and_a_whole_one_is_not_run_again(workers):
    dataset, updates = dataset_of(mixed(800)), []
    whole = finish(measure_curves(dataset, QUICK, workers), updates.append)
    stopped = [update.partial for update in updates if update.partial][8]
    resumed = finish(measure_curves(dataset, QUICK, workers, stopped))
    assert judge(resumed) == judge(whole)
    updates.clear()
    finish(measure_curves(dataset, QUICK, workers, whole), updates.append)
    assert not any(update.partial for update in updates)


def test_a_very_large_table_stops_growing_once_flat(workers, monkeypatch):
    monkeypatch.setattr(measuring, "_ALWAYS_UP_TO", 8000)
    curves = measure(mixed(60_000), workers)
    assert curves.levelled_off
    assert judge(curves).largest < 30_000
    assert "training stopped at" in said(curves)


def fail_for_logistic(problem, trial):
    if trial.model == "logistic":
        raise ValueError("the matrix is singular")
    return run_trial(problem, trial)


def test_one_failed_model_does_not_lose_the_others(workers, monkeypatch):
    monkeypatch.setattr(measuring, "run_trial", fail_for_logistic)
    curves = measure(mixed(500), workers, replace(QUICK, repeats=5))
    assert judge(curves).best_model == "naive-bayes"
    assert "the matrix is singular" in said(curves)


def die(data, task):
    os._exit(9)


def sleep(data, seconds):
    time.sleep(seconds)
    return 1 / data


def test_a_dead_worker_is_reported_and_a_stop_ends_a_long_fit():
    others = set(psutil.Process().children())
    with LocalWorkers(1) as pool, pool.share(0) as zero:
        with pytest.raises(InputError, match="worker process died"):
            list(pool.run(die, zero, [0]))
        arrivals = [pair for batch in pool.run(sleep, zero, [0]) for pair in batch]
        assert arrivals == [(0, Failure("division by zero"))]
        running = pool.run(sleep, zero, [600])
        next(running)
        running.close()
        assert all(
            "tracker" in " ".join(p.cmdline()) for p in set(psutil.Process().children()) - others
        )


def stop_short(problem, trial):
    return replace(
        run_trial(problem, trial), converged=trial.model != "logistic" or trial.size > 50
    )


def test_fits_that_did_not_converge_are_reported_also_when_reused(workers, monkeypatch):
    monkeypatch.setattr(measuring, "run_trial", stop_short)
    settings = replace(QUICK, sizes=(50, 200), repeats=3)
    first = measure(mixed(300), workers, settings)
    for curves in (first, measure(mixed(300), workers, settings, first)):
        assert "Logistic regression did not converge in 3 fits" in said(curves)


def test_a_worker_keeps_nothing_of_a_finished_run():
    problem = make_problem(dataset_of(mixed(200)))
    run_trial(problem, Trial("logistic", 0, 100, 40, problem.scorer(None), 0))
    kept = weakref.ref(problem)
    del problem
    assert kept() is None
