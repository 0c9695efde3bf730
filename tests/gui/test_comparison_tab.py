from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QTableView

from tests.gui.conftest import card
from tests.tables import CASES, mixed
from trainsize_gui.widgets.image_preview import ImagePreview

COMPARE = "Which classifier is better?"


def compare(user, content, *models):
    user.open(content)
    tab = user.window.comparison
    user.tick_only(tab.form.field("models"), *models)
    user.press(COMPARE)
    return tab


def test_from_a_file_to_a_verdict_and_into_the_matrix(user):
    tab = compare(user, mixed(5100, strength=3, bent=True), "boosting", "logistic")
    assert card(tab).title.startswith("Use boosted trees: accuracy ")
    assert card(tab, "verdict").title.startswith("Boosted trees beat logistic regression by ")
    short = ["headline", "verdict", "matrix", "importance", "calibration", "cases", "validation"]
    assert list(tab.cards.views) == short

    user.press(tab.cards.views["matrix"].details.heading)
    assert list(tab.cards.views)[3:8] == ["measures", "roc", "precision", "lift", "thresholds"]
    user.choose(tab.model, "Logistic")
    user.wait(lambda: card(tab, "measures").title.endswith("Logistic regression"))

    table = tab.cards.views["matrix"].table
    place = table.visualRect(table.model().index(0, 2)).center()
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert (
        tab.dialog.findChild(QTableView).model().rowCount()
        == card(tab, "matrix").table.rows[0][2].value
    )
    tab.dialog.accept()
    tab.as_percent.box.click()
    assert str(card(tab, "matrix").table.rows[0][1]).endswith("%")

    user.type(tab.form.field("inference.level.confidence"), "99")
    assert "(99% interval " in card(tab, "verdict").title
    assert not tab.status.text()


def test_from_a_threshold_to_predictions_in_a_reopened_study(user, start):
    frame = mixed(400, strength=3, rare=0.2)
    tab = compare(user, frame, "logistic", "boosting")
    user.click("Misses and false alarms")
    user.type(tab.form.field("cutoff.min_sensitivity"), "90%")
    user.press(COMPARE)
    assert "A row is called “class 1” from a probability of 0." in " ".join(card(tab).sentences)
    user.choose(tab.form.field("by"), "colour")
    assert len(card(tab, "subgroups").chart.y.names) == 3
    for key in ("verdict", "matrix", "importance", "calibration", "subgroups", "cases"):
        user.press(tab.cards.views[key].details.heading)
    user.look("comparison-details", tab.scroller.widget())
    study = user.will_save("study.trainsize")
    user.shortcut("Ctrl+S")

    saved = []
    for session in (user, start()):
        if session is not user:
            session.open(study)
            session.window.tabs.setCurrentIndex(2)
            session.settle()
        tab = session.window.comparison
        session.will_open(session.file(frame.drop(columns=["label", "x1"]), "lacking.csv"))
        session.click("Predict new rows…")
        session.wait(lambda tab=tab: "has no column “x1”" in tab.dialog.error.text())
        session.will_open(session.file(frame.drop(columns="label")[:40], "new.csv"))
        session.click("Predict others…", tab.dialog)
        session.choose(tab.dialog.model, "Boosted")
        session.wait(lambda tab=tab: tab.dialog.predictions)
        assert tab.dialog.title.text() == "Predicted 40 rows of “new.csv”"
        session.look("predict", tab.dialog)
        out = session.will_save(f"out {len(saved)}.csv")
        session.press(tab.dialog.save_button)
        saved.append(out.read_text("utf-8-sig"))
    assert saved[0] == saved[1]
    assert '"predicted","probability of class 0"' in saved[0]


def test_a_cell_of_the_heat_map_lists_its_rows(user):
    tab = compare(user, mixed(1500, strength=4, classes=12), "naive-bayes")
    user.look("heat-map", tab.scroller.widget())
    view = tab.cards.views["matrix"].chart
    corner = view.plotItem.vb.mapViewToScene(QPointF(0, 11)).toPoint()
    user.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=corner)
    shown = card(tab, "matrix").table.rows[0][1].value
    assert tab.dialog.findChild(QTableView).model().rowCount() == shown > 0


def test_one_model_is_entered_twice(user):
    user.open(mixed(400, rare=0.1))
    user.window.tabs.setCurrentIndex(2)
    tab = user.window.comparison
    models = tab.form.field("models")
    user.tick_only(models, "logistic")
    models.edit(1)
    models.dialog.form.field("c").edit.setText("0.1, 1")
    models.dialog.form.field("own").box.click()
    user.choose(models.dialog.preparation.field("balance"), "Repeat rare")
    user.click("Add as a second entry", models.dialog)
    user.press(COMPARE)
    labels = {row[0] for row in card(tab).table.rows}
    assert labels == {
        "Logistic regression",
        "Logistic regression (c 0.1/1, oversampled)",
        "Guessing",
    }
    user.press(tab.cards.views["verdict"].details.heading)
    assert any(key.startswith("grid ") for key in tab.cards.views)


def test_an_invalid_test_offers_the_split_that_makes_it_valid(user):
    tab = compare(user, mixed(900), "naive-bayes", "knn", "logistic")
    user.choose(tab.form.field("inference.test"), "Friedman")
    assert "would mislead here" in tab.error.text()
    user.press("Use disjoint blocks")
    user.press(tab.cards.views["verdict"].details.heading)
    assert card(tab, "tests").table.rows[0][0] == "Iman-Davenport"
    assert card(tab, "ranks").chart.y.names


def test_a_slow_model_asks_first(user):
    tab = compare(user, mixed(90_000), "svm")
    assert "Slow on a table of this size" in tab.error.text()
    user.click("Run anyway")
    user.wait(lambda: tab.panel.progress.status.text().startswith("Training"))
    user.press("Stop")
    assert tab.panel.progress.status.text().startswith("Stopped")


def test_manufactured_images_have_a_preview(user):
    user.press(user.window.start.examples["digits"])
    user.window.tabs.setCurrentIndex(2)
    user.click("Preparation")
    user.window.comparison.form.field("preparation.images").box.click()
    preview = user.window.comparison.findChild(ImagePreview)
    user.wait(lambda: not preview.picture.pixmap().isNull())


def test_counts_are_answered_as_they_are_typed_with_no_file(user):
    user.window.tabs.setCurrentIndex(2)
    tab = user.window.comparison
    assert not tab.panel.button.isEnabled()
    user.choose(tab.picker.situation, "I have a count of errors")
    user.type(tab.form.field("errors"), "25")
    assert card(tab).title.startswith("The model: accuracy 75.0%")
    user.type(tab.form.field("errors"), "250")
    assert tab.form._entries["errors"].error.isVisible()
    user.choose(tab.picker.situation, "I have a confusion matrix")
    tab.form.field("matrix").edit.setPlainText("3 0 1\n1 0 1\n0 0 4")
    user.settle()
    assert card(tab).title.startswith("The model: accuracy 70.0%")
    user.choose(tab.picker.situation, "I have McNemar")
    assert card(tab).title.startswith("Model A beat Model B")


def test_scores_made_elsewhere(user):
    user.open(CASES / "wilcoxon_all_ties.csv")
    user.window.tabs.setCurrentIndex(2)
    user.choose(user.window.comparison.picker.situation, "I have a table of scores")
    user.press("Compare the scores")
    assert card(user.window.comparison).title == "The scores are identical"
