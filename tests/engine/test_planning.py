import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tests.cards import cards_of
from tests.tables import reference
from trainsize_engine.questions.forecast.extrapolation import forecast
from trainsize_engine.questions.planning import calculators
from trainsize_engine.questions.planning.calculators import calculate
from trainsize_engine.stats import planning
from trainsize_engine.stats.intervals import Level, wilson
from trainsize_engine.stats.measures import Metric

SHARES = st.floats(0.001, 0.999)
SIZES = 32 * 2 ** np.arange(6)


@pytest.mark.parametrize(("inputs", "expected"), reference("riley/0"))
def test_riley(inputs, expected):
    plan = calculate(
        calculators.ModelPlan(
            inputs["parameters"], inputs["prevalence"], cox_snell=inputs["cox_snell_r2"]
        )
    )
    assert [*plan.needs.values(), plan.rows] == expected["n_criteria_1_2_3_final"]


@pytest.mark.parametrize(("inputs", "expected"), reference("riley/from"))
def test_riley_from_an_auc(inputs, expected):
    settings = calculators.ModelPlan(
        inputs["parameters"], inputs["prevalence"], inputs["c_statistic"]
    )
    assert (settings.explained(), calculate(settings).rows) == approx(
        (expected["cox_snell_r2"], expected["n"])
    )


@pytest.mark.parametrize(("inputs", "expected"), reference("buderer"))
def test_buderer(inputs, expected):
    settings = calculators.DiagnosticPlan(*inputs.values())
    assert [*settings.needs().values()] == approx(expected["unrounded"])
    assert [*calculate(settings).needs.values()] == [
        expected["n_sensitivity"],
        expected["n_specificity"],
    ]


@pytest.mark.parametrize(("inputs", "expected"), reference("mcnemar_n"))
def test_connor(inputs, expected):
    first, second, power, alpha, sides = inputs.values()
    settings = calculators.DifferencePlan(
        first - second, first + second, power, 1 - alpha, sides == 1
    )
    rows = calculate(settings).rows
    assert [rows, *settings.needs().values(), settings.exact_power(rows)] == approx(
        [*expected.values()]
    )


@pytest.mark.parametrize(("inputs", "expected"), reference("thompson"))
def test_thompson(inputs, expected):
    assert planning.thompson(inputs["alpha"]) == approx((expected["d2n"], expected["worst_m"]))
    assert [
        calculate(calculators.SharesPlan(d, 1 - inputs["alpha"])).rows for d in inputs["d"]
    ] == expected["n"]


@given(SHARES, st.floats(0.002, 0.4))
def test_the_planned_rows_give_the_wanted_margin(accuracy, margin):
    rows = calculate(calculators.AccuracyPlan(accuracy, margin)).rows
    low, high = wilson(accuracy * rows, rows, Level())
    assert high - low <= 2 * margin + 1e-9


@given(SHARES, SHARES, st.floats(0.51, 0.99), st.integers(1, 500))
def test_any_possible_input_gets_a_sentence_and_a_curve(first, second, high, parameters):
    for settings in (
        calculators.DiagnosticPlan(first, high, second),
        calculators.DifferencePlan(min(first, second), max(first, second), high),
        calculators.ModelPlan(parameters, first, high),
        calculators.SharesPlan(first / 2, high),
    ):
        headline, plot = cards_of(plan := calculate(settings))
        assert f"{plan.rows:,}" in headline.sentences[0]
        assert (plot.chart.series[0].y > 0).all()


def test_plan_on_the_command_line(cli):
    assert cli("plan", "accuracy", "--accuracy", 0.5, "--json")["rows"] == 385
    assert "prevalence must be above 0%" in cli("plan", "model", "--prevalence", 0, status=2)


def test_a_forecast_follows_a_rising_curve_and_leaves_a_flat_one():
    def truth(rows):
        return 0.92 - 1.5 * rows**-0.4

    rising = forecast(SIZES, truth(SIZES), None, None, Metric.ACCURACY)
    for times in (2, 4, 16):
        score, low, high = rising.at(times)
        assert low < truth(SIZES[-1] * times) < high
        assert score == approx(truth(SIZES[-1] * times), abs=0.02)
    flat = forecast(SIZES, np.full(6, 0.8), np.full(6, 0.005), np.full(6, 0.802), Metric.AUC)
    assert flat.at(16)[0] == approx(0.8, abs=0.01)
    assert forecast(SIZES, truth(SIZES), None, None, Metric.F_SCORE).low is None


@given(st.lists(st.floats(0, 1), min_size=3, max_size=6))
def test_any_curve_gets_an_ordered_band_of_possible_scores(scores):
    ahead = forecast(SIZES[: len(scores)], np.array(scores), None, np.ones(len(scores)), Metric.AUC)
    assert (
        np.diff([np.zeros(5), ahead.low, ahead.middle, ahead.high, np.ones(5)], axis=0) >= -1e-12
    ).all()


def test_forecast_on_the_command_line(cli, tmp_path):
    frame = pd.DataFrame({"curve": "b", "size": SIZES, "score": 0.9 - SIZES**-0.5})
    pd.concat([frame[::-1], frame.assign(curve="a")]).to_csv(tmp_path / "t.csv", index=False)
    found = cli("forecast", tmp_path / "t.csv", "--times", "4,16", "--json")["forecasts"]
    assert [(line["curve"], line["times"]) for line in found] == [
        ("b", 4),
        ("b", 16),
        ("a", 4),
        ("a", 16),
    ]
    assert found[0] | {"curve": "a"} == found[2]
    assert "16 times" in cli("forecast", tmp_path / "t.csv", "--times", 50, status=2)
    frame[:2].to_csv(tmp_path / "t.csv", index=False)
    assert "at least 3 sizes" in cli("forecast", tmp_path / "t.csv", status=2)
