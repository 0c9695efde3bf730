"""The main button, with the progress of its job."""

import math
import time

from PySide6.QtWidgets import QProgressBar, QWidget

from trainsize_engine.core.jobs import Update
from trainsize_engine.core.words import duration
from trainsize_gui.widgets.basics import button, column, label, tip


class Progress(QWidget):
    """A bar, what is being done, and the time left."""

    def __init__(self) -> None:
        super().__init__()
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.status = label(style="muted")
        self.setLayout(column(self.bar, self.status, spacing=6))
        self._marks: list[tuple[float, float]] = []
        self.rest("")

    def begin(self) -> None:
        self._marks = [(time.monotonic(), 0)]
        self.rest("Starting…")
        self.bar.setValue(0)
        self.bar.show()

    def advance(self, update: Update) -> None:
        now = time.monotonic()
        self._marks.append((now, update.fraction))
        # The pace of the later half, since the start includes one-off costs.
        then, before = self._marks[len(self._marks) // 2]
        left = ""
        if now - then > 0.7 and update.fraction > before:
            seconds = (1 - update.fraction) * (now - then) / (update.fraction - before)
            left = f", about {duration(5 * math.ceil(seconds / 5))} left"
        self.bar.setValue(round(1000 * update.fraction))
        self.status.setText(update.message + (left or "…"))

    def rest(self, text: str) -> None:
        self.bar.hide()
        self.status.setText(text)
        self.status.setVisible(bool(text))


class RunPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.progress = Progress()
        self.button = button("", style="primary")
        self._reason = label(style="muted")
        self.setLayout(column(self.progress, self._reason, self.button, spacing=6))

    def offer(self, text: str, why_not: str = "") -> None:
        """A button that cannot be pressed says why."""
        self.button.setText(text)
        self.button.setVisible(bool(text))
        self.button.setEnabled(not why_not)
        self.button.setToolTip(tip(why_not))
        self._reason.setText(why_not)
        self._reason.setVisible(bool(why_not))
