from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from scipy.stats import spearmanr
from scipy.stats.contingency import association
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.cards import cards_of
from tests.tables import dataset_of, mixed
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.features.problem import make_problem
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.notation import ENTRIES
from trainsize_engine.questions.comparison import findings
from trainsize_engine.questions.comparison.comparing import compare
from trainsize_engine.questions.comparison.matrix_cards import cell_rows, whole_matrix
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Inference
from trainsize_engine.stats.association import basis


def patients(rows=1200, seed=0, shift=-6.0):
    rng = stream(seed)
    frame = pd.DataFrame(
        {
            "age": rng.normal(60, 12, rows).round(),
            "weight": rng.normal(80, 12, rows).round(1),
            "noise": rng.normal(size=rows).round(3),
            "income": rng.normal(50_000, 12_000, rows).round(),
            "sex": rng.choice(["f", "m"], rows, p=[0.6, 0.4]),
        }
    )
    odds = shift + 0.08 * frame["age"] + 0.05 * (frame["weight"] - 80) + 0.7 * (frame["sex"] == "m")
    return frame.assign(ill=np.where(rng.random(rows) < expit(odds), "yes", "no"))


@pytest.fixture
def compared(workers):
    def run(frame, models="logistic", earlier=None, target="ill", **settings):
        asked = ComparisonSettings(ENTRIES.parse(models), **settings)
        return finish(compare(dataset_of(frame, target), asked, workers, earlier))

    return run


def card(result, key):
    return next(each for each in cards_of(result) if each.key == key)


def test_the_simpler_model_is_recommended_unless_it_is_beaten(compared):
    level = compared(patients(500), "additive,boosting,logistic")
    assert card(level, "headline").title.startswith("Use logistic regression: AUC 0.")
    assert card(level, "verdict").title.startswith(("Not enough evidence", "Logistic", "Curved"))
    assert recommend(level).expected.value <= level.score("logistic")
    bent = compared(mixed(3000, strength=3, bent=True), "logistic,boosting", target="label")
    assert card(bent, "headline").title.startswith("Use boosted trees: ")
    assert card(bent, "headline").sentences[0] == "It beat logistic regression."


def test_no_model_is_recommended_for_noise(compared):
    result = compared(mixed(300, strength=0), "logistic,knn,tree", target="label")
    assert card(result, "headline").title == "No model clearly beats guessing"


def test_where_the_top_two_tie_the_rest_is_still_said(cli, saved):
    rng = stream(0)
    scores = rng.uniform(0.6, 0.9, (20, 1)) + rng.normal([0, 0, -0.1], 0.03, (20, 3))
    frame = pd.DataFrame(scores, columns=["a", "b", "c"])
    said = " ".join(
        cli("compare", saved(frame), "--scores=a,b,c", "--rows-are=data-sets", "--json")[
            "sentences"
        ]
    )
    assert all(
        part in said
        for part in ("a beat c.", "b beat c.", "the models do differ (Friedman's test, p < 0.001)")
    )


def test_the_verdict_comes_before_the_slower_findings(workers):
    job = compare(dataset_of(patients(300), "ill"), ComparisonSettings(), workers, None)
    first = next(update.partial for update in job if update.is_milestone)
    job.close()
    keys = [each.key for each in cards_of(first)]
    assert keys[:2] == ["headline", "verdict"]
    assert not {"importance", "calibration"} & set(keys)


def test_a_new_margin_trains_nothing(compared, monkeypatch, workers):
    first = compared(patients(300), "logistic,boosting")
    monkeypatch.setattr(workers, "run", None)
    again = compared(
        patients(300), "logistic,boosting", first, inference=Inference(within=0.02), by="sex"
    )
    assert (again.importance, again.subgroups.names) == (first.importance, ("f", "m"))


