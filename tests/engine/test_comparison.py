from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from threadpoolctl import threadpool_limits

from tests.cards import cards_of
from tests.tables import CASES, dataset_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.features.images import contact_sheet, pixel_grid
from trainsize_engine.features.problem import make_problem
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.notation import ENTRIES
from trainsize_engine.models.preparation import Balance, Preparation, prepare
from trainsize_engine.models.training import Recipe, train_entry
from trainsize_engine.questions.comparison import run as running
from trainsize_engine.questions.comparison.fitting import fit_splits
from trainsize_engine.questions.comparison.run import evaluate
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Scheme, Splitting
from trainsize_engine.questions.comparison.splits import Splits, plan_splits
from trainsize_engine.questions.registry import slow_warning
from trainsize_engine.reading.examples import EXAMPLES

NEAREST = ("--models", "knn:neighbours=1", "--scheme", "leave-one-out", "--json")
PREPARATIONS = ("plain", "oversample", "undersample", "smote", "noise=0.2", "tune", "smote+tune")


def values(found, model=None):
    own = found["models"][model or next(iter(found["models"]))]
    return {name: metric["value"] for name, metric in own["metrics"].items()} | own


def test_a_class_smaller_than_the_folds_is_named(cli):
    assert "“fig” (2 rows)" in " ".join(
        cli("evaluate", CASES / "class_smaller_than_folds.csv", "--json")["sentences"]
    )


def test_a_class_absent_from_training_keeps_the_others_in_their_columns(cli):
    found = values(cli("evaluate", CASES / "class_absent_in_training_fold.csv", *NEAREST))
    assert found["accuracy"] == approx(6 / 7)
    assert found["confusion"] == [[3, 0, 0], [0, 0, 1], [0, 0, 3]]


def test_an_unseen_category_still_gets_a_prediction(cli):
    assert (
        np.sum(
            values(cli("evaluate", CASES / "category_unseen_in_training.csv", *NEAREST))[
                "confusion"
            ]
        )
        == 8
    )


def test_oversampling_happens_after_the_split(cli):
    found = values(
        cli("evaluate", CASES / "oversample_before_split.csv", *NEAREST, "--balance", "oversample")
    )
    assert (found["accuracy"], found["sensitivity"], np.sum(found["confusion"])) == (0.6, 0, 20)


def test_leave_one_out_pools_its_predictions(cli):
    found = values(cli("evaluate", CASES / "leave_one_out_metrics.csv", *NEAREST))
    assert found["accuracy"] == found["f_score"] == found["auc"] == 1


def test_the_positive_class(cli):
    arguments = ("compare", CASES / "positive_class.csv", "--predictions", "prob_ill", "--json")
    found = values(cli(*arguments))
    wanted = {
        "auc": 0.8667,
        "sensitivity": 0.6667,
        "specificity": 0.6,
        "precision": 0.5,
        "f_score": 0.5714,
    }
    assert {name: found[name] for name in wanted} == approx(wanted, abs=1e-4)
    other = values(cli(*arguments, "--positive", "well"))
    assert (other["auc"], other["sensitivity"]) == approx((0.8667, 0.6), abs=1e-4)


def test_a_class_never_predicted_has_no_precision(cli):
    arguments = ("compare", CASES / "class_never_predicted.csv")
    found = values(cli(*arguments, "--json"))
    assert found["confusion"] == [[3, 0, 1], [1, 0, 1], [0, 0, 4]]
    assert (found["accuracy"], found["balanced_accuracy"]) == approx((0.7, 0.5833), abs=1e-4)
    assert "Precision is undefined for “b”" in cli(*arguments)


@pytest.mark.parametrize(("case", "p"), [("no_disagreement", 1), ("three_classes", 0.0703125)])
def test_mcnemar_on_predictions(cli, case, p):
    found = cli(
        "compare", CASES / f"mcnemar_{case}.csv", "--predictions", "model_a,model_b", "--json"
    )
    assert (found["verdict"], found["tests"][0]["name"]) == ("not-enough-evidence", "McNemar")
    assert found["tests"][0]["p"] == approx(p)
    said = "would show whether these two are within 1 point" if p == 1 else "would decide between"
    assert said in cli(
        "compare", CASES / f"mcnemar_{case}.csv", "--predictions", "model_a,model_b"
    ).replace("\n", " ")


