import pickle
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from tests.tables import CASES, TABLE_MODELS, dataset_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.features.encoding import Features
from trainsize_engine.features.problem import Examples, make_problem
from trainsize_engine.models.leave_one_out import LeavesOneOut
from trainsize_engine.models.neighbours import near_pairs, vote
from trainsize_engine.models.registry import MODELS
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer
from trainsize_engine.stats.splits import shuffle_ring


@pytest.fixture(scope="module")
def examples():
    with threadpool_limits(1):
        yield make_problem(dataset_of(mixed(700, strength=4, classes=3))).examples


@pytest.mark.parametrize("model", TABLE_MODELS.values(), ids=TABLE_MODELS)
def test_the_contract_of_every_model_of_tables(model, examples):
    train, test = examples.take(np.arange(500)), examples.take(np.arange(500, 700))
    trained = model.train(train, seed=1)
    assert (trained.classes_.tolist(), trained.converged_) == ([0, 1, 2], True)
    # Closures cannot be copied like this.
    predict = pickle.loads(pickle.dumps(trained)).predict_proba
    shares = predict(test.inputs)
    assert shares.shape == (200, 3)
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (shares.argmax(axis=1) == test.labels).mean() > 0.6 or model.name == "majority"
    assert model.train(train, seed=1).predict_proba(test.inputs).tolist() == shares.tolist()
    # A row's prediction does not depend on the rows tested beside it.
    assert predict(test.inputs[:7]) == pytest.approx(shares[:7], abs=1e-5)

    wild = test.inputs[:3].copy()
    wild[0, :4], wild[1, 1], wild[2, 4] = np.nan, 1e39, 3  # gaps, a huge number, a new category
    assert np.isfinite(predict(wild)).all()

    lacking = model.train(train.take(np.flatnonzero(train.labels != 1)[:6])).predict_proba(
        test.inputs
    )
    assert (lacking[:, 1] == 0).all()
    assert lacking.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (
        model.train(train.take(np.flatnonzero(train.labels == 2))).predict_proba(wild)[:, 2] == 1
    ).all()

    for case in ("infinity_and_huge", "constant_and_tiny_columns"):
        odd = make_problem(dataset_of(CASES / f"{case}.csv")).examples
        assert np.isfinite(model.train(odd).predict_proba(odd.inputs)).all()


def test_scaling_leaves_a_constant_at_zero_and_sees_tiny_numbers():
    inputs = np.column_stack([np.full(6, 0.1), np.arange(1, 7) * 1e-12])
    scaled = Features().fit(inputs, np.zeros(2, int)).transform(inputs)
    assert scaled[:, 0].tolist() == [0] * 6
    assert scaled[3:, 1] == pytest.approx([0.2928, 0.8783, 1.4639], abs=1e-4)


def test_sparse_and_dense_coding_agree_and_a_huge_category_stays_narrow():
    inputs = np.column_stack([np.r_[np.nan, 1:5000], np.arange(5000)[:, None].repeat(4, axis=1)])
    levels = np.array([0, *[100_000] * 4])
    sparse, dense = (
        Features(may_be_sparse=may).fit(inputs, levels).transform(inputs) for may in (True, False)
    )
    assert dense.shape == (5000, 2 + 4 * 64)
    assert np.array_equal(sparse.toarray(), dense)


def test_the_features_match_scikit_learns(examples):
    numbers, categories = np.hsplit(examples.inputs, [4])
    scaled = StandardScaler().fit_transform(numbers)
    theirs = [
        SimpleImputer(add_indicator=True).fit_transform(scaled),
        OneHotEncoder(sparse_output=False).fit_transform(categories),
    ]
    ours = Features().fit(examples.inputs, examples.levels).transform(examples.inputs)
    np.testing.assert_allclose(ours, np.hstack(theirs), atol=1e-6)


def test_listing_the_models_imports_neither_library():
    code = "import sys, trainsize_engine.models.training; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "lightgbm"} & set(loaded)


@given(st.integers(0, 999), st.integers(1, 900), st.integers(1, 30), st.booleans())
def test_neighbours_match_a_plain_search_with_all_ties_voting(seed, size, count, coarse):
    rng = stream(seed)
    points, queries = (rng.integers(3 if coarse else 40, size=(n, 3)) for n in (size, 50))
    counts = rng.multinomial(rng.integers(1, 4, size), [0.5, 0.5])
    distances = ((queries[:, None] - points) ** 2).sum(axis=2)
    each_row = np.sort(np.repeat(distances, counts.sum(axis=1), axis=1))
    votes = (distances <= each_row[:, :count][:, -1:]) @ counts
    for slab in (size, 1):
        with patch("trainsize_engine.models.neighbours._SLAB", slab):
            [(query, at, distance)] = near_pairs(np.float32(queries), np.float32(points), count)
        found = vote(query, distance, counts[at], count)
        assert found == pytest.approx(votes / votes.sum(axis=1, keepdims=True))


