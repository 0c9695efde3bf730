"""The Sizing tab: an analysis tab whose table can grow while it is open."""

from trainsize_gui.exporting import Exporter
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.tabs.sizing_questions import COLLECTING, QUESTIONS
from trainsize_gui.widgets.collecting import MoreRows
from trainsize_gui.workspace import Workspace


class SizingTab(AnalysisTab):
    def __init__(self, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__("Sizing", QUESTIONS, workspace, exporter)
        self.more_rows = MoreRows(workspace)
        self.more_rows.grew.connect(self._look_again)
        self.extras.addWidget(self.more_rows)
        self.question_changed.connect(
            lambda: self.more_rows.setVisible(self.question is COLLECTING)
        )
        self.more_rows.hide()

    def _look_again(self) -> None:
        if self.question is not COLLECTING:
            return
        # More rows would let the program choose more columns, and the goal would keep moving.
        if run := self.shown.get(COLLECTING):
            target = self.workspace.dataset and self.workspace.dataset.target
            chosen = [name for name in run.result.columns if not target or name != target.name]
            self.form.field("sweep.columns").set_value(chosen or None)
        self.start(revises=True)
