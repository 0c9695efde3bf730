"""Five users' tasks, from launch to the thing that they take away."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication

from tests.gui.conftest import card
from tests.tables import mixed


def pilot_with_visits():
    rng = np.random.default_rng(3)
    patient = np.repeat(np.arange(100), 3)
    own = rng.normal(size=(100, 6))
    risk = own[:, :4].sum(axis=1) + 0.5 * rng.logistic(size=100)
    frame = pd.DataFrame((own[patient] + 0.4 * rng.normal(size=(300, 6))).round(2) + 5)
    frame.columns = ["CRP", "Lactate", "Urea", "Creatinine", "Sodium", "Albumin"]
    frame.insert(0, "Patient ID", [f"P{number:03}" for number in patient])
    frame.insert(1, "Visit", np.tile([1, 2, 3], 100))
    return frame.assign(Relapse=np.where(risk > np.quantile(risk, 0.88), "yes", "no")[patient])


def test_a_clinician_justifies_a_number_of_patients_in_a_pdf(user):
    pilot_with_visits().to_excel(path := user.folder / "Étude pilote.xlsx", index=False)
    user.open(path)
    user.look("task-1-dataset")
    assert user.window.workspace.dataset.subjects == 100
    user.press("How many rows do I need?")
    user.look("task-1-answer")
    tab = user.window.sizing
    assert "(100 subjects)" in " ".join(card(tab).sentences)
    user.press("Plan a study from this…")
    user.look("task-1-plan")
    assert (tab.form.settings().prevalence, tab.form.settings().parameters) == (0.12, 7)
    needed = re.fullmatch(r"You need ([\d,]+) subjects", card(tab).title)[1]
    assert int(needed.replace(",", "")) > 100
    user.press("Export report…")
    user.look("task-1-export", user.window.studies.dialog)
    report = user.will_save("grant.pdf")
    user.press("Export…")
    first_page = " ".join(PdfReader(report).pages[0].extract_text().split())
    assert f"You need {needed} subjects" in first_page
    assert "Riley" in first_page


def test_an_analyst_saves_the_smallest_sample_of_a_million_rows(user):
    csv.write_csv(pa.Table.from_pandas(mixed(1_000_000)), path := user.folder / "large.csv")
    user.open(path)
    # The two quick models keep this test short.
    user.tick_only(user.window.sizing.form.field("curves.models"), "logistic", "naive-bayes")
    user.press("How many rows do I need?")
    user.look("task-2-answer")
    size = int(re.sub(r"\D", "", card(user.window.sizing).title))
    saved = user.will_save("sample.csv")
    user.press("Save a sample…")
    sample, rest = pd.read_csv(saved), pd.read_csv(saved.with_stem("sample (remaining rows)"))
    assert (len(sample), len(rest)) == (size, 1_000_000 - size)
    assert size < 20_000
    shares = [(part["label"] == "class 1").mean() for part in (sample, rest)]
    assert abs(shares[0] - shares[1]) < 0.01


def test_a_student_pastes_a_comparison_into_a_document(user):
    user.open(mixed(900, bent=True))
    user.shortcut("Ctrl+3")
    tab = user.window.comparison
    tab.form.field("models").boxes["knn"].click()
    user.press("Which classifier is better?")
    user.look("task-3-answer")
    assert len(card(tab).table.rows) == 4 + 1
    for key in ("matrix", "verdict"):
        user.press(tab.cards.views[key].details.heading)
    for key, expected in (
        ("matrix", "class 1"),
        ("measures", "Sensitivity"),
        ("tests", "Corrected"),
    ):
        user.copy(tab.cards.views[key], "Copy table")
        pasted = QApplication.clipboard().mimeData().html()
        assert "<table" in pasted
        assert expected in pasted
    user.copy(tab.cards.views["verdict"], "Copy text")
    assert "corrected paired t-test" in QApplication.clipboard().text()


def test_a_labelling_team_comes_back_a_week_later(start):
    rows = mixed(40_000)[["colour", "label"]]
    user = start()
    user.open(rows[:800], "labels.csv")
    user.shortcut("Ctrl+2")
    user.choose(user.window.sizing.picker.situation, "I am still collecting")
    user.press("Have I collected enough?")
    user.look("task-4-first-week")
    assert card(user.window.sizing).title.startswith("Collect about")
    user.will_save("labels.trainsize")
    user.window.close()
    user.press("Save")
    user.wait(user.window.isHidden)

    user.file(rows, "labels.csv")
    user = start()
    user.press("labels.trainsize")
    tab = user.window.sizing
    user.wait(lambda: "39,200 rows" in tab.error.text())
    user.look("task-4-return")
    user.press("Add them and look again")
    user.wait(lambda: card(tab).title.endswith("represents the population"))
    assert "holds 40,000 rows" in " ".join(card(tab).sentences)


def test_a_reviewer_learns_whether_a_difference_is_real(user):
    truth = np.array(["ill", "well"] * 100)
    wrong = np.array(["well", "ill"] * 100)
    rows = np.arange(200)
    first = np.where(rows < 25, wrong, truth)
    second = np.where((rows >= 12) & (rows < 50), wrong, truth)
    user.open(pd.DataFrame({"case": rows + 1, "truth": truth, "theirs": first, "baseline": second}))
    user.look("task-5-dataset")
    user.press("Score the predictions")
    user.look("task-5-answer")
    tab = user.window.comparison
    assert card(tab).title == "Use theirs: accuracy 87%"
    assert card(tab, "verdict").title.startswith("theirs beat baseline by 6.5 points")
    assert "McNemar" in card(tab, "verdict").method
