"""The menu bar and its shortcuts."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from trainsize_engine.data.examples import EXAMPLES
from trainsize_gui.widgets.basics import menu_text

if TYPE_CHECKING:
    from trainsize_gui.window import Window


def add_menus(window: "Window") -> None:
    keys = QKeySequence.StandardKey
    file = window.menuBar().addMenu("&File")
    file.addAction("&Open…", keys.Open, window.choose_file)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_fill_recent, window, recent))
    examples = file.addMenu("Open an e&xample")
    for example in EXAMPLES.values():
        examples.addAction(example.title, partial(window.open_example, example))
    file.addAction("&Paste cells as a table", keys.Paste, window.paste)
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
    file.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)


def _fill_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path in window.preferences.recent_files():
        menu.addAction(menu_text(path.name), partial(window.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing has been opened yet").setEnabled(False)
