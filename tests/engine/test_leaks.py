"""Columns that would flatter a score are set aside or asked about, and honest ones are not."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.test_exports import EXPORTS, replied
from tests.tables import dataset_of, mixed, shared
from trainsize_engine.core.arrays import stream
from trainsize_engine.dataset.dataset import Role


def asked(dataset):
    return [(doubt.topic, *doubt.columns) for doubt in dataset.doubts]


def with_column(make, rows=1500, **how):
    frame, rng = mixed(rows, strength=0.5, **how), stream(1)
    is_event = (frame.label == "class 1").to_numpy()
    return frame.assign(extra=make(is_event, rng.random(rows), rng.lognormal(3, 1, rows).round(2)))


@pytest.mark.parametrize("rare", [0.03, 0.4])
@pytest.mark.parametrize(
    "make",
    [
        lambda event, u, x: np.where(u < np.where(event, 0.8, 0.002), x, 0),
        lambda event, u, x: np.where(u < np.where(event, 0.5, 0.002), x, np.nan),
        lambda event, u, x: np.where(u < np.where(event, 0.9, 0.002), np.nan, x),
        lambda event, u, x: np.where(u < np.where(event, 0.8, 0.001), "yes", "no"),
        lambda event, u, x: np.where(event & (u < 0.8), np.where(x > 20, "A", "B"), "none"),
        lambda event, u, x: np.where(event, 30 + 9 * u, 30 - 9 * u).round(1),
    ],
)
def test_what_shows_in_one_class_only_or_is_its_cut_is_set_aside(make, rare):
    dataset = dataset_of(with_column(make, rare=rare))
    assert (asked(dataset), dataset.roles["extra"]) == ([("leak", "extra")], Role.IGNORED)
    answered = replied(dataset, "leak", "Yes")
    assert answered.roles["extra"] is Role.FEATURE
    assert [(doubt.is_answered, doubt.applied) for doubt in answered.doubts] == [(True, 0)]


@given(st.integers(0, 10**4), st.sampled_from([40, 150, 900]), st.sampled_from([2, 2, 4]))
def test_ordinary_tables_lose_no_column_and_keep_their_target(seed, rows, classes):
    frame = mixed(rows, seed, strength=1, classes=classes, gaps=0.2)
    frame.insert(0, "spent", np.where(stream(seed).random(rows) < 0.6, 0, frame.x1.abs()))
    frame.insert(0, "seen", pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows), "D"))
    dataset = dataset_of(frame)
    assert (dataset.target.name, dataset.subjects) == ("label", None)
    assert not dataset.with_role(Role.IGNORED)


def test_a_strong_column_is_asked_about_and_scored_both_ways(cli, tmp_path):
    path = tmp_path / "t.csv"
    with_column(lambda event, u, x: 3 * event + 4 * u).to_csv(path, index=False)
    command = ("evaluate", path, "--models=logistic", "--metric=auc", "--json")
    found = cli(*command)
    (question,) = found["questions"]
    assert (question["topic"], question["answer"], question["answered"]) == (
        "strong",
        "Yes, use it",
        False,
    )
    answered = cli(*command, *question["answers"][1]["options"])
    with_it, without = (
        f["models"]["logistic"]["metrics"]["auc"]["value"] for f in (found, answered)
    )
    assert with_it > 0.95 > 0.8 > without
    assert f"{with_it:.3f} with “extra” and {without:.3f} without" in found["sentences"][0]
    assert "without" not in answered["sentences"][0]
    cli(*command, "--ignore=extra", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Would you know “extra”" in page
    assert "No, leave it out" in page


@pytest.mark.parametrize(
    ("name", "target", "is_asked"),
    [
        ("time", "DEATH_EVENT", True),
        ("FollowUpDays", "label", True),
        ("FU (months)", "Died", True),
        ("os_months", "status", True),
        ("duration", "label", False),
        ("yearsSmoking", "relapse", False),
    ],
)
def test_a_time_to_the_outcome_is_left_out(name, target, is_asked):
    frame = with_column(lambda event, u, x: x, 300).rename(columns={"extra": name, "label": target})
    dataset = dataset_of(frame)
    assert asked(dataset) == ([("time", name)] if is_asked else [])
    assert (dataset.roles[name] is Role.IGNORED) == is_asked


@pytest.mark.parametrize("drifts", [True, False])
def test_later_rows_are_the_test_where_they_score_worse(cli, tmp_path, drifts):
    rng, rows = stream(3), 1200
    x = rng.normal(size=(rows, 3))
    slope = np.where(drifts & (np.arange(rows) > 0.72 * rows), 0, 2.5)
    frame = pd.DataFrame(x.round(3), columns=[*"abc"]).assign(
        date=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows), "D"),
        label=(slope * x[:, 0] + rng.logistic(size=rows) > 0).astype(int),
    )
    frame.sample(frac=1, random_state=0).to_csv(path := tmp_path / "t.csv", index=False)
    found = cli("evaluate", path, "--models=logistic", "--json")
    assert found["scheme"] == ("time" if drifts else "kfold")
    if drifts:
        assert "later rows are harder" in found["sentences"][-2]
        options = found["questions"][0]["answers"][1]["options"]
        assert cli("evaluate", path, "--models=logistic", *options, "--json")["scheme"] == "kfold"


def test_the_known_cases():
    assert dataset_of(EXPORTS / "target_is_a_cut.csv").roles["body_fat"] is Role.IGNORED
    assert dataset_of(EXPORTS / "paired_ids.csv").subjects == 12
    assert dataset_of(EXPORTS / "shirt_number.csv").subjects is None
    titanic = dataset_of(shared("data/titanic3.xls"))
    assert (asked(titanic), titanic.subjects) == ([("leak", "boat"), ("leak", "body")], None)
    assert not asked(dataset_of(shared("data/agaricus-lepiota.data"), "Column 1"))[1:]


@pytest.mark.parametrize(
    ("name", "spell", "subjects"),
    [
        ("USUBJID", lambda row: f"01-701-{row // 3}", 40),
        ("Hospital Number", lambda row: 7000 + 13 * (row % 40), 40),
        ("tree", lambda row: 3 + 2 * (row // 4), 30),
        ("name", lambda row: f"Person {min(row, 117)}", None),
        ("quarter", lambda row: f"{1990 + row // 4} Q{row % 4 + 1}", None),
        ("period", lambda row: f"{1990 + row // 16}Q{row // 4 % 4 + 1}", None),
        ("hospital", lambda row: row % 12, None),
    ],
)
def test_subjects_are_neither_missed_nor_invented(name, spell, subjects):
    frame = mixed(120).assign(**{name: [*map(spell, range(120))]}, visit=np.arange(120) % 4)
    assert dataset_of(frame).subjects == subjects


def test_the_target_is_found_by_name_place_and_filling_or_asked_for():
    frame = mixed(60).assign(comment=[*"ab", *[""] * 58])
    dataset = dataset_of(frame.rename(columns={"label": "q7"}))
    assert (dataset.target.name, dataset.roles["comment"]) == ("q7", Role.IGNORED)
    first = frame[["label", "x1", "colour"]].rename(columns={"label": "type", "colour": "habitat"})
    assert dataset_of(first).target.name == "type"
    unclear = dataset_of(first.rename(columns={"type": "edible"}))
    assert {*unclear.doubts[0].columns} == {"edible", "habitat"}
    assert replied(unclear, "target", "habitat").target.name == "habitat"


def test_sizing_gives_the_score_under_both_answers(cli, tmp_path):
    frame = with_column(lambda event, u, x: 100 - 60 * event + x, 300)
    frame.rename(columns={"extra": "followup_days"}).to_csv(tmp_path / "t.csv", index=False)
    found = cli("size", tmp_path / "t.csv", "--models=logistic", "--repeats=4", "--json")
    with_it, without = map(float, re.findall(r"0\.\d+", found["sentences"][1]))
    assert "with “followup_days”" in found["sentences"][1]
    assert with_it > without + 0.1
