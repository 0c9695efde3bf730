"""The window's own dialogs: the manual, About and Preferences."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from trainsize_gui import theme
from trainsize_gui.preferences import Wishes
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.widgets.about import About
from trainsize_gui.widgets.manual import Manual
from trainsize_gui.widgets.preferences_dialog import PreferencesDialog

if TYPE_CHECKING:
    from trainsize_gui.window import Window


def show_manual(window: "Window") -> None:
    """At the page and the heading for what is in view."""
    manual = window.findChild(Manual) or Manual(window)
    if isinstance(tab := window.current_tab, AnalysisTab):
        manual.show_page(f"{tab.name.lower()}.md", tab.question.title)
    else:
        manual.show_page("dataset.md")


def show_about(window: "Window") -> None:
    _open(About(window))


def show_preferences(window: "Window") -> None:
    def apply(wishes: Wishes) -> None:
        window.workspace.use_cluster(wishes.scheduler)
        window.preferences.keep(wishes)
        theme.apply(wishes.theme)

    _open(PreferencesDialog(window, window.preferences.wishes(), apply))


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
