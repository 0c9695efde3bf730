"""Few rows, a rare class and extreme cells: the rest of every model's contract."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.tables import CASES, TABLE_MODELS, dataset_of, mixed, shared
from trainsize_engine.core.arrays import stream
from trainsize_engine.features.limits import Limits, moves_limits
from trainsize_engine.features.problem import Examples, Problem, make_problem, stratified_sample
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Balance, Preparation, prepare
from trainsize_engine.models.registry import DEFAULT_MODELS, MODELS
from trainsize_engine.models.training import Recipe
from trainsize_engine.questions.comparison.fitting import SplitTask, fit_splits
from trainsize_engine.questions.comparison.settings import Scheme
from trainsize_engine.questions.comparison.splits import Splits
from trainsize_engine.questions.rows_needed.trial import Trial, run_trial
from trainsize_engine.stats.measures import Metric

LEARNERS = [name for name in TABLE_MODELS if name != "majority"]


def drawn(rows, seed, rare=0.5, shift=1.5):
    """A number and a 0/1 column that tell the class, a number that does not, and a constant."""
    rng = stream(seed)
    labels = (np.arange(rows) % round(1 / rare) == 0).astype(int)
    telling = rng.normal(shift * labels), rng.random(rows) < 0.2 + 0.6 * labels
    inputs = np.column_stack([*telling, rng.normal(size=rows), np.full(rows, 7)])
    return Examples(inputs, labels, np.zeros(4, int), 2)


def with_cells(examples, rows, columns, values):
    inputs = examples.inputs.copy()
    inputs[rows, columns] = values
    return replace(examples, inputs=inputs)


def scores(name, train, test):
    """AUC and accuracy, from a fit that converged."""
    trained = MODELS[name].train(train)
    assert trained.converged_
    probabilities = trained.predict_proba(test.inputs)
    accuracy = np.mean(probabilities.argmax(axis=1) == test.labels)
    return np.array([roc_auc_score(test.labels, probabilities[:, 1]), accuracy])


@cache
def ordinary_scores(name):
    return scores(name, drawn(400, 0), drawn(1000, 1))


@pytest.mark.parametrize("name", LEARNERS)
def test_every_model_learns_from_twenty_rows(name):
    found = [scores(name, drawn(20, seed, shift=4), drawn(300, 9, shift=4)) for seed in range(3)]
    assert np.mean(found, axis=0).min() > 0.8


@pytest.mark.parametrize("name", LEARNERS)
def test_every_model_finds_a_class_of_two_percent(name):
    train, test = (drawn(5000, seed, rare=0.02, shift=3) for seed in (0, 1))
    assert scores(name, train, test)[0] > 0.8


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(
    "cells",
    [
        pytest.param((3, 0, 99999), id="one cell"),
        pytest.param((3, slice(None), 1e39), id="a row"),
        pytest.param((range(6), 0, [999, -999, 1e6, 1e39, -1e39, 1e100]), id="several"),
        pytest.param(([2, 4, 6], 1, [99, 1e9, 1e39]), id="among zeros and ones"),
        pytest.param(([2, 4], 3, [1e39, 99999]), id="in a constant column"),
    ],
)
def test_extreme_cells_ruin_no_model(name, cells):
    train, test = with_cells(drawn(400, 0), *cells), with_cells(drawn(1000, 1), *cells)
    assert (scores(name, train, test) > ordinary_scores(name) - 0.025).all()


@pytest.mark.parametrize("how", [Preparation(noise=0.2), *map(Preparation, Balance)], ids=str)
def test_made_up_rows_do_not_spread_an_extreme_cell(how):
    train = with_cells(drawn(100, 0, rare=0.04, shift=4), 0, 0, 1e39)
    prepared = prepare(train, how, None, stream(0))
    assert scores("logistic", prepared, drawn(500, 1, shift=4))[0] > 0.97


def test_an_extreme_cell_leaves_the_bank_table_its_auc():
    bank = make_problem(dataset_of(shared("data/bank-full.csv"), "y")).examples
    train, test = map(bank.take, np.split(stream(0).permutation(45_000)[:8000], [5000]))
    spoilt = with_cells(train, 3, 11, 1e39)  # the call's duration
    for name in (*DEFAULT_MODELS, "tree"):
        assert scores(name, spoilt, test)[0] > scores(name, train, test)[0] - 0.01


def test_long_tails_and_rare_flags_are_within_limits():
    rng = stream(0)
    skewed = rng.lognormal(size=2000)
    numbers = np.column_stack([skewed, skewed * (rng.random(2000) < 0.05), skewed > 15])
    assert Limits.of(numbers).clip(numbers).tolist() == numbers.tolist()


@given(st.integers(0, 10**6), st.integers(2, 80), st.sampled_from([0, 0.5, 0.9]))
def test_the_rows_that_move_limits_are_those_that_trying_each_finds(seed, size, zeros):
    rng = stream(seed)
    numbers = rng.standard_cauchy((size, 1)).round(seed % 3) * (rng.random((size, 1)) >= zeros)
    numbers[2:][rng.random(size - 2) < 0.1] = np.nan
    whole, moves = Limits.of(numbers), moves_limits(numbers, np.arange(size))
    for row in range(size):
        without = Limits.of(np.delete(numbers, row, axis=0))
        same = np.array_equal(without.clip(numbers), whole.clip(numbers), equal_nan=True)
        assert moves[row] == (not same or without.is_mostly_constant != whole.is_mostly_constant)


@given(st.integers(0, 999), st.integers(1, 300), st.integers(1, 300))
def test_a_stratified_sample_has_distinct_rows_in_proportion(seed, rows, size):
    labels = np.arange(rows) % (2 + seed % 3)
    sample = stratified_sample(labels, size, stream(seed))
    assert len(set(sample)) == len(sample) == min(rows, size)
    expected = np.bincount(labels, minlength=4) * len(sample) / rows
    assert np.bincount(labels[sample], minlength=4) == approx(expected, abs=2)


def test_a_curve_scores_training_rows_of_all_subjects():
    rows, subjects = np.arange(6000), np.arange(6000) // 600
    problem = Problem(replace(drawn(6000, 0), labels=subjects % 2), 1, subjects, rows)
    trial = Trial("majority", 0, 4800, 1200, problem.scorer(Metric.ACCURACY), 0)
    assert run_trial(problem, trial).train == approx(0.5, abs=0.01)


@pytest.mark.parametrize("rounds", [2, 500])
def test_a_fit_that_is_cut_short_says_so(rounds, monkeypatch):
    monkeypatch.setattr("trainsize_engine.models.library._MOST_ROUNDS", rounds)
    problem = Problem(drawn(100, 0), 1, None, np.arange(100))
    scorer, splits = problem.scorer(None), Splits(problem, Scheme.KFOLD, 5, 1, 0.2, 0, None)
    [fitted] = fit_splits(splits, SplitTask("", Recipe(Entry("neural-net"), scorer), (0,)))
    tried = run_trial(problem, Trial("neural-net", 0, 80, 20, scorer, 0))
    assert fitted.converged == tried.converged == (rounds == 500)


def test_training_accuracy_does_not_hang_on_the_order_of_rows(cli):
    models = cli(
        "evaluate", CASES / "training_accuracy.csv", "--models", "majority,naive-bayes", "--json"
    )["models"]
    assert models["majority"]["training_accuracy"] == approx(0.5, abs=0.005)
    assert models["naive-bayes"]["training_accuracy"] == approx(0.74, abs=0.015)


def test_one_extreme_row_leaves_the_size_as_it_is(cli):
    found = cli(
        "size", CASES / "one_extreme_row.csv", "--models", "logistic,naive-bayes,knn", "--json"
    )
    assert found["verdict"] == "enough"
    assert 80 <= found["recommended_rows"] <= 180


@pytest.mark.parametrize(
    ("case", "name", "least"),
    [("rare_class_network", "neural-net", 0.77), ("forty_rows", "boosting", 0.8)],
)
def test_a_rare_class_and_forty_rows_are_learnt(cli, case, name, least):
    found = cli("evaluate", CASES / f"{case}.csv", "--models", name, "--json")
    assert found["models"][name]["metrics"]["auc"]["value"] > least


@pytest.mark.parametrize("telling", ["size", "spread", "gaps", "wild"])
def test_boosting_finds_the_one_column_among_thousands(telling):
    rng = np.random.default_rng(1)
    inputs, labels = rng.normal(size=(600, 2000)), rng.integers(2, size=600)
    own = inputs[:, 1234]
    if telling == "spread":
        own *= np.where(labels, 20, 1)
    elif telling == "gaps":
        own[labels == 1] = np.nan
    else:
        own += 4 * labels
        own[0] = 1e12 if telling == "wild" else own[0]
    examples = Examples(inputs, labels, np.zeros(2000, int), 2)
    fit = MODELS["boosting"].train(examples.take(slice(300))).fit_
    found = fit.predict_proba(inputs[300:])
    assert np.mean(found.argmax(axis=1) == labels[300:]) > 0.85
    kept = replace(fit, rule=fit.rule.as_numbers())
    assert kept.predict_proba(inputs[300:]) == pytest.approx(found)


def test_rare_values_of_large_categories_do_not_drown_boosted_trees():
    rng, frame = np.random.default_rng(0), mixed(24_000, strength=0.4)
    codes = {
        f"code {at}": np.char.add("c", (rng.zipf(1.2, 24_000) % 700).astype(str)) for at in range(3)
    }

    def score(table):
        problem = make_problem(dataset_of(table))
        return run_trial(
            problem, Trial("boosting", 0, 16_000, 8000, problem.scorer(Metric.AUC), 0)
        ).test

    assert score(frame.assign(**codes)) > score(frame) - 0.012
