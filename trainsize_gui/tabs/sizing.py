"""The Sizing tab: an analysis tab whose table can grow, and that can save a sample."""

from functools import partial

from trainsize_engine import words
from trainsize_engine.sizing.collecting import Collecting
from trainsize_engine.study.rows import recommended_rows, remainder_path, save_sample
from trainsize_gui.exporting import CSV, Exporter
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.tabs.sizing_questions import COLLECTING, QUESTIONS
from trainsize_gui.widgets.collecting import MoreRows
from trainsize_gui.workspace import Workspace


class SizingTab(AnalysisTab):
    def __init__(self, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__("Sizing", QUESTIONS, workspace, exporter)
        self.more_rows = MoreRows(workspace)
        self.more_rows.grew.connect(self._look_again)
        self.picker.extras.addWidget(self.more_rows)
        self.refreshed.connect(self._offer)

    def _offer(self) -> None:
        self.more_rows.setVisible(self.question is COLLECTING)
        is_current = self.run and not self.is_busy and not self.status_of(self.question)
        size = recommended_rows(self.run.result) if self.run and is_current else None
        self.cards.offer("Save a sample…", partial(self._save_sample, size) if size else None)

    def _save_sample(self, size: int) -> None:
        dataset = self.workspace.dataset
        title = f"Save {size:,} rows; the remaining ones go beside them"
        if dataset and (
            chosen := self.exporter.ask_where(
                title, f"Sample of {size} rows", [CSV], remainder_path
            )
        ):
            path = chosen[0]
            saved = f"Saved {words.names([path.name, remainder_path(path).name])}"
            self.exporter.write(
                path,
                partial(save_sample, dataset, size, path),
                lambda: self.exporter.done.emit(saved),
            )

    def _look_again(self) -> None:
        if self.question is not COLLECTING:
            return
        # More rows would let the program choose more columns, and the goal would keep moving.
        if (run := self.run) and isinstance(run.result, Collecting):
            target = self.workspace.dataset and self.workspace.dataset.target
            chosen = [name for name in run.result.columns if not target or name != target.name]
            self.form.field("sweep.columns").set_value(chosen or None)
        self.start(revises=True)
