from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from tests.keep_study import KEPT
from tests.tables import TABLE_MODELS, dataset_of, mixed, table_of
from trainsize_engine.core.jobs import finish
from trainsize_engine.features.problem import make_problem
from trainsize_engine.models.registry import MODELS
from trainsize_engine.models.training import Trained
from trainsize_engine.questions.comparison.predicting import _unreadable, predict_file
from trainsize_engine.study.converter import converter
from trainsize_engine.study.file import open_study


def clinic(rows=400, seed=0, **shape):
    frame, rng = mixed(rows, 0, strength=3, **shape), np.random.default_rng(seed)
    frame["symptoms"] = rng.choice(
        ["cough", "cough;fever", "fever;rash", "rash;cough", "rash"], rows
    )
    frame["seen"] = (np.datetime64("2024-01-01") + rng.integers(300, size=rows)).astype(str)
    return frame.assign(id=[f"P{at:04}" for at in range(rows)])


@pytest.fixture(scope="module")
def trained(tmp_path_factory, workers):
    from trainsize_engine.questions.comparison.settings import ComparisonSettings
    from trainsize_engine.questions.registry import analyse
    from trainsize_engine.study.file import save_study
    from trainsize_engine.study.record import Study, begin

    dataset, settings = dataset_of(clinic(), "label"), ComparisonSettings()
    run = begin(settings, dataset).end(finish(analyse(settings, dataset, workers)))
    finish(
        save_study(Study(dataset, (run,)), path := tmp_path_factory.mktemp("kept") / "s.trainsize")
    )
    return path


@pytest.fixture
def predict(cli, trained, tmp_path):
    def run(frame, *options, study=trained, **spelling):
        frame.to_csv(tmp_path / "new.csv", index=False, **spelling)
        said = cli(
            "predict", study, tmp_path / "new.csv", "--out", tmp_path / "o.csv", "--json", *options
        )
        how = {key: spelling[key] for key in ("sep", "decimal") if key in spelling}
        return said, pd.read_csv(tmp_path / "o.csv", keep_default_na=False, **how)

    return run


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("model", TABLE_MODELS.values(), ids=TABLE_MODELS)
def test_a_model_kept_as_numbers_predicts_what_its_library_does(model, classes):
    frame = mixed(900, strength=3, classes=classes, bent=True)
    frame["town"] = [
        f"town {at}" for at in np.arange(900) % 45 + 45 * (frame["label"] == "class 1")
    ]
    examples = make_problem(dataset_of(frame, "label")).examples
    with threadpool_limits(1):
        fit = model.train(examples.take(slice(700))).fit_
    asked = examples.inputs[700:].copy()
    asked[:20, 1], asked[20:30, 2] = np.nan, 1e30
    kept = converter.unstructure(Trained(fit, 1).as_numbers())
    reopened = converter.structure(_chunked(kept), Trained)
    assert reopened.predict(asked)[0] == pytest.approx(fit.predict_proba(asked), abs=1e-6)


def _chunked(tree):
    """As a file gives arrays back."""
    import pyarrow as pa

    if isinstance(tree, dict):
        return {key: _chunked(item) for key, item in tree.items()}
    if isinstance(tree, list | tuple):
        return [*map(_chunked, tree)]
    return pa.chunked_array([tree]) if isinstance(tree, pa.Array) else tree


@pytest.mark.parametrize("classes", [2, 4])
def test_margins_and_layers_are_scikit_learns(classes):
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import SVC

    from trainsize_engine.models.classifier import softmax
    from trainsize_engine.models.library import Layers

    examples = make_problem(dataset_of(mixed(300, strength=3, classes=classes))).examples
    own = MODELS["svm"].train(examples)
    encoded = own.encoder_.transform(examples.inputs)
    margins = (
        SVC(gamma=own.fit_.rule.gamma).fit(encoded, examples.labels).decision_function(encoded)
    )
    margins = np.c_[-margins, margins] if classes == 2 else margins
    assert own.predict_proba(examples.inputs) == pytest.approx(softmax(margins), abs=1e-8)
    network = MLPClassifier(random_state=0).partial_fit(
        encoded, examples.labels, classes=range(classes)
    )
    layers = Layers(tuple(network.coefs_), tuple(network.intercepts_))
    assert layers.probabilities(encoded) == pytest.approx(network.predict_proba(encoded))


def test_a_tree_that_loops_is_refused():
    examples = make_problem(dataset_of(mixed(100))).examples
    trees = MODELS["tree"].train(examples).fit_.rule.as_numbers()
    with pytest.raises(ValueError, match="never ends"):
        replace(trees, children=np.zeros_like(trees.children))


def test_the_output_has_the_users_cells_and_the_predictions(predict, trained):
    frame = clinic()
    said, out = predict(frame.drop(columns="label"))
    added = ["predicted", "probability of class 0", "probability of class 1"]
    assert list(out) == [*frame.drop(columns="label"), *added]
    assert (said["rows"], said["unusual_rows"], out["id"].tolist()) == (
        400,
        0,
        frame["id"].tolist(),
    )
    assert (out["predicted"] == frame["label"]).mean() > 0.8
    assert out[added[1:]].sum(axis=1).tolist() == pytest.approx([1] * 400)
    assert all(name.endswith((".json", ".parquet")) for name in ZipFile(trained).namelist())


