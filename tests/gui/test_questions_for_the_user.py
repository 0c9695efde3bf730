from tests.engine.test_exports import EXPORTS
from tests.engine.test_leaks import with_column
from tests.gui.conftest import card
from trainsize_engine.dataset.dataset import Role


def test_questions_are_answered_with_one_click_and_the_results_follow(user):
    frame = with_column(lambda event, u, x: 3 * event + 4 * u, 400)
    frame.loc[:4, "x1"] = -99
    user.open(frame.assign(fee=(frame.label == "class 1") * frame.x2.abs() * (frame.x3 > -1)))
    workspace, listing = user.window.workspace, user.window.dataset_tab.doubts
    assert [doubt.topic for doubt in listing.doubts] == ["missing code", "leak", "strong"]
    user.look("questions")
    user.press("A real value")
    assert workspace.dataset.table.column("x1").missing == 0
    assert user.window.focusWidget() is user.button("A real value")
    user.press("Which classifier is better?")
    assert "with “extra”" in card(user.window.comparison).sentences[0]
    user.look("with-and-without")
    user.shortcut("Ctrl+1")
    user.press("No, leave it out")
    assert workspace.dataset.roles["extra"] is Role.IGNORED
    assert [doubt.is_answered for doubt in listing.doubts] == [True, False, True]
    assert "Out of date" in user.window.comparison.status.text()


def test_codes_can_be_declared_for_one_column_or_all(user):
    user.open(EXPORTS / "missing_codes.csv")
    settings, workspace = user.window.dataset_tab.settings, user.window.workspace
    user.click("Codes for missing values")
    user.type(settings.codes, "44")
    assert workspace.dataset.table.column("age").missing > 4
    user.choose(settings.codes_in, "weight")
    assert settings.codes.value() == ("-99",)
    user.type(settings.codes, "85.8")
    assert workspace.dataset.table.column("weight").values[1:].min() == -99
    assert workspace.dataset.table.column("weight").is_missing()[0]
    user.look("codes")


def test_a_turned_table_can_be_turned_back(user):
    user.open(EXPORTS / "samples_in_columns.csv")
    assert user.window.workspace.dataset.table.rows == 30
    user.press("A row")
    assert user.window.workspace.dataset.table.rows == 80


def test_predictions_ask_which_class_a_code_is(user):
    user.open(EXPORTS / "zero_one_predictions.csv")
    user.press("Score the predictions")
    assert "93.3%" in card(user.window.comparison).title
    user.look("predicted-class")
    user.press("unoccupied")
    user.press("Run again")
    assert "6.7%" in card(user.window.comparison).title