def test_drops_are_scikit_learns(compared):
    frame, fresh = patients(4000), patients(20_000, seed=1)
    found = {each.columns[0]: each for each in compared(frame).importance.drops}

    def inputs(table):
        return table.drop(columns="ill").assign(
            sex=table["sex"] == "m", income=table["income"] / 1e4
        )

    theirs = LogisticRegression(solver="newton-cholesky").fit(inputs(frame), frame["ill"])
    drops = permutation_importance(
        theirs, inputs(fresh), fresh["ill"], scoring="roc_auc", random_state=0
    )
    assert list(found)[:3] == ["age", "weight", "sex"]
    for name, drop in zip(inputs(frame), drops.importances_mean, strict=True):
        assert found[name].drop == pytest.approx(drop, abs=3 * found[name].error + 1e-4)


def test_related_columns_do_not_hide_each_other(cli, saved):
    frame = patients()
    frame["born"] = 2024 - frame["age"] + stream(1).integers(2, size=len(frame))
    frame["decade"] = [f"{age // 10:.0f}0s" for age in frame["age"]]
    found = cli("evaluate", saved(frame), "--target=ill", "--models=forest:trees=20", "--json")[
        "importance"
    ]
    assert {each["column"] for each in found[:3]} == {"age", "born", "decade"}
    assert all(each["low"] > 0.08 and len(each["with"]) == 2 for each in found[:3])
    assert next(each for each in found if each["column"] == "noise")["low"] < 0


def test_noise_columns_of_a_wide_table_do_not_come_to_matter(compared):
    frame = mixed(150, strength=0, numbers=600)
    frame["x7"] += 2.0 * (frame["label"] == "class 1")
    found = compared(frame, target="label").importance
    assert found.drops[0].columns == ("x7",)
    assert sum(each.drop > 1.96 * each.error for each in found.drops[1:]) <= 3
    assert found.unshuffled > 400


@given(st.integers(0, 10**6))
def test_closeness_is_spearmans_and_cramers(seed):
    a, b = stream(seed).integers(4, size=(2, 80)).astype(float)
    assert (basis(a, 0).T @ basis(b, 0)).item() == pytest.approx(spearmanr(a, b).statistic)
    shared = np.square(basis(a, 4).T @ basis(b, 4)).sum()
    assert (shared / 3) ** 0.5 == pytest.approx(association(pd.crosstab(a, b).to_numpy()))


def test_an_effect_is_the_partial_dependence(compared):
    frame = patients()
    result = compared(frame)
    effect, inputs = result.effects[0], make_problem(dataset_of(frame, "ill")).examples.inputs
    for age, found in zip(effect.values, effect.probabilities, strict=True):
        inputs[:, 0] = age
        expected = result.kept.models["logistic"].predict(inputs)[0].mean(axis=0)
        assert found == pytest.approx(expected, abs=0.02)
    assert card(result, "effect 0").title == "Effect: age"


