"""The Sizing tab: an analysis tab whose table can grow, and that can save a sample."""

from functools import partial

from trainsize_engine.core import words
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.export.rows import remainder_path, sample_seed, save_sample
from trainsize_engine.questions.collecting import Collecting
from trainsize_engine.questions.registry import BY_TAG
from trainsize_engine.questions.rows_needed import Curves, Sizing, plan_from_pilot
from trainsize_engine.study.record import begin
from trainsize_gui.exporting import TABLES, Exporter
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.widgets.collecting import MoreRows
from trainsize_gui.workspace import Workspace

COLLECTING, PLAN = BY_TAG["collecting"], BY_TAG["plan-model"]


class SizingTab(AnalysisTab):
    def __init__(self, workspace: Workspace, exporter: Exporter) -> None:
        super().__init__("Sizing", workspace, exporter)
        self.more_rows = MoreRows(workspace)
        self.more_rows.grew.connect(self._look_again)
        self.more_rows.waiting.connect(self._offer_rows)
        self.picker.extras.addWidget(self.more_rows)
        self.refreshed.connect(self._offer)

    def _offer(self) -> None:
        self.more_rows.setVisible(self.question is COLLECTING)
        run, dataset = self.run, self.workspace.dataset
        is_current = run and not self.is_busy and not self.status_of(self.question)
        result = run.result if run and is_current else None
        curves = result.curves if isinstance(result, Sizing) else None
        if run and is_current and (size := run.answer.sample_rows):
            self.cards.offer(
                {"Save a sample…": partial(self._save_sample, size, sample_seed(run.settings))}
            )
        elif dataset and curves and curves.positive is not None:
            self.cards.offer({"Plan a study from this…": partial(self._plan, dataset, curves)})
        else:
            self.cards.offer({})

    def _plan(self, dataset: Dataset, curves: Curves) -> None:
        plan, origin = plan_from_pilot(dataset, curves)
        self.picker.form(PLAN).show_settings(plan)
        self.origins[PLAN] = begin(plan, dataset).basis
        self.ask(PLAN)
        self.start(revises=True)
        self.error.say(origin)

    def _offer_rows(self, text: str) -> None:
        if self.question is COLLECTING:
            self.error.say(text, {"Add them and look again": self.more_rows.take_waiting})

    def _save_sample(self, size: int, seed: int) -> None:
        dataset = self.workspace.dataset
        title = f"Save {size:,} rows; the remaining ones go beside them"
        if dataset and (
            chosen := self.exporter.ask_where(
                title, f"Sample of {size} rows", TABLES, remainder_path
            )
        ):
            path = chosen[0]
            saved = f"Saved {words.names([path.name, remainder_path(path).name])}"
            self.exporter.write(
                path,
                partial(save_sample, dataset, size, path, seed),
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