def test_identical_scores(cli):
    found = cli("compare", CASES / "wilcoxon_all_ties.csv", "--scores", "model_a,model_b", "--json")
    assert found["headline"] == "The scores are identical"
    assert [(test["statistic"], test["p"]) for test in found["tests"]] == [(0, 1), (0, 1)]


@pytest.mark.parametrize(
    ("errors", "bounds"), [(0, (0, 0.1611)), (1, (0.0089, 0.2361)), (20, (0.8389, 1))]
)
def test_intervals_at_the_ends(cli, errors, bounds):
    error = values(cli("compare", "--errors", errors, "--rows", 20, "--json"))["metrics"]["error"]
    assert (error["low"], error["high"]) == approx(bounds, abs=1e-4)


def test_typed_counts(cli):
    assert "Textbook normal     0.041  0.159" in cli("compare", "--errors", 10, "--rows", 100)
    cells = ("--only-first", 25, "--only-second", 12, "--both-right", 150, "--both-wrong", 13)
    found = cli("compare", *cells, "--json")
    assert (found["verdict"], found["tests"][0]["statistic"]) == (
        "better",
        approx(3.8919, abs=1e-4),
    )
    assert values(cli("compare", "--matrix", "20,5/10,15", "--json"))["kappa"] == approx(0.4)
    assert "needs --rows" in cli("compare", "--errors", 3, status=2)


def test_a_table_of_scores_with_gaps_where_lower_is_better(cli, saved):
    base = stream(0).uniform(0.1, 0.4, (15, 1))
    frame = pd.DataFrame(
        base + np.array([0.05, 0, 0.1]) + stream(1).normal(0, 0.01, (15, 3)), columns=[*"abc"]
    )
    frame.loc[3, "a"] = np.nan
    found = cli("compare", saved(frame), "--scores", "a,b,c", "--lower-is-better", "--json")
    assert (found["verdict"], found["best"]) == ("better", "b")
    assert [pair["left_out"] for pair in found["differences"]] == [1, 0, 1]
    assert {test["name"] for test in found["tests"]} >= {
        "Friedman",
        "Repeated-measures ANOVA",
        "Paired t",
    }


@pytest.mark.parametrize(
    ("options", "test"),
    [
        ("", "Corrected paired t"),
        ("--scheme holdout", "McNemar"),
        ("--scheme holdout --metric auc", "DeLong"),
        ("--scheme holdout --metric f_score", "Paired z"),
        ("--scheme holdout --group clinic", "Paired t over subjects"),
        ("--scheme bootstrap --repeats 10", "Corrected paired t"),
        ("--scheme leave-group-out --group clinic", "Corrected paired t"),
        ("--scheme blocks", "Wilcoxon signed-rank"),
        ("--scheme blocks --test paired-t", "Paired t"),
        ("--folds 2 --repeats 5 --test 5x2", "5×2 cross-validated F"),
        ("--date-column day", "McNemar"),
    ],
)
def test_each_scheme_gets_its_test_and_finds_a_real_lead(cli, saved, options, test):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1500) % 200, "D")
    table = saved(mixed(1500, strength=3).assign(clinic=np.arange(1500) % 25, day=days))
    found = cli("evaluate", table, "--models", "majority,logistic", "--json", *options.split())
    assert (found["verdict"], found["best"], found["tests"][0]["name"]) == (
        "better",
        "logistic",
        test,
    )
    for metric in found["models"]["logistic"]["metrics"].values():
        assert metric["low"] < metric["value"] < metric["high"]


def test_an_invalid_test_is_not_run(cli, saved):
    assert "Use disjoint blocks" in cli(
        "evaluate", saved(mixed(99)), "--test", "wilcoxon", status=2
    )


def test_identical_models_are_equivalent(cli, saved):
    found = cli("evaluate", saved(mixed(900)), "--models", "logistic,logistic:c=0", "--json")
    assert (found["verdict"], found["tests"][0]["p"]) == ("equivalent", 1)


