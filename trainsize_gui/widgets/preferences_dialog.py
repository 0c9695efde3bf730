"""Choose the theme, and where models are trained."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from trainsize_engine.core.errors import InputError
from trainsize_engine.core.notation import TEXT
from trainsize_engine.execution.cluster import check_address
from trainsize_gui.preferences import Wishes
from trainsize_gui.widgets.basics import button, column, row
from trainsize_gui.widgets.fields import ChoiceField, TextField
from trainsize_gui.widgets.form import Form, FormDialog

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


class PreferencesDialog(FormDialog):
    def __init__(self, parent: QWidget, wishes: Wishes, apply: Callable[[Wishes], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preferences")
        self._before, self._apply = wishes, apply
        self.form = Form(wishes)
        self.form.shows_meanings = True
        self.form.add("theme", "Theme", ChoiceField(_THEMES), "Saved plots are always on white.")
        self.form.add(
            "scheduler",
            "Train on a Dask cluster at",
            TextField(TEXT, "No cluster: train on this computer"),
            "A scheduler's address, such as tcp://host:8786. Your data will be sent there "
            "whenever models are trained, so name only a cluster that you trust.",
        )
        done = button("Apply", self._finish)
        done.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), done)
        self.setLayout(column(self.form, None, buttons, margins=20, spacing=14))
        self.setMinimumWidth(440)

    def _finish(self) -> None:
        wishes = self.form.settings()
        try:
            if wishes.scheduler not in (None, self._before.scheduler):
                check_address(wishes.scheduler)
            self._apply(wishes)
        except InputError as error:
            self.form.show_error(error)
        else:
            self.accept()
