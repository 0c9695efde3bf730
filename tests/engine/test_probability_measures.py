import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, brier_score_loss

from trainsize_engine.core.arrays import stream
from trainsize_engine.stats import probability_measures as of
from trainsize_engine.stats import thresholds
from trainsize_engine.stats.influence import Predictions
from trainsize_engine.stats.measures import MEASURES
from trainsize_engine.stats.selection import score_after_picking


def stated(rows=400, seed=0, slope=0.6, shift=-0.4):
    rng = stream(seed)
    log_odds = rng.normal(-1, 1.5, rows)
    return rng.random(rows) < expit(shift + slope * log_odds), expit(log_odds)


def measured(name, is_own, probabilities):
    both = np.column_stack([1 - probabilities, probabilities])
    return MEASURES[name].of(Predictions(is_own.astype(int), both, (0, 1), 1))


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([1, 2, 12]))
def test_brier_and_average_precision_are_scikit_learns(seed, classes, places):
    rng = stream(seed)
    truth = np.append(np.arange(classes), rng.integers(classes, size=60))
    shares = rng.dirichlet(np.ones(classes), len(truth)).round(places) + 0.01
    shares /= shares.sum(axis=1, keepdims=True)
    own = Predictions(truth, shares, tuple(range(classes)), 1)
    scores = shares[:, 1] if classes == 2 else shares
    assert of.brier(own).value == pytest.approx(brier_score_loss(truth, scores))
    assert of.average_precision(own).value == pytest.approx(average_precision_score(truth, scores))


def test_the_influence_on_average_precision_is_the_slope_by_a_rows_weight():
    is_own, scores = stated(60)
    scores = scores.round(1)
    usual = average_precision_score(is_own, scores)
    slopes = [
        (average_precision_score(is_own, scores, sample_weight=1 + 1e-6 * own) - usual) * 60e6
        for own in np.eye(60)
    ]
    assert measured("average_precision", is_own, scores).influence() == pytest.approx(
        slopes, abs=1e-3
    )


def test_slope_and_intercept_with_their_errors_are_those_of_statsmodels():
    is_own, probabilities = stated()
    family, odds = sm.families.Binomial(), logit(probabilities)
    for name, model in (
        ("calibration_slope", sm.GLM(is_own, sm.add_constant(odds), family)),
        ("calibration_intercept", sm.GLM(is_own, np.ones(400), family, offset=odds)),
    ):
        own = measured(name, is_own, probabilities)
        assert own.value == pytest.approx(model.fit().params[-1], abs=1e-5)
        assert own.least_spread / 20 == pytest.approx(model.fit().bse[-1], rel=1e-4)
        assert own.influence().std() / 20 == pytest.approx(
            model.fit(cov_type="HC0").bse[-1], rel=1e-4
        )


def test_the_slope_is_undefined_where_the_rows_cannot_give_it():
    is_own = np.arange(40) >= 20
    assert np.isnan(measured("calibration_slope", is_own, np.linspace(0.1, 0.9, 40)).value)
    assert np.isnan(measured("calibration_slope", is_own, np.full(40, 0.3)).value)


def test_the_calibration_curve_is_a_natural_spline_fit_and_follows_a_rare_class():
    is_own, probabilities = stated(3000, slope=1, shift=-3.8)
    assert 0.01 < is_own.mean() < 0.03
    at = np.array([0.3, 0.6, 0.8])
    found = of.calibration_curve(is_own, probabilities, at)
    assert [each.value for each in found] == pytest.approx(logit(at) - 3.8, abs=0.4)
    weights = 1 / np.where(is_own, is_own.sum(), (~is_own).sum())
    odds = logit(probabilities)
    low, middle, high = np.quantile(odds, [0.1, 0.5, 0.9], weights=weights, method="inverted_cdf")
    formula = f"y ~ 0 + cr(x, knots=[{middle}], lower_bound={low}, upper_bound={high})"
    theirs = sm.GLM.from_formula(
        formula, {"y": is_own * 1, "x": odds}, family=sm.families.Binomial()
    )
    expected = logit(theirs.fit().predict({"x": logit(at)}))
    assert [each.value for each in found] == pytest.approx(expected.tolist(), abs=1e-4)


def test_net_benefit_is_that_of_dcurves():
    """The figures are from dcurves 1.1.7."""
    probabilities = (np.arange(200) * 37 % 200 + 0.5) / 200
    is_own = np.arange(200) * 91 % 200 / 200 < probabilities
    found = [of.net_benefit(is_own, probabilities, t).value for t in (0.1, 0.25, 0.5, 0.8)]
    assert found == pytest.approx([0.444444, 0.356667, 0.22, 0.05], abs=1e-6)


def test_lift_is_precision_over_prevalence():
    is_own, is_called = np.arange(10) < 2, np.arange(10) % 3 == 0
    assert np.exp(of.log_lift(is_own, is_called).value) == pytest.approx(0.25 / 0.2)


@given(st.integers(0, 10**6), st.integers(1, 300), st.floats(0.5, 1))
def test_a_threshold_reaches_the_sensitivity_on_its_own_rows(seed, rows, wanted):
    scores = stream(seed).beta(0.3, 0.3, rows)
    assert (scores >= thresholds.for_sensitivity(scores, wanted)).mean() >= wanted


def test_new_rows_reach_the_sensitivity_four_times_in_five():
    picked = np.array(
        [thresholds.for_sensitivity(own, 0.9) for own in stream(0).random((500, 200))]
    )
    assert 0.78 <= (picked <= 0.1).mean() <= 0.9


@pytest.mark.parametrize(("slope", "shift"), [(1, 0), (0.4, -0.5)])
def test_costs_give_the_threshold_at_which_the_true_odds_match_them(slope, shift):
    is_own, probabilities = stated(20_000, slope=slope, shift=shift)
    expected = expit((np.log(1 / 4) - shift) / slope)
    assert thresholds.for_costs(probabilities, is_own, 1, 4) == pytest.approx(expected, rel=0.1)


def test_picking_costs_a_clear_winner_nothing_and_a_lucky_one_its_luck():
    errors = 0.02 * (1 - np.eye(4))

    def after(scores):
        return score_after_picking(scores, errors, lambda draws: draws.argmax(axis=1))

    assert after(np.array([0.9, 0.7, 0.7, 0.7])) == pytest.approx(0.9)
    lucky = stream(0).normal(0.8, 0.02 / 2**0.5, (200, 4))
    assert lucky.max(axis=1).mean() > 0.812
    assert np.mean([*map(after, lucky)]) == pytest.approx(0.8, abs=0.002)