@pytest.mark.parametrize("entry", ["logistic", "logistic:c=1", "logistic+oversample"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_printed_equation_gives_the_models_probabilities(cli, saved, tmp_path, entry, classes):
    frame = mixed(300, classes=classes, rare=0.2 if classes == 2 else None)
    frame = frame.assign(x1=frame["x1"] * 1000 + 5000, flag=np.arange(300) % 7 // 6)
    frame.loc[3, "x2"], frame.loc[4:20, "colour"] = 500, None
    path, study, out = saved(frame), tmp_path / "s.trainsize", tmp_path / "o.csv"
    equations = cli(
        "evaluate", path, "--target=label", "--models", entry, "--save", study, "--json"
    )["equation"]
    cli("predict", study, path, "--out", out)

    def value(term):
        cells = frame[term["column"]]
        if term["level"] is None:
            return cells.clip(term["least"], term["most"]).fillna(term["if_missing"])
        return cells == term["level"] if term["level"] else cells.isna()

    odds = [e["intercept"] + sum(t["weight"] * value(t) for t in e["terms"]) for e in equations]
    names = [equations[0]["against"], *(each["class"] for each in equations)]
    stated = pd.read_csv(out)[[f"probability of {name}" for name in names]].to_numpy()
    assert softmax(np.column_stack([np.zeros(300), *odds]), axis=1) == pytest.approx(
        stated, abs=1e-5
    )


def test_odds_ratios_are_those_of_statsmodels_in_the_users_units(compared):
    frame = patients()
    result = compared(frame)
    theirs = smf.logit(
        "y ~ age + weight + noise + income + sex", frame.assign(y=1 * (frame["ill"] == "yes"))
    ).fit(disp=0)
    rows = {row[0]: row for row in card(result, "equation").table.rows}
    for ours, name, step in (
        ("age", "age", 1),
        ("income", "income", 1e4),
        ("[sex is m]", "sex[T.m]", 1),
    ):
        expected = np.exp(step * np.array([theirs.params[name], *theirs.conf_int().loc[name]]))
        assert [cell.value for cell in rows[ours][4:7]] == pytest.approx(expected, rel=1e-4)
        assert rows[ours][2].value == pytest.approx(expected[0], rel=0.1)
    assert (rows["income"][3], rows["[sex is m]"][3]) == ("10,000 more", "against f")


def test_a_sensitivity_carries_into_every_measure(cli, saved):
    path = saved(patients(shift=-7.5))
    usual, strict = (
        cli("evaluate", path, "--target=ill", "--models=logistic,knn", "--json", *more)
        for more in ((), ("--min-sensitivity=0.9",))
    )
    assert usual["threshold"] == 0.5 > 0.1 > strict["threshold"]
    assert usual["models"]["logistic"]["metrics"]["sensitivity"]["value"] < 0.3
    for own in strict["models"].values():
        (_, _), (missed, found) = own["confusion"]
        assert 0.89 <= own["metrics"]["sensitivity"]["value"] <= 1
        assert found / (found + missed) == pytest.approx(
            own["metrics"]["sensitivity"]["value"], abs=0.01
        )


def test_a_threshold_does_not_flatter_noise(compared):
    result = compared(mixed(400, strength=0), "tree", target="label", cutoff=Cutoff(costs=(1, 1.1)))
    assert result.measured("tree", "balanced_accuracy").value < 0.54


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-sensitivity=0.9"], "needs two classes"),
        (["--costs=1"], "Give two costs"),
        (["--costs=0,1"], "Give two costs"),
        (["--costs=1,2", "--threshold=0.2"], "only one of"),
        (["--by=nothing"], "no column “nothing”"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, saved, options, message):
    assert message in cli("evaluate", saved(mixed(90, classes=3)), *options, status=2)


@pytest.mark.parametrize("entry", ["logistic+oversample", "logistic+undersample", "boosting+smote"])
def test_balancing_keeps_its_sensitivity_and_true_probabilities(compared, entry):
    result = compared(patients(1500, shift=-7.8), entry)
    stated = result.models[entry].probabilities[:, 1]
    assert stated.mean() == pytest.approx(result.truth.mean(), rel=0.2)
    assert (
        result.measured(entry, "sensitivity").value > 1.5 * (stated[result.truth == 1] > 0.5).mean()
    )


def test_a_class_of_two_percent_gets_a_curve_with_a_band(compared):
    result = compared(patients(4000, shift=-9.6))
    chart = card(result, "calibration").chart
    curve = chart.series[0]
    assert result.truth.mean() < 0.025
    assert (len(curve.x), chart.is_square, card(result, "roc").chart.is_square) == (25, True, True)
    assert ((curve.low <= curve.x) & (curve.x <= curve.high)).mean() > 0.8
    assert chart.x_range()[1] < 0.4


def test_predictions_made_elsewhere_get_the_same_findings(cli, saved):
    frame = patients(3000)
    odds = -6 + 0.08 * frame["age"] + 0.05 * (frame["weight"] - 80) + 0.7 * (frame["sex"] == "m")
    frame = frame[["ill", "sex"]].assign(risk=expit(3 * odds))
    options = "compare", saved(frame), "--target=ill", "--by=sex", "--min-sensitivity=0.8"
    found = cli(*options, "--json")
    metrics = found["models"]["risk"]["metrics"]
    assert metrics["calibration_slope"]["low"] < 1 / 3 < metrics["calibration_slope"]["high"]
    assert 0.8 <= metrics["sensitivity"]["value"] <= 0.83
    men = frame[frame["sex"] == "m"]
    assert found["by"]["groups"][1]["metrics"]["auc"]["value"] == pytest.approx(
        roc_auc_score(men["ill"], men["risk"])
    )
    assert "They are too extreme" in " ".join(cli(*options).split())


def test_a_group_for_which_the_model_fails_is_named(compared):
    frame = patients(2000).assign(site=["north", "south", "south", "east"] * 500)
    frame.loc[frame["site"] == "east", "ill"] = frame["ill"][:500].to_numpy()[::-1]
    said = card(compared(frame, by="site"), "subgroups").sentences[0]
    assert said.startswith("It works less well where “site” is “east”")
    assert len(compared(frame, by="age").subgroups.names) == 4


def test_the_cases_are_described_by_class(compared):
    frame = patients(300)
    frame.loc[:29, "age"], frame.loc[0, "sex"] = np.nan, "a name"
    rows = card(compared(frame), "characteristics").table.rows
    low, median, high = frame.loc[frame["ill"] == "yes", "age"].quantile([0.25, 0.5, 0.75])
    assert rows[0][-1] == f"{median:.1f} ({low:.1f} to {high:.1f})"
    assert rows[1][1:3] == ("(missing)", "30 (10%)")
    assert "a name" not in str(rows)


def test_the_matrix_counts_whole_rows_and_many_classes_get_a_heat_map(compared):
    result = compared(mixed(600, classes=9), "naive-bayes", target="label")
    counts, matrix = whole_matrix(result, "naive-bayes"), card(result, "matrix")
    assert len(result.truth) == 2 * counts.sum() == 1200
    assert len(cell_rows(result, "naive-bayes", 2, 2)) == counts[2, 2]
    assert (matrix.table.headers[1], matrix.chart.heat.shape) == ("Predicted class 0", (9, 9))
    worst = card(result, "confusions").table.rows[0]
    assert worst[2].value == (counts - np.diag(np.diag(counts))).max()


def test_a_slow_model_is_kept_only_if_it_is_recommended(compared, monkeypatch):
    monkeypatch.setattr(findings, "_QUICK_FIT", 0)
    result = compared(patients(300), "boosting,logistic")
    assert list(result.kept.models) == ["logistic"]
    assert replace(result, kept=None).threshold("logistic") == 0.5


@pytest.mark.parametrize(
    ("prevalence", "auc", "expected"),
    [
        (0.018, 0.8, (4252, 17183, 21028)),
        (0.2, 0.75, (568, 3552, 1542)),
        (0.43, 0.9, (161, 1472, 511)),
    ],
)
def test_a_validation_study_is_as_large_as_pmvalsampsize_says(cli, prevalence, auc, expected):
    """The figures are from pmvalsampsize 0.2.1, which simulates the slope's."""
    found = cli("plan", "validation", "--prevalence", prevalence, "--auc", auc, "--json")
    first, slope, last = found["criteria"].values()
    assert (first, last, found["rows"]) == (expected[0], expected[2], max(slope, last))
    assert slope == pytest.approx(expected[1], rel=0.005)


def test_a_column_of_very_many_values_leaves_the_odds_ratios_of_the_others(cli, saved):
    towns = np.random.default_rng(0).integers(300, size=1500)
    path = saved(mixed(1500).assign(town=[f"t{at}x" for at in towns]))
    arguments = ("evaluate", path, "--target=label", "--models=logistic")
    assert "x0" in {term["column"] for term in cli(*arguments, "--json")["equation"][0]["terms"]}
    assert "also reads “town”" in " ".join(cli(*arguments).split())
