"""An interval and its verdict come from one test, and that test suits the rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from tests.tables import CASES, dataset_of
from trainsize_engine.core.arrays import stream
from trainsize_engine.questions.comparison.judging import judge_models
from trainsize_engine.questions.comparison.ranking import rank_table
from trainsize_engine.questions.comparison.settings import Inference
from trainsize_engine.questions.comparison.settings import Test as Chosen
from trainsize_engine.questions.given_predictions.run import read_predictions
from trainsize_engine.questions.given_predictions.settings import PredictionsSettings
from trainsize_engine.questions.given_scores.run import read_scores
from trainsize_engine.questions.given_scores.settings import ScoresSettings
from trainsize_engine.stats.intervals import Level
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.one_test_set import accuracy_difference
from trainsize_engine.stats.overlap import five_by_two
from trainsize_engine.stats.score_tables import hodges_lehmann
from trainsize_engine.stats.significance import Correction

INFERENCES = st.builds(
    Inference,
    st.builds(Level, st.sampled_from([0.8, 0.95, 0.99])),
    correction=st.sampled_from(Correction),
)


def assert_agrees(ranking, inference):
    for pair in ranking.pairs:
        low, high = pair.interval
        assert (low > 0) == (pair.corrected_p < inference.alpha) == (pair.outcome == "better")
        assert -1 <= low <= pair.difference.value + 1e-9
        assert pair.difference.value - 1e-9 <= high <= 1


def test_the_case_of_an_interval_against_its_p(cli):
    found = cli("compare", CASES / "interval_against_p.csv", "--json")
    (difference,) = found["differences"]
    assert (found["verdict"], found["tests"][0]["p"]) == ("not-enough-evidence", approx(0.0703125))
    assert difference["low"] < 0 < difference["value"] < difference["high"] < 1


@given(
    st.integers(0, 10**6),
    st.integers(6, 80),
    st.integers(2, 4),
    st.sampled_from(Metric),
    INFERENCES,
    st.booleans(),
)
def test_on_one_test_set(seed, rows, models, metric, inference, has_subjects):
    rng, truth = stream(seed), np.arange(rows) % 2
    names = tuple(f"model {at}" for at in range(models))
    frame = pd.DataFrame(
        {n: stats.norm.cdf(rng.normal(rng.uniform(-1, 3) * (truth - 0.5))).round(3) for n in names}
    ).assign(truth=truth, who=np.arange(rows) // 3)
    dataset = dataset_of(frame, "truth", "who" if has_subjects else None)
    evaluation = read_predictions(dataset, PredictionsSettings(names, metric, inference))
    assert_agrees(judge_models(evaluation), inference)


@settings(max_examples=150)
@given(
    st.integers(0, 10**6),
    st.integers(2, 25),
    st.integers(2, 4),
    INFERENCES,
    st.sampled_from(["ranks", "means", "folds"]),
)
def test_on_a_table_of_scores(seed, rows, models, inference, kind):
    rng = stream(seed)
    table = rng.beta(rng.uniform(0.3, 9, models), 1, (rows, models)).round(1 + seed % 3)
    inference = Inference(
        **vars(inference) | {"test": Chosen.PAIRED_T if kind == "means" else None}
    )
    ranking = rank_table([*"abcd"[:models]], table, inference, 0.01, 5 if kind == "folds" else None)
    assert_agrees(ranking, inference)


@given(st.integers(0, 10**6), st.floats(0, 0.2), st.sampled_from([0.01, 0.05, 0.2]))
def test_the_five_by_two_interval_inverts_its_test(seed, shift, alpha):
    found = five_by_two(stream(seed).normal(shift, 0.05, (5, 2)))
    low, high = found.interval(alpha)
    assert (low > 0 or high < 0) == (found.significance.p < alpha)


@pytest.mark.parametrize(
    ("wins", "losses", "rows"), [(7, 1, 12), (25, 12, 200), (0, 3, 9), (5, 0, 5)]
)
def test_the_melded_bound_is_its_quantile_by_simulation(wins, losses, rows):
    rng, apart, draws = stream(0), wins + losses, 400_000
    lead = 2 * rng.beta(wins, losses + 1, draws) - 1 if wins else -np.ones(draws)
    most = rng.beta(apart + 1, rows - apart, draws) if apart < rows else 1
    product = lead * np.where(lead > 0, rng.beta(apart, rows - apart + 1, draws), most)
    low = accuracy_difference(wins, losses, rows).interval(0.05)[0]
    assert low == approx(np.quantile(product, 0.025), abs=0.004)


@given(st.integers(0, 999), st.integers(6, 30))
def test_the_signed_rank_interval_ends_where_scipy_starts_to_reject(seed, size):
    values = stream(seed).normal(0.3, 1, size)
    low, high = hodges_lehmann(values).interval(0.05)
    p = [
        stats.wilcoxon(values - end).pvalue
        for end in (low - 1e-7, low + 1e-7, high - 1e-7, high + 1e-7)
    ]
    assert [each < 0.05 for each in p] == [True, False, False, True]


def test_predicted_classes_that_differ_by_case_stay_apart(cli, tmp_path):
    found = cli("compare", CASES / "predictions_differ_by_case.csv", "--json")
    assert (len(found["classes"]), found["models"]["pred"]["metrics"]["accuracy"]["value"]) == (
        3,
        1,
    )
    for truth, predicted, classes, accuracy in (
        ("Mar mar May May", "mar mar May Mar", 3, 0.5),
        ("yes Yes no no", "YES YES NO YES", 2, 0.75),
    ):
        columns = {"truth": truth.split() * 9, "pred": predicted.split() * 9}
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        found = cli("compare", tmp_path / "t.csv", "--json")
        assert len(found["classes"]) == classes
        assert found["models"]["pred"]["metrics"]["accuracy"]["value"] == accuracy


def scores(rows, spread=0.01, seed=0):
    rng = stream(seed)
    common = rng.normal(0.8, spread, (rows, 1))
    return pd.DataFrame(
        (common + rng.normal([0.01, 0], 0.01, (rows, 2))).clip(0, 1), columns=["a", "b"]
    )


@pytest.mark.parametrize(
    ("frame", "folds", "rows"),
    [
        (scores(10).assign(fold=range(1, 11)), 10, 10),
        (scores(20, 0.1).assign(Fold=np.arange(20) % 5, rep=np.arange(20) // 5), 5, 20),
        (scores(15).assign(id=[f"Fold{n % 5 + 1}.Rep{n // 5 + 1}" for n in range(15)]), 5, 15),
        (scores(100).assign(split=range(100)), 10, 100),
        (scores(30), 10, 30),
        (scores(10, 0.1).mul(20).round().div(20), 10, 10),
        (scores(12, 0.12), None, 12),
        (scores(3).assign(name=["iris", "wine", "glass"]), None, 3),
        (scores(30).assign(dataset=np.arange(30) // 5, fold=np.arange(30) % 5), None, 6),
    ],
)
def test_what_the_rows_of_scores_are_is_found_out(frame, folds, rows):
    table = read_scores(dataset_of(frame), ScoresSettings())
    assert (table.names, table.folds, len(table.scores)) == (("a", "b"), folds, rows)
    assert table.ranking.pairs[0].tests[0].test == ("corrected-t" if folds else "wilcoxon")


def test_folds_get_the_corrected_test_and_the_user_has_the_last_word(cli, tmp_path):
    frame = scores(50)
    frame.assign(fold=np.arange(50) % 10).to_csv(path := tmp_path / "t.csv", index=False)
    command, gaps = ("compare", path, "--scores", "a,b", "--json"), frame.a - frame.b
    found = cli(*command)
    assert found["tests"][0]["statistic"] == approx(
        gaps.mean() / gaps.std() / (1 / 50 + 1 / 9) ** 0.5
    )
    assert (found["rows_are"], found["models"]["a"]["mean"]) == ("folds", approx(frame.a.mean()))
    assert cli(*command, "--rows-are", "data-sets")["tests"][0]["name"] == "Wilcoxon signed-rank"
    assert cli(*command, "--folds", 5)["folds"] == 5
    assert "would mislead" in cli(*command, "--test", "wilcoxon", status=2)


@pytest.mark.parametrize("scale", [1, 100])
def test_sizes_and_times_are_no_models_and_errors_are_better_lower(cli, tmp_path, scale):
    rng = np.random.default_rng(0)
    low = rng.uniform(0.05, 0.3, 12)
    frame = pd.DataFrame(
        {
            "data set": [f"{letter}set" for letter in "abcdefghijkl"],
            "rows": rng.integers(20, 90, 12),
            "examples": rng.integers(300, 9000, 12),
            "error_A": scale * low,
            "error_B": scale * 2 * low,
        }
    )
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    found = cli("compare", path, "--scores=", "--json")
    assert (found["verdict"], found["best"]) == ("better", "error_A")
    assert "“rows” and “examples”" in found["sentences"][-1]
    assert cli("compare", path, "--scores=", "--no-lower-is-better", "--json")["best"] == "error_B"
