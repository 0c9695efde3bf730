"""Published values, and agreement with scipy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics

from tests.tables import reference
from trainsize_engine.core.arrays import stream
from trainsize_engine.stats import intervals, score_tables
from trainsize_engine.stats.influence import Predictions, stratified_error
from trainsize_engine.stats.intervals import IntervalMethod, Level, Side
from trainsize_engine.stats.measures import MEASURES
from trainsize_engine.stats.one_test_set import cochran_q, mcnemar
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean, five_by_two, t_test
from trainsize_engine.stats.significance import Correction, corrected

SIDES = {"two-sided": Side.BOTH, "upper bound only": Side.UPPER, "lower bound only": Side.LOWER}


def differences(inputs):
    return np.array(inputs["a"]) - np.array(inputs["b"])


def of_labels(truth, predicted, classes):
    return Predictions(truth, np.eye(classes)[predicted], tuple(range(classes)), 1)


@pytest.mark.parametrize(("inputs", "expected"), reference("interval/"))
def test_intervals(inputs, expected):
    arguments = inputs["x"], inputs["n"], Level(inputs["confidence"], SIDES[inputs["side"]])
    assert intervals.normal(*arguments) == approx(expected["wald"])
    assert intervals.wilson(*arguments) == approx(expected["wilson"])
    assert intervals.clopper_pearson(*arguments) == approx(expected["clopper_pearson"])


def test_the_textbook_interval_is_used_only_where_valid():
    assert intervals.interval(10, 100, Level(), IntervalMethod.NORMAL) == approx(
        (0.041, 0.159), abs=5e-4
    )
    assert intervals.interval(1, 30, Level(), IntervalMethod.NORMAL) == intervals.wilson(
        1, 30, Level()
    )


@pytest.mark.parametrize(("inputs", "expected"), reference("mcnemar/"))
def test_mcnemar(inputs, expected):
    test = mcnemar(inputs["b"], inputs["c"])
    from_chi2, plain, plain_p, mid_p = test.details.values()
    assert [test.statistic, from_chi2, plain, plain_p, test.p, mid_p] == approx(
        [*expected.values()]
    )


@pytest.mark.parametrize(("inputs", "expected"), reference("paired_t") + reference("corrected_t"))
def test_paired_t(inputs, expected):
    estimate = corrected_mean(differences(inputs), inputs.get("test_over_train", 0))
    test = t_test("", estimate).significance
    assert (test.statistic, estimate.df, test.p) == approx(
        (expected["t"], expected["df"], expected["p"])
    )
    if "ci95" in expected:
        assert [estimate.bound(0.025), estimate.bound(0.975)] == approx(expected["ci95"])


@pytest.mark.parametrize(("inputs", "expected"), reference("5x2cv"))
def test_five_by_two(inputs, expected):
    test = five_by_two(differences(inputs)).significance
    assert [*test.details.values(), test.statistic, test.p] == approx([*expected.values()])


@pytest.mark.parametrize(("inputs", "expected"), reference("wilcoxon/"))
def test_wilcoxon(inputs, expected):
    test = score_tables.wilcoxon(differences(inputs), inputs["zero_method"])
    assert [*test.details.values(), test.p] == approx([*expected.values()])


@given(st.integers(0, 999), st.integers(2, 30))
def test_wilcoxon_matches_scipy(seed, size):
    values = stream(seed).normal(0.3, 1, size)
    assert score_tables.wilcoxon(values).p == approx(stats.wilcoxon(values, method="exact").pvalue)


@pytest.mark.parametrize(("inputs", "expected"), reference("rm_anova"))
def test_anova(inputs, expected):
    test = score_tables.repeated_measures_anova(np.array(inputs["scores"]))
    assert (test.statistic, test.p) == approx((expected["F"], expected["p"]))
    assert [*test.details.values()] == approx(
        [*expected["df"], expected["gg_epsilon"], expected["p_greenhouse_geisser"]]
    )


@pytest.mark.parametrize(("inputs", "expected"), reference("friedman/"))
def test_friedman(inputs, expected):
    scores = np.array(inputs["scores"])
    friedman, iman = score_tables.friedman(scores)
    ranks, error = score_tables.mean_ranks(scores), score_tables.rank_error(4, 14)
    against = [score_tables.rank_test(ranks[0] - rank, 4, 14) for rank in ranks[1:]]
    p_values = [test.p for test in against]
    found = {
        "mean_ranks": ranks,
        "chi2": friedman.statistic,
        "p": friedman.p,
        "iman_davenport_F": iman.statistic,
        "p_F": iman.p,
        "chi2_tie_corrected": friedman.details["tie_corrected"],
        "p_tie_corrected": friedman.details["its_p"],
        "cd_05": score_tables.nemenyi_q(4, 0.05) * error,
        "cd_10": score_tables.nemenyi_q(4, 0.1) * error,
        "bonferroni_dunn_cd_05": score_tables.bonferroni_dunn_q(4, 0.05) * error,
        "z_vs_control": [test.statistic for test in against],
        "p_vs_control": p_values,
        "holm": corrected(p_values, Correction.HOLM),
        "bonferroni": corrected(p_values, Correction.BONFERRONI),
    }
    for name, value in expected.items():
        assert found[name] == approx(value), name


@pytest.mark.parametrize(("inputs", "expected"), reference("nemenyi"))
def test_nemenyi(inputs, expected):
    assert [score_tables.nemenyi_q(k, 0.05) for k in inputs["k"]] == approx(expected["q"])


@pytest.mark.parametrize(("inputs", "expected"), reference("cochran"))
def test_cochran(inputs, expected):
    test = cochran_q(np.repeat(inputs["correct_patterns"], inputs["counts"], axis=0) > 0)
    assert (test.statistic, test.p) == approx((expected["Q"], expected["p"]))


@pytest.mark.parametrize(("inputs", "expected"), reference("delong"))
def test_delong(inputs, expected):
    truth = np.array(inputs["y"])
    a, b = (
        MEASURES["auc"].of(Predictions(truth, np.outer(inputs[name], [-1, 1]), (0, 1), 1))
        for name in "ab"
    )
    variances = [stratified_error(each.influence(), truth) ** 2 for each in (a, b)]
    error = stratified_error(a.influence() - b.influence(), truth)
    test, alone = (
        t_test("", MeanEstimate(a.value - b.value, error, np.inf)).significance,
        MeanEstimate(a.value, variances[0] ** 0.5, np.inf),
    )
    assert [a.value, b.value, *variances] == approx(expected["auc"] + expected["variance"])
    assert (sum(variances) - error**2) / 2 == approx(expected["covariance"])
    assert (test.statistic, test.p) == approx((expected["z"], expected["p"]))
    assert [alone.bound(0.025), alone.bound(0.975)] == approx(expected["ci95_a"])


@pytest.mark.parametrize(("inputs", "expected"), reference("kappa_mcc"))
def test_kappa_and_mcc(inputs, expected):
    counts = np.array(inputs["confusion_rows_true"])
    measures = of_labels(
        *np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(counts)), len(counts)
    )
    assert {name: MEASURES[name].of(measures).value for name in expected} == approx(expected)


@given(st.integers(0, 999), st.integers(2, 4))
def test_measures_match_scikit_learn_and_influence_is_what_a_row_changes(seed, classes):
    rng = stream(seed)
    truth = rng.integers(classes, size=600)
    predicted = np.where(rng.random(600) < 0.5, truth, rng.integers(classes, size=600))
    mean = "binary" if classes == 2 else "macro"
    measures, without_first = (
        of_labels(truth, predicted, classes),
        of_labels(truth[1:], predicted[1:], classes),
    )
    for name, value in {
        "sensitivity": metrics.recall_score(truth, predicted, average=mean),
        "precision": metrics.precision_score(truth, predicted, average=mean),
        "f_score": metrics.f1_score(truth, predicted, average=mean),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
    }.items():
        assert MEASURES[name].of(measures).value == approx(value)
    for name in ("accuracy", "specificity", "npv", "precision", "f_score", "mcc", "kappa", "auc"):
        change = 599 * (MEASURES[name].of(measures).value - MEASURES[name].of(without_first).value)
        assert MEASURES[name].of(measures).influence()[0] == approx(change, abs=0.03), name
