"""The pictures in the docs: `uv run pytest tests/gui/screenshots.py`."""

from pathlib import Path

from tests.tables import shared


def test_take_the_screenshots(user, monkeypatch):
    monkeypatch.setenv("SCREENSHOTS", str(Path(__file__).parents[2] / "docs" / "images"))
    bank = shared("data/bank-full.csv")
    user.window.resize(1280, 940)
    user.open(bank)
    user.press("How many rows do I need?")
    user.qtbot.wait(500)  # the last cards take their places
    user.look("sizing")
    user.window.resize(1280, 760)
    user.shortcut("Ctrl+1")
    user.look("dataset")
    user.press("Which classifier is better?")
    user.look("comparison")
