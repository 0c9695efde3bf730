"""The menu bar and its shortcuts."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from trainsize_engine.reading.examples import EXAMPLES
from trainsize_gui.dialogs import show_about, show_manual, show_preferences
from trainsize_gui.widgets.basics import menu_text

if TYPE_CHECKING:
    from trainsize_gui.window import Window


def add_menus(window: "Window") -> None:
    _add_file_menu(window)
    view = window.menuBar().addMenu("&View")
    for at in range(window.tabs.count()):
        show = partial(window.tabs.setCurrentIndex, at)
        view.addAction(f"&{window.tabs.tabText(at)}", QKeySequence(f"Ctrl+{at + 1}"), show)
    view.addSeparator()
    view.addAction("&Run or stop", QKeySequence("Ctrl+R"), window.press_main_button)
    help_menu = window.menuBar().addMenu("&Help")
    help_menu.addAction("&Manual", QKeySequence("F1"), partial(show_manual, window))
    help_menu.addAction("&About TrainSize", partial(show_about, window))


def _add_file_menu(window: "Window") -> None:
    keys = QKeySequence.StandardKey
    file = window.menuBar().addMenu("&File")
    file.addAction("&Open…", keys.Open, window.opener.choose_file)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_fill_recent, window, recent))
    examples = file.addMenu("Open an e&xample")
    for example in EXAMPLES.values():
        examples.addAction(example.title, partial(window.opener.open_example, example))
    file.addAction("&Paste cells as a table", keys.Paste, window.opener.paste)
    file.addSeparator()
    saving = [
        file.addAction("&Save study", keys.Save, lambda: window.studies.save()),
        file.addAction(
            "Save study &as…", QKeySequence("Ctrl+Shift+S"), lambda: window.studies.save(True)
        ),
        file.addAction("&Export report…", QKeySequence("Ctrl+E"), window.studies.export),
    ]

    def refresh() -> None:
        for action in saving:
            action.setEnabled(window.export_button.isEnabled())

    window.workspace.state_changed.connect(refresh)
    refresh()
    file.addSeparator()
    file.addAction("Pre&ferences…", QKeySequence("Ctrl+,"), partial(show_preferences, window))
    file.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)


def _fill_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path in window.preferences.recent_files():
        menu.addAction(menu_text(path.name), partial(window.opener.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing has been opened yet").setEnabled(False)