@pytest.mark.parametrize("model", ["logistic", "boosting", "additive"])
def test_the_order_the_spelling_and_the_other_rows_change_nothing(predict, model):
    frame, column = clinic().drop(columns="label"), "probability of class 1"
    usual = predict(frame, "--model", model)[1][column]
    shuffled = frame[frame.columns[::-1]].rename(columns=str.upper).assign(extra="=1+1")
    shuffled["COLOUR"] = shuffled["COLOUR"].str.title()
    for other, spelling in (
        (shuffled.drop(columns="ID"), {}),
        (frame[:1], {}),
        (frame[:30], {"sep": ";", "decimal": ","}),
        (frame[:50], {"header": False}),
    ):
        found = predict(other, "--model", model, **spelling)[1][column]
        assert found.tolist() == pytest.approx(usual[: len(other)].tolist(), abs=1e-6)


def test_rows_outside_what_the_model_saw_are_named(predict):
    frame = clinic().drop(columns="label")[:6].assign(predicted="mine")
    frame.loc[0, "x1"], frame.loc[1, "colour"], frame.loc[2, "x2"] = 80, "mauve", np.nan
    frame.loc[3, "x0"], frame.loc[4, "shop"] = np.nan, None
    said, out = predict(frame)
    assert out["caution"].tolist() == [
        "x1: outside the range seen",
        "colour: a value never seen",
        "x2: missing, unlike in training",
        "",
        "shop: missing, unlike in training",
        "",
    ]
    assert said["unusual_rows"] == 4
    assert "4 rows lie outside what the model saw" in " ".join(said["sentences"])
    assert set(out["predicted (2)"]) == {"mine"}


def test_an_unreadable_number_is_named_even_where_gaps_are_usual(predict):
    frame = clinic().drop(columns="label")[:60].astype({"x0": object, "x2": object})
    frame.loc[:3, "x0"], frame.loc[4, "x2"] = ["high", "not yet in", "", " N/A"], "see notes"
    assert predict(frame)[1]["caution"].tolist()[:5] == [
        *["x0: unreadable, and taken as missing"] * 2,
        *["", ""],
        "x2: unreadable, and taken as missing",
    ]


def test_a_missing_input_is_named_and_no_input_is_replaced(cli, trained, saved):
    path = saved(clinic().drop(columns=["label", "x2"]))
    assert "has no column “x2”." in cli("predict", trained, path, status=2)
    assert "is an input" in cli("predict", trained, path, "--out", path, status=2)
    assert "no compared model “svm”" in cli("predict", trained, path, "--model", "svm", status=2)


def test_a_misnamed_column_is_not_matched_by_its_place(cli, saved, tmp_path):
    frame, study = mixed(300)[["colour", "shop", "label"]], tmp_path / "s.trainsize"
    cli("evaluate", saved(frame), "--models", "logistic", "--save", study)
    new = saved(frame[["shop", "colour"]].rename(columns={"shop": "store"})[:5], "new.csv")
    assert "has no column “shop”." in cli("predict", study, new, status=2)


def test_the_threshold_carries_into_the_predictions(cli, predict, saved, tmp_path):
    frame, study = clinic(rare=0.15), tmp_path / "s.trainsize"
    found = cli(
        "evaluate",
        saved(frame),
        "--target=label",
        "--models=logistic",
        "--costs=1,9",
        "--save",
        study,
        "--json",
    )
    said, out = predict(frame.drop(columns="label"), study=study)
    assert said["threshold"] == found["threshold"] == pytest.approx(0.1, abs=0.05)
    assert (
        (out["probability of class 1"] >= said["threshold"]) == (out["predicted"] == "class 1")
    ).all()


def test_a_study_that_kept_no_model_trains_one(cli, saved):
    from tests.studies import awkward_frame

    new = saved(awkward_frame(30).drop(columns="label"))
    for version in (1, 2):
        said = cli(
            "predict", KEPT / f"version-{version}.trainsize", new, "--model=naive-bayes", "--json"
        )
        assert (said["rows"], said["model"]) == (30, "naive-bayes")


def test_a_test_files_rows_are_not_trained_on(cli, saved, tmp_path):
    frame, study = mixed(500), tmp_path / "s.trainsize"
    test = saved(frame[300:].assign(colour="mauve"), "test.csv")
    cli("evaluate", saved(frame[:300]), "--models=logistic", "--test-file", test, "--save", study)
    said = cli("predict", study, test, "--json")
    assert "trained on all 300 rows" in said["sentences"][0]
    assert said["unusual_rows"] == 200


def test_a_renamed_input_is_pointed_out(cli, trained, saved):
    path = saved(clinic().drop(columns="label").rename(columns={"colour": "Colour (hue)"}))
    said = cli("predict", trained, path, status=2)
    assert "If “Colour (hue)” is the same, rename it to “colour”." in said


def test_a_code_for_a_gap_is_not_called_unreadable():
    table = table_of(pd.DataFrame({"age": [*range(20, 80), *[-999] * 8], "y": [0, 1] * 34}))
    assert table.columns[0].missing == 8
    assert not _unreadable(table.columns[0]).any()


def test_models_that_a_released_version_kept_predict_what_they_did(workers):
    study = finish(open_study(KEPT / "models-2.trainsize"))
    new = KEPT / "models-2.csv"
    expected = pd.read_csv(new)
    assert len(study.runs) == 5
    for run in study.runs:
        found = finish(predict_file(run.result, None, new, None, workers))
        assert found.probabilities[:, 0] == pytest.approx(expected[found.model], abs=1e-5)
