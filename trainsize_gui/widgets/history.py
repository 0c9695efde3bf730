"""A tab's runs, to reopen or to draw over the present one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from trainsize_engine.study.record import AnyRun
from trainsize_gui.widgets.basics import Fold, button, column, frame, row, tip


class History(Fold):
    reopened = Signal(object)
    overlaid = Signal(object)  # a run, or None to stop

    def __init__(self) -> None:
        self.runs = QListWidget()
        self.reopen, self.overlay = button("Reopen"), button("Draw over")
        super().__init__(
            "Earlier runs",
            frame(column(self.runs, row(self.reopen, self.overlay, None), spacing=4)),
        )
        self._listed: list[AnyRun] = []
        self.runs.setAccessibleName("Earlier runs")
        self.runs.setWordWrap(True)
        self.runs.setFixedHeight(150)
        self.runs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.overlay.setCheckable(True)
        self.overlay.setToolTip(
            tip("Add its curves, dashed, to the plots that have the same axes.")
        )
        self.reopen.clicked.connect(self._reopen)
        self.runs.itemActivated.connect(self._reopen)
        self.overlay.toggled.connect(self._overlay)
        self.runs.currentRowChanged.connect(
            lambda: self._overlay() if self.overlay.isChecked() else None
        )
        self.hide()

    def show_runs(self, titles: dict[AnyRun, str]) -> None:
        """Newest first."""
        if list(reversed(titles)) == self._listed:
            return
        self.overlay.setChecked(False)
        self._listed = list(reversed(titles))
        self.runs.clear()
        for run in self._listed:
            item = QListWidgetItem(f"{run.started:%H:%M}  {titles[run]}")
            item.setToolTip(tip(f"{run.started:%Y-%m-%d %H:%M}: {titles[run]}"))
            self.runs.addItem(item)
        self.runs.setCurrentRow(0)
        self.setVisible(bool(titles))

    def _reopen(self) -> None:
        self.reopened.emit(self._listed[self.runs.currentRow()])

    def _overlay(self) -> None:
        self.overlaid.emit(
            self._listed[self.runs.currentRow()] if self.overlay.isChecked() else None
        )
