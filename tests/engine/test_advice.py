"""The number for a small table, its verdicts, and what is said around it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

from tests.tables import dataset_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.features.problem import make_problem
from trainsize_engine.questions.representative_size import SweepSettings, sweep
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.cards import sizing_cards
from trainsize_engine.questions.rows_needed.curves import Curve, Curves
from trainsize_engine.questions.rows_needed.makeup import Makeup
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.settings import CurveSettings, Goal
from trainsize_engine.questions.rows_needed.signal import chance_error, link_p
from trainsize_engine.questions.rows_needed.summary import sizing_summary
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer

SWEEP = finish(sweep(dataset_of(mixed(300)), SweepSettings(simulate=False)))


def power_curves(rows, limit=0.85, pace=1.0, within=0.01, seed=0, noise=0.5, columns=10):
    """AUC = limit − pace · n^−0.6 for three models, with the noise of so many test rows."""
    sizes, rng, by_model = np.array([rows * 4 // 5 >> k for k in (3, 2, 1, 0)]), stream(seed), {}
    shared = rng.normal(0, noise / np.sqrt(rows), (10, 1))
    for name, slowness in (("boosting", 1.5), ("logistic", 1), ("additive", 1.1)):
        loss = slowness * pace * sizes**-0.6
        own = rng.normal(0, 0.3 * noise / np.sqrt(rows), (10, 4))
        test = (limit - loss + shared - shared.mean() + own).clip(0, 1)
        by_model[name] = Curve(test, np.tile(limit + slowness * loss, (10, 1)).clip(0, 1))
    return Curves(
        settings=CurveSettings(within=within),
        metric=Metric.AUC,
        rows=rows,
        sampled_rows=rows,
        test_rows=rows // 5,
        subjects=None,
        sizes=sizes,
        by_model=by_model,
        guessing=np.full(10, 0.5),
        contenders=tuple(by_model),
        positive="yes",
        complete=True,
        makeup=Makeup((rows - rows // 4, rows // 4), "yes", 0.25, columns, columns, columns),
    )


@pytest.mark.parametrize(
    ("rows", "pace", "verdict", "needed", "likely", "look_again"),
    [
        (125, 1, "more-helps", 2400, (830, 6100), 830),
        (500, 1, "more-helps", 1700, (510, 4800), 1000),
        (2000, 0.3, "enough", 280, (160, 920), None),
        (5000, 1, "enough", 1200, (580, 2400), None),
        (20_000, 3, "enough", 5300, (4700, 6000), None),
    ],
)
def test_the_answers_for_known_curves(rows, pace, verdict, needed, likely, look_again):
    advice = advise(power_curves(rows, pace=pace))
    assert (advice.verdict, advice.need.rows, advice.need.likely) == (verdict, needed, likely)
    assert advice.look_again == look_again
    true = (0.01 / pace + max(0.8 * rows, 10_000) ** -0.6) ** (-1 / 0.6)
    assert true / 3 < needed < 3 * true


@given(
    st.integers(60, 40_000),
    st.floats(0.5, 1),
    st.floats(0, 3),
    st.sampled_from([0.001, 0.01, 0.1]),
    st.sampled_from(Metric),
    st.integers(0, 99),
)
@example(8308, 1.0, 0.0, 0.001, Metric.ACCURACY, 0)
def test_the_advice_is_coherent_for_any_curves(rows, limit, pace, within, metric, seed):
    curves = power_curves(rows, limit, pace, within, seed)
    curves = replace(curves, metric=metric, auc_by_model=curves.by_model)
    result = Sizing(SWEEP, curves, Goal(0.9, 5))
    advice, found, cards = result.advice, sizing_summary(result), sizing_cards(result)
    assert "nan" not in " ".join(sentence for card in cards for sentence in card.sentences).split()
    assert advice.look_again is None or advice.look_again >= 1.5 * rows
    if advice.need is None:
        assert advice.verdict in ("no-signal", "cannot-tell")
        assert found["recommended_rows"] is None
        return
    low, high = found["range"]
    assert 0 < low <= found["recommended_rows"] <= high <= max(rows, 10_000)
    assert f"{advice.need.rows:,} rows" in cards[0].title
    assert advice.verdict != "enough" or advice.need.rows <= rows
    gains, scores = advice.outlook.gains, advice.outlook.scores
    assert gains[:, 0].tolist() == [0, 0, 0]
    assert np.diff(gains, axis=0).min() >= -1e-12 <= np.diff(gains, axis=1).min()
    assert 0 <= scores.min() <= scores.max() <= 1


def test_a_closer_margin_and_a_slower_learner_need_more_rows():
    by_margin = [advise(power_curves(400, within=w)).need.rows for w in (0.04, 0.01, 0.005)]
    by_pace = [advise(power_curves(400, pace=pace)).need.rows for pace in (0.3, 1, 3)]
    assert (np.diff([by_margin, by_pace]) > 0).all()


def test_the_tables_own_measurements_take_over_without_a_jump():
    sizes = np.geomspace(500, 20_000, 40).astype(int).tolist()
    needs = [advise(power_curves(rows, noise=0.01)).need.rows for rows in sizes]
    assert np.abs(np.diff(np.log(needs))).max() < np.log(1.2)
    assert needs[-1] == advise(power_curves(20_000, noise=0.01)).measured.rows


def test_one_flat_step_of_a_small_table_is_not_enough():
    curves = power_curves(200, pace=2, noise=0.1)
    for curve in curves.by_model.values():
        curve.test[:, -1] = curve.test[:, -2]
    advice = advise(curves)
    assert advice.measured.gain.mean < 0.01
    assert (advice.verdict, advice.need.rows > 200) == ("more-helps", True)


def test_a_score_that_has_no_room_to_rise_needs_no_more_rows():
    advice = advise(power_curves(150, limit=1, pace=0.02, noise=0.01))
    assert (advice.verdict, advice.need.rows < 100) == ("enough", True)


def test_scores_that_will_still_be_rising_are_said_to_need_at_least_so_many():
    [headline, *_] = sizing_cards(Sizing(SWEEP, power_curves(4000, limit=0.95, pace=15)))
    assert headline.title.startswith("Collect at least")


@pytest.mark.parametrize(
    ("rows", "limit", "columns", "verdict"),
    [
        (125, 0.5, 10, "cannot-tell"),
        (125, 0.35, 10, "cannot-tell"),
        (500, 0.5, 10, "cannot-tell"),
        (3000, 0.5, 10, "no-signal"),
        (3000, 0.5, 1000, "cannot-tell"),
    ],
)
def test_no_signal_takes_enough_rows_to_have_seen_one(rows, limit, columns, verdict):
    advice = advise(power_curves(rows, limit, pace=0, columns=columns))
    assert (advice.verdict, advice.need) == (verdict, None)
    if verdict == "cannot-tell":
        later = power_curves(advice.look_again, 0.5, pace=0, columns=columns)
        assert advise(later).verdict == "no-signal"


@pytest.mark.parametrize("counts", [(30, 95), (20, 40, 60)])
def test_the_chance_error_is_that_of_random_scores(counts):
    rng, classes = stream(0), len(counts)
    labels, scorer = np.repeat(range(classes), counts), Scorer(Metric.AUC, classes, (0, 1, 2), 1)
    aucs = [scorer(labels, rng.dirichlet(np.ones(classes), len(labels))) for _ in range(600)]
    assert chance_error(counts) == approx(np.std(aucs), rel=0.1)


def test_a_study_without_aucs_or_makeup_still_gets_a_number():
    advice = advise(replace(power_curves(400), metric=Metric.ACCURACY, makeup=None))
    assert advice.need.likely[0] < 1300 < advice.need.likely[1]


def test_a_small_table_gets_one_story(cli, saved):
    found = cli("size", saved(mixed(300, rare=0.2)), "--json")
    rows, (low, high) = found["recommended_rows"], found["range"]
    assert (found["verdict"], found["metric"]) == ("more-helps", "auc")
    assert found["headline"] == f"Collect about {rows:,} rows in all"
    assert 300 < found["look_again_at"] <= rows < high < 12 * low
    assert found["rarest_class_rows"] == approx(rows / 5, rel=0.05)
    assert found["gain_range"][0] < found["gain"] < found["gain_range"][1]
    assert [line["rows"] for line in found["forecasts"]] == [600, 1200, 2400, 4800]
    auc = int(100 * found["curves"]["logistic"][-1]["score"]) / 100
    inputs = "--parameters", 13, "--prevalence", 0.2, "--auc", auc
    assert found["riley_size"] == cli("plan", "model", *inputs, "--json")["rows"]


def test_a_signal_is_found_where_accuracy_is_flat(cli, saved):
    table = saved(mixed(1500, strength=0.6, rare=0.05))
    found = cli("size", table, "--metric", "accuracy", "--models", "logistic", "--json")
    assert found["score"] < found["guessing"] + 0.005
    assert found["verdict"] != "no-signal"
    assert "Judge them by AUC" in " ".join(found["sentences"])


def test_each_columns_representative_size_is_that_of_a_sweep_that_ends_there():
    dataset = dataset_of(mixed(3000))
    whole = finish(sweep(dataset, SweepSettings(simulate=False)))
    for count in range(2, len(whole.columns) + 1):
        own = SweepSettings(columns=whole.columns[:count], simulate=False)
        assert finish(sweep(dataset, own)).main.size == whole.sizes_by_column[count - 1]
    assert len(whole.columns) > 2


def link_of(frame):
    return finish(link_p(make_problem(dataset_of(frame)), False))


def test_the_link_to_the_class_has_an_honest_p_on_noise_and_a_small_one_on_signal():
    on_noise = np.array([link_of(mixed(60, seed, strength=0, classes=3)) for seed in range(60)])
    assert scipy.stats.kstest(on_noise, "uniform").pvalue > 0.01
    assert link_of(mixed(100)) == 1 / 2000
    bent = mixed(150, strength=0, numbers=30)
    is_far = bent["x3"].abs() + 0.6 * np.random.default_rng(0).normal(size=150) > 0.7
    assert link_of(bent.assign(label=is_far)) < 0.01


def test_copies_of_noise_are_no_link():
    once = mixed(50, 1, strength=0)
    assert link_of(pd.concat([once] * 4)) == link_of(once) > 0.05
