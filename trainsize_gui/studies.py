"""Save the work, export it, and never drop it unasked."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.files import same_file, stamp
from trainsize_engine.core.jobs import Job
from trainsize_engine.export.report import Part
from trainsize_engine.export.saving import REPORT_KINDS, export_report
from trainsize_engine.study.file import SUFFIX, save_study
from trainsize_engine.study.record import Study
from trainsize_gui.exporting import Exporter
from trainsize_gui.recovery import Recovery
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.widgets.report_dialog import ReportDialog
from trainsize_gui.workspace import Workspace

_WORTH_KEEPING_SECONDS = 30


class Studies(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, exporter: Exporter, tabs: Sequence[AnalysisTab]
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._exporter, self._tabs = (
            window,
            workspace,
            exporter,
            tabs,
        )
        self.recovery = Recovery(self, self._unsaved)
        self.dialog: ReportDialog | None = None
        self.prompt: QMessageBox | None = None
        workspace.replaced.connect(self._on_replaced)

    def study(self) -> Study:
        """Everything as it stands, with a run in progress as if it had been stopped."""
        runs = self._workspace.runs
        for tab in self._tabs:
            runs = tab.as_they_stand(runs)
        own = self._workspace
        return Study(own.dataset, tuple(runs), own.title, own.notes, own.unread)

    def save(self, ask_where: bool = False, then: Callable[[], object] = lambda: None) -> None:
        workspace, path = self._workspace, self._workspace.study_path
        if ask_where or path is None:
            chosen = self._exporter.ask_where(
                "Save the study", self._stem(), [f"TrainSize study (*{SUFFIX})"]
            )
            if chosen is None:
                return
            path = chosen[0]
        changes, opening = workspace.changes, workspace.openings
        study, own, stamps = self.study(), workspace.study_path, workspace.stamps

        def job() -> Job[None]:
            seen_as = own if own and same_file(path, own) else None
            with closing(save_study(study, path)) as saving:
                for update in saving:
                    require(
                        seen_as is None or stamp(path) == stamps[seen_as],
                        f"{words.quoted(path.name)} was not saved: another window or program has "
                        "changed it. Keep both with “File, Save study as…” and another name.",
                    )
                    yield update
            stamps[path] = stamp(path)

        def on_saved() -> None:
            if workspace.openings == opening:
                workspace.mark_saved(path, changes)
                self.recovery.keep()
            then()

        self._exporter.write(path, job, on_saved, may_replace=own)

    def export(self) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = ReportDialog(self._window, self.study(), self._export)
        self.dialog.open()

    def before_losing_work(self, go_on: Callable[[], object]) -> None:
        """Go on at once if nothing would be lost, and otherwise when the user says so."""
        if not self.has_unsaved_work():
            go_on()
            return
        if self.prompt is not None:
            self.prompt.deleteLater()
        buttons = QMessageBox.StandardButton
        self.prompt = prompt = QMessageBox(self._window)
        prompt.setWindowTitle("TrainSize")
        prompt.setTextFormat(Qt.TextFormat.PlainText)
        prompt.setText("Save this study first? Its results will be lost otherwise.")
        prompt.addButton("Save", QMessageBox.ButtonRole.AcceptRole).clicked.connect(
            lambda: self.save(then=go_on)
        )
        prompt.addButton("Don't save", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(
            lambda: go_on()
        )
        prompt.addButton(buttons.Cancel)
        prompt.open()

    def has_unsaved_work(self) -> bool:
        long_run = any(
            t.runner.is_running and t.runner.seconds > _WORTH_KEEPING_SECONDS for t in self._tabs
        )
        return self._workspace.is_changed or long_run

    def _on_replaced(self) -> None:
        # Or a crash could pair the new table with the old runs.
        self.recovery.forget(waits=False)
        if self.dialog is not None:
            self.dialog.reject()

    def _unsaved(self) -> Study | None:
        is_running = self._workspace.busy_with is not None
        return self.study() if is_running or self._workspace.is_changed else None

    def _stem(self) -> str:
        workspace = self._workspace
        name = workspace.study_path or (workspace.dataset and workspace.dataset.table.name)
        return Path(name or "TrainSize").stem

    def _export(self, study: Study, suffix: str, left_out: set[Part], with_rows: bool) -> bool:
        self._workspace.describe(study.title, study.notes)
        kinds = [
            f"{REPORT_KINDS[each]} (*{each})" for each in dict.fromkeys([suffix, *REPORT_KINDS])
        ]
        if chosen := self._exporter.ask_where("Export the report", f"{self._stem()} report", kinds):
            self._exporter.write(
                chosen[0], partial(export_report, study, chosen[0], left_out, with_rows)
            )
        return chosen is not None
