import shutil

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.gui.conftest import card
from tests.pretrained import picture_folder
from tests.tables import mixed
from trainsize_engine.reading.made_examples import messages

SIZE, COMPARE = "How many rows do I need?", "Which classifier is better?"


def test_from_a_folder_to_thumbnails_an_answer_and_predictions(user, start, models_hub, tmp_path):
    folder = picture_folder(tmp_path / "photos", 30)
    shutil.move(folder / "red" / "red3.jpg", folder / "blue" / "odd.jpg")
    user.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.press("Open a folder…")
    window, pictures = user.window, user.window.dataset_tab.pictures.model()
    assert pictures.rowCount() == 90
    assert pictures.index(0).data(Qt.ItemDataRole.DecorationRole).width() == 96
    assert "none of your data is sent" in window.embedding.offer.text()
    assert not models_hub.requests
    user.look("pictures")

    user.click("Download 1 MB")
    user.press(SIZE)
    user.wait(lambda: window.sizing.run)
    user.settle()
    assert "fixed pretrained model" in " ".join(card(window.sizing).sentences)
    user.wait(window.sizing.cards.views["suspects"].isVisible)
    user.click("Show them…")
    assert window.sizing.dialog.listing.model().index(0).data() == "blue → red?\nodd.jpg"
    user.look("suspects", window.sizing.dialog)
    window.sizing.dialog.accept()
    user.look("pictures-sizing", window.sizing.scroller.widget())

    window.tabs.setCurrentIndex(2)
    user.press(COMPARE)
    study = user.will_save("study.trainsize")
    user.shortcut("Ctrl+S")
    user.click("Predict new rows…")
    user.wait(lambda: window.comparison.dialog.predictions)
    assert window.comparison.dialog.title.text() == "Predicted 90 rows of “photos”"
    first = window.comparison.dialog.pictures.model().index(0)
    assert first.data().startswith("blue, ") and first.data(Qt.ItemDataRole.DecorationRole).width()
    user.look("predicted-pictures", window.comparison.dialog)
    window.comparison.dialog.reject()

    for gone in (folder, tmp_path / "cache"):
        shutil.rmtree(gone)
    later = start()
    later.open(study)
    tab = later.window.comparison
    assert not (tab.status.text().startswith("Out of date") or later.window.embedding.offer.text())
    tab.cards.views["matrix"].cell_chosen.emit(1, 2)
    assert tab.dialog.listing.model().index(0).data(Qt.ItemDataRole.DecorationRole).width() == 96


def test_text_is_asked_about_once_and_goes_on_without_a_network(user, models_hub):
    user.open(pd.DataFrame(messages(150)))
    window, models = user.window, user.window.sizing.form.field("curves.models")
    assert models.value() == ("words",)
    models_hub.fault = "stall"
    user.click("Download 1 MB")
    user.wait(window.embedding.stop_button.isVisible)
    user.press("Stop")
    assert "go on from where it was" in window.embedding.offer.text()
    models_hub.fault = "refuse"
    user.press("Download 1 MB")
    assert "Counting words works without it." in window.embedding.offer.text()
    user.press("Count words only")
    user.open(pd.DataFrame(messages(160)))
    assert not window.embedding.offer.text()

    models_hub.fault = None
    window.embedding.ask_again()
    user.settle()
    user.press("Download 1 MB")
    user.press(SIZE)
    assert [line.label for line in card(window.sizing, "curves").chart.series][:2] == [
        "Word counts",
        "Pretrained model",
    ]
    user.look("text-sizing", window.sizing.scroller.widget())
    user.open(pd.DataFrame(messages(170)))
    assert models.value() == ("words", "pretrained")
    user.open(mixed(100))
    assert models.value() == ("boosting", "logistic", "additive")