def test_naive_bayes_matches_scikit_learn_on_categories(examples):
    only = Examples(examples.inputs[:, 4:], examples.labels, examples.levels[4:], 3)
    theirs = CategoricalNB().fit(only.inputs, only.labels).predict_proba(only.inputs)
    assert MODELS["naive-bayes"].train(only).predict_proba(only.inputs) == pytest.approx(theirs)


@given(st.integers(0, 999), st.integers(2, 5))
def test_scores_match_scikit_learn(seed, classes):
    rng = stream(seed)
    truth = np.concatenate([np.arange(classes), rng.integers(classes, size=60)])
    shares = rng.multinomial(6, np.ones(classes) / classes, len(truth)) / 6
    predicted, is_binary = shares.argmax(axis=1), classes == 2
    theirs = {
        Metric.ACCURACY: metrics.accuracy_score(truth, predicted),
        Metric.BALANCED_ACCURACY: metrics.balanced_accuracy_score(truth, predicted),
        Metric.F_SCORE: metrics.f1_score(
            truth, predicted, average="binary" if is_binary else "macro"
        ),
        Metric.AUC: metrics.roc_auc_score(
            truth, shares[:, 1] if is_binary else shares, multi_class="ovr"
        ),
    }
    for metric, value in theirs.items():
        assert Scorer(metric, classes, (*range(classes),), 1)(truth, shares) == pytest.approx(value)


@given(st.integers(0, 999), st.integers(10, 300), st.integers(2, 10), st.booleans())
def test_folds_part_the_rows_keep_subjects_whole_and_are_stratified(seed, rows, folds, grouped):
    rng = stream(seed)
    labels = rng.choice(3, rows, p=[0.7, 0.2, 0.1])
    groups = np.unique([*range(10), *rng.geometric(0.05, rows - 10)], return_inverse=True)[1]
    ring = shuffle_ring(labels, groups if grouped else None, rng)
    cuts = ring.cuts(folds)
    parts = [ring.rows(first, last) for first, last in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
    assert sorted(np.concatenate(parts)) == list(range(rows))
    assert all(len(part) for part in parts)
    if grouped:
        assert sum(len(set(groups[part])) for part in parts) == len(set(groups))
    else:
        counts = np.array([np.bincount(labels[part], minlength=3) for part in parts])
        assert np.abs(counts - counts.mean(axis=0)).max() < 2.5


@pytest.mark.parametrize(
    "name", [name for name, model in MODELS.items() if issubclass(model.kind, LeavesOneOut)]
)
@given(st.integers(0, 10**6), st.integers(12, 50), st.sampled_from([0, 0.1, 0.9]), st.booleans())
def test_leaving_one_out_at_once_gives_what_a_fit_for_each_row_gives(name, seed, size, gaps, wild):
    rng, model = np.random.default_rng(seed), MODELS[name]
    numbers = rng.normal(50, 3, (size, 3)).round(seed % 3)
    numbers[:, 2] = 7 if seed % 2 else numbers[:, 2]
    numbers[0, 0] += 1e9 * wild
    numbers[:, 1:][rng.random((size, 2)) < gaps] = np.nan
    inputs = np.column_stack([numbers, rng.integers(2, size=size), rng.integers(20, size=size)])
    labels = rng.choice(4, size, p=[0.5, 0.4, 0.07, 0.03])
    examples, rows = Examples(inputs, labels, np.array([0, 0, 0, 2, 20]), 4), np.arange(size)
    values = {"neighbours": 5} if name == "knn" else {}
    at_once = model.train(examples, values).leave_one_out(inputs, labels, rows)
    for row in rows:
        predict = model.train(examples.take(rows[rows != row]), values).predict_proba
        np.testing.assert_allclose(at_once[row], predict(inputs[[row]])[0], atol=1e-7)


@pytest.mark.parametrize("name", ["knn", "naive-bayes"])
def test_no_row_of_an_ordinary_table_needs_a_fit_of_its_own(name, examples):
    trained = MODELS[name].train(examples)
    with patch.object(type(trained), "fit") as fit:
        found = trained.leave_one_out(examples.inputs, examples.labels, np.arange(700))
    fit.assert_not_called()
    assert found.sum(axis=1) == pytest.approx(1)
