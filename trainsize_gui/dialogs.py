"""The window's own dialogs: the manual, About and Preferences."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from trainsize_gui import theme
from trainsize_gui.preferences import Wishes
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.widgets.about import About
from trainsize_gui.widgets.manual import Manual
from trainsize_gui.widgets.preferences_dialog import PreferencesDialog
from trainsize_gui.workspace import Workspace


def show_manual(window: QWidget, tab: QWidget) -> None:
    """At the page and the heading for what is in view."""
    manual = window.findChild(Manual) or Manual(window)
    if isinstance(tab, AnalysisTab):
        manual.show_page(f"{tab.name.lower()}.md", tab.question.title)
    else:
        manual.show_page("dataset.md")


def show_about(window: QWidget) -> None:
    _open(About(window))


def show_preferences(window: QWidget, workspace: Workspace) -> None:
    def apply(wishes: Wishes) -> None:
        workspace.use_cluster(wishes.scheduler)
        workspace.preferences.keep(wishes)
        theme.apply(wishes.theme)

    _open(PreferencesDialog(window, workspace.preferences.wishes(), apply))


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
