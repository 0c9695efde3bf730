"""Predictions as other programs write them give the same scores."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax

from tests.engine.test_exports import EXPORTS
from trainsize_engine.core.arrays import stream


def predictions(count):
    rng, names = stream(count), np.array(["bad", "good", "other"][:count])
    truth = rng.integers(count, size=200)
    shares = softmax(1.5 * np.eye(count)[truth] + rng.normal(size=(200, count)), axis=1).round(4)
    return names, truth, shares.argmax(axis=1), shares


def scikit_learn(names, truth, said, shares):
    return {"y_true": truth, "y_pred": said} | {f"proba_{at}": s for at, s in enumerate(shares.T)}


def by_place(names, truth, said, shares):
    return {"truth": names[truth]} | {f"p{at}": own for at, own in enumerate(shares.T)}


def tidymodels(names, truth, said, shares):
    columns = {f".pred_{name}": own for name, own in zip(names, shares.T, strict=True)}
    folds = [f"Fold{row % 5}" for row in range(200)]
    extras = {"id": folds, ".row": range(200), ".config": "Model1"}
    return extras | {".pred_class": names[said]} | columns | {"Class": names[truth]}


def orange(names, truth, said, shares):
    columns = {f"Tree ({name})": own for name, own in zip(names, shares.T, strict=True)}
    return {"class": names[truth], "Tree": names[said]} | columns | {"Fold": np.arange(200) % 5}


def weka(names, truth, said, shares):
    coded = np.array([f"{at + 1}:{name}" for at, name in enumerate(names)])
    return {
        "inst#": np.arange(200) % 20 + 1,
        "actual": coded[truth],
        "predicted": coded[said],
        "error": np.where(truth == said, "", "+"),
        "prediction": shares.max(axis=1),
    }


def compared(cli, tmp_path, columns, *options):
    pd.DataFrame(columns).to_csv(tmp_path / "p.csv", index=False)
    return cli("compare", tmp_path / "p.csv", *options, "--json")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("write", [scikit_learn, by_place, tidymodels, orange, weka])
def test_one_model_in_several_columns(cli, tmp_path, write, count):
    from sklearn.metrics import roc_auc_score

    _, truth, said, shares = made = predictions(count)
    columns = write(*made)
    found = compared(cli, tmp_path, columns)
    (measures,) = (model["metrics"] for model in found["models"].values())
    assert measures["accuracy"]["value"] == approx(np.mean(truth == said))
    if write is not weka or count == 2:
        expected = np.mean([roc_auc_score(truth == at, own) for at, own in enumerate(shares.T)])
        assert measures["auc"]["value"] == approx(expected, abs=1e-3)
    text = " ".join([found["headline"], *found["sentences"], *found["notes"]])
    assert all(name in text for name in columns)
    assert cli("inspect", tmp_path / "p.csv", "--json")["target"] == found["target"]


def test_true_and_false_are_one_and_zero(cli, tmp_path):
    _, truth, said, _ = predictions(2)
    found = compared(cli, tmp_path, {"truth": truth == 1, "a": said, "b": np.where(said, "Y", "N")})
    assert {m["metrics"]["accuracy"]["value"] for m in found["models"].values()} == {
        np.mean(truth == said)
    }
    assert not found["questions"]


def test_codes_for_named_classes_are_asked_about(cli):
    path = EXPORTS / "zero_one_predictions.csv"
    found = cli("compare", path, "--json")
    assert found["models"]["pred"]["metrics"]["accuracy"]["value"] == approx(56 / 60)
    (question,) = found["questions"]
    assert (question["question"], question["answer"]) == (
        "Which class is “1” in “pred”?",
        "occupied",
    )
    other = cli("compare", path, *question["answers"][0]["options"], "--json")
    assert other["models"]["pred"]["metrics"]["accuracy"]["value"] == approx(4 / 60)
    (model,) = cli("compare", EXPORTS / "two_probability_columns.csv", "--json")["models"].values()
    assert model["metrics"]["auc"]["value"] == approx(0.971, abs=5e-4)


def test_reversed_scores_get_a_question_and_no_flip(cli, tmp_path):
    _, truth, _, shares = predictions(2)
    columns = {"truth": truth, "model": shares[:, 0]}
    found = compared(cli, tmp_path, columns)
    score = found["models"]["model"]["metrics"]["auc"]["value"]
    assert score < 0.2
    assert found["sentences"][0] == "No model here does better than guessing."
    answered = compared(cli, tmp_path, columns, *found["questions"][0]["answers"][0]["options"])
    assert answered["models"]["model"]["metrics"]["auc"]["value"] == approx(1 - score)


def test_models_below_each_other_are_compared(cli, tmp_path):
    names, truth, said, shares = predictions(2)
    first = pd.DataFrame(tidymodels(names, truth, said, shares)).assign(wflow_id="lr")
    second = pd.DataFrame(tidymodels(names, truth, said[::-1], shares[::-1])).assign(wflow_id="rf")
    found = compared(cli, tmp_path, pd.concat([first, second.sample(frac=1, random_state=0)]))
    scores = {name: m["metrics"]["accuracy"]["value"] for name, m in found["models"].items()}
    assert scores == approx({"lr": np.mean(truth == said), "rf": np.mean(truth == said[::-1])})
    assert (found["best"], found["tested_rows"]) == ("lr", 200)
    pd.concat([first, second[:150]]).to_csv(tmp_path / "p.csv", index=False)
    assert "not predicted the same rows" in cli("compare", tmp_path / "p.csv", status=2)