def test_a_test_file_is_matched_by_column_name_and_keeps_subjects_apart(cli, saved):
    frame = mixed(600, strength=3).assign(patient=np.arange(600) // 4)
    train, test = (
        saved(frame[:402]),
        frame[402:].assign(colour=lambda f: f.colour.replace("red", "pink")),
    )
    arguments = ("evaluate", train, "--models", "logistic", "--test-file")
    found = cli(
        *arguments, saved(test[test.columns[::-1]].rename(columns=str.upper), "test.csv"), "--json"
    )
    assert (found["tested_rows"], values(found)["accuracy"] > 0.75) == (198, True)
    assert "Left out 2 training rows" in " ".join(found["sentences"])
    assert "no column “shop”" in cli(
        *arguments, saved(test.drop(columns="shop"), "test.csv"), status=2
    )


@given(
    st.sampled_from([s for s in Scheme if s not in ("time", "test-file", "test-folder")]),
    st.integers(0, 99),
)
def test_every_scheme_keeps_a_subject_on_one_side(scheme, seed):
    patient = stream(seed).integers(20, size=90)
    problem = make_problem(dataset_of(mixed(90).assign(patient=patient), group="patient"))
    plan = plan_splits(Splitting(scheme, repeats=2), 90, problem.group_count, True)
    splits = Splits(problem, scheme, plan.folds, plan.repeats, 0.25, seed)
    for train, test in map(splits.__getitem__, range(len(splits))):
        assert len(train)
        assert len(test)
        assert not set(patient[train]) & set(patient[test])
    if scheme is Scheme.BLOCKS:
        assert sorted(
            np.concatenate([np.concatenate(splits[at]) for at in range(len(splits))])
        ) == [*range(90)]


def test_noise_stays_at_chance_with_every_preparation(workers):
    entries = ENTRIES.parse(",".join(f"knn+{steps}" for steps in PREPARATIONS))
    settings = ComparisonSettings(entries, splitting=Splitting(folds=5))
    result = finish(evaluate(dataset_of(mixed(1500, strength=0, rare=0.2)), settings, workers))
    assert [result.measured(entry.key, "auc").value for entry in entries] == approx(
        [0.5] * 7, abs=0.06
    )


@pytest.mark.parametrize(
    "entry",
    ENTRIES.parse(
        "logistic+smote+noise=0.1+tune,knn+oversample+tune,boosting,bayes-net,naive-bayes"
    ),
    ids=lambda e: e.key,
)
def test_changing_the_test_rows_changes_nothing_fitted(entry):
    frame = mixed(300, rare=0.3)
    altered = pd.concat([frame[:200], mixed(100, seed=5).assign(x1=1e6)])
    probe, results = make_problem(dataset_of(frame)).examples.inputs[200:], []
    for table in (frame, altered):
        problem = make_problem(dataset_of(table, positive="class 1"))
        with threadpool_limits(1):
            trained = train_entry(
                problem,
                np.arange(200),
                Recipe(entry, problem.scorer("auc"), Cutoff(0.9)),
                stream(0),
            )
        results.append(
            (
                trained.trained.predict(probe)[0].tolist(),
                trained.trained.threshold,
                trained.grid_scores,
            )
        )
    assert results[0] == results[1]


def test_the_inner_search_keeps_subjects_whole():
    visits = pd.concat([mixed(100, strength=0, gaps=0).assign(patient=range(100))] * 4)
    problem = make_problem(dataset_of(visits))
    entry = ENTRIES.parse("knn:neighbours=1/20")[0]
    trained = train_entry(problem, np.arange(400), Recipe(entry, problem.scorer(None)), stream(0))
    assert max(trained.grid_scores) < 0.7


@pytest.mark.parametrize("balance", Balance)
def test_balancing_makes_classes_equal_and_invents_no_category(balance):
    train = make_problem(dataset_of(mixed(200, rare=0.1))).examples
    prepared = prepare(
        train, Preparation(balance, noise=0.1 * (balance == "oversample")), None, stream(0)
    )
    assert len(set(np.bincount(prepared.labels))) == 1
    assert set(prepared.inputs[:, 5]) <= set(train.inputs[:, 5])
    if balance is Balance.SMOTE:
        made, rare = prepared.inputs[200:, 1], train.inputs[train.labels == 1, 1]
        assert rare.min() <= made.min() < made.max() <= rare.max()
        assert not set(made) & set(rare)


def test_manufactured_images_resemble_their_originals():
    dataset = dataset_of(EXAMPLES["digits"].text())
    train = make_problem(dataset).examples.take(np.arange(50))
    prepared = prepare(train, Preparation(images=True), pixel_grid(dataset), stream(0))
    assert prepared.labels.tolist() == train.labels.tolist() * 4
    for copy in np.split(prepared.inputs, 4)[1:]:
        assert 0.8 < np.corrcoef(copy.ravel(), train.inputs.ravel())[0, 1] < 0.999
    assert contact_sheet(dataset).shape == (4 * 9, 6 * 9)


def test_a_stopped_comparison_resumes_and_a_new_model_leaves_the_others_fitted(workers):
    dataset, updates = dataset_of(mixed(500)), []
    settings = ComparisonSettings(ENTRIES.parse("logistic,knn+tune"))
    whole = finish(evaluate(dataset, settings, workers), updates.append)
    partial = next(update.partial for update in updates if update.partial)
    assert cards_of(partial)[0].title.startswith("So far")
    resumed = finish(evaluate(dataset, settings, workers, partial))
    assert [c.table for c in cards_of(resumed)] == [c.table for c in cards_of(whole)]
    updates.clear()
    finish(
        evaluate(dataset, replace(settings, models=settings.models[:1]), workers, whole),
        updates.append,
    )
    assert "Training models" not in {update.message for update in updates}


def fail_for_knn(splits, task):
    if task.key == "knn":
        raise MemoryError
    return fit_splits(splits, task)


def test_one_failed_model_does_not_lose_the_others(workers, monkeypatch):
    monkeypatch.setattr(running, "fit_splits", fail_for_knn)
    settings = ComparisonSettings(ENTRIES.parse("knn,logistic"), splitting=Splitting(folds=3))
    headline = cards_of(finish(evaluate(dataset_of(mixed(200)), settings, workers)))[0]
    assert headline.title.startswith("Logistic regression: accuracy")
    assert "Nearest neighbours could not be trained: it ran out of memory." in headline.sentences


def test_a_slow_model_says_so_before_it_starts(workers):
    dataset = dataset_of(mixed(90_000))
    assert slow_warning(ComparisonSettings(), dataset, workers) is None
    assert "Support vector" in slow_warning(
        ComparisonSettings(ENTRIES.parse("svm,tree")), dataset, workers
    )


def stop_short(splits, task):
    return [replace(fit, converged=task.key != "logistic") for fit in fit_splits(splits, task)]


def test_fits_that_did_not_converge_are_reported_also_when_reused(workers, monkeypatch):
    monkeypatch.setattr(running, "fit_splits", stop_short)
    settings = ComparisonSettings(ENTRIES.parse("knn,logistic"), splitting=Splitting(folds=3))
    first = finish(evaluate(dataset := dataset_of(mixed(200)), settings, workers))
    for result in (first, finish(evaluate(dataset, settings, workers, first))):
        assert (
            cards_of(result)[0]
            .sentences[-1]
            .startswith("Logistic regression did not converge in 3 fits")
        )


def test_picking_between_identical_models_costs_nothing(cli):
    said = cli("compare", CASES / "mcnemar_no_disagreement.csv", "--predictions", "model_a,model_b")
    assert "with accuracy 80%" in " ".join(said.split())


def test_the_latest_rows_go_by_the_only_column_of_dates(cli, saved):
    frame = mixed(400).assign(seen=np.datetime64("2020-01-01") + np.arange(400))
    output = cli("evaluate", saved(frame), "--scheme", "time", "--models", "logistic")
    assert "The test rows are those after 2020-10-26" in output


def test_a_good_auc_does_not_hide_calls_that_are_no_better_than_guessing(cli, saved):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 2)).round(2), columns=["a", "b"])
    frame["label"] = np.where(0.8 * frame["a"] + rng.logistic(size=3000) > 4, "ill", "well")
    found = cli("evaluate", saved(frame), "--models", "logistic,naive-bayes", "--json")
    assert found["headline"].startswith("Use ")
    assert any("always naming the largest class gets 97%" in said for said in found["sentences"])
