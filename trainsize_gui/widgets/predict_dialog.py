"""Apply a comparison's model to a file, look at the outcome, and save it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from trainsize_engine.core.files import check_outputs
from trainsize_engine.core.jobs import Job
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.execution.workers import Workers
from trainsize_engine.export.rows import save_new_rows
from trainsize_engine.pretrained.catalogue import PICTURES, Pretrained
from trainsize_engine.pretrained.store import fetch, is_here
from trainsize_engine.questions.comparison import (
    Evaluation,
    NewPredictions,
    labels,
    needed_models,
    predict_file,
    predictions_card,
    usual_model,
)
from trainsize_engine.reading.table import Kind
from trainsize_engine.study.record import AnyRun
from trainsize_gui.exporting import TABLES, Exporter
from trainsize_gui.trouble import show_error
from trainsize_gui.widgets.basics import Banner, button, column, label, row
from trainsize_gui.widgets.fields import ChoiceField, ask_for_folder, ask_for_table
from trainsize_gui.widgets.table_view import CardTableView
from trainsize_gui.widgets.thumbnails import Thumbnails
from trainsize_gui.worker import Outcome, Runner
from trainsize_gui.workspace import Workspace


class PredictDialog(QDialog):
    trained = Signal(object)  # the evaluation, with one more model kept

    def __init__(
        self, parent: QWidget, run: AnyRun, path: Path, workspace: Workspace, exporter: Exporter
    ) -> None:
        super().__init__(parent)
        self._evaluation: Evaluation = run.result
        self._dataset = workspace.dataset if run.is_on(workspace.dataset) else None
        self._path, self._exporter, self._cluster = path, exporter, workspace.cluster
        self.predictions: NewPredictions | None = None
        self.setWindowTitle("Predict new rows")
        named, usual = labels(self._evaluation), usual_model(self._evaluation)
        options = {key: named[key] for key in self._evaluation.models}
        self.model = ChoiceField(options | {usual: f"{named[usual]} (recommended)"})
        self.model.set_value(usual)
        self.model.control.setAccessibleName("Model")
        self.model.setFixedWidth(300)
        self.model.setVisible(len(options) > 1)
        self.model.changed.connect(lambda: self._start())
        self.title, self.sentences, self.error = label(style="title"), label(), Banner()
        self.table, self.pictures = CardTableView(), Thumbnails()
        self.pictures.setMinimumHeight(300)
        self.save_button = button("Save all rows with their predictions…", self._save)
        self.save_button.setDefault(True)
        other, close = button("Predict others…", self._choose), button("Close", self.reject)
        buttons = row(self.model, other, None, close, self.save_button)
        parts = self.error, self.title, self.sentences, self.table, self.pictures, None, buttons
        self.setLayout(layout := column(*parts, margins=16))
        layout.setStretchFactor(self.pictures, 100)
        self.runner = Runner(self)
        self.runner.progressed.connect(
            lambda step: self.title.setText(f"{step.message}… {step.fraction:.0%}")
        )
        self.runner.ended.connect(self._on_end)
        self.finished.connect(self._stop)
        self._start()

    def _start(self, downloads: Sequence[Pretrained] = ()) -> None:
        self.predictions = None
        for widget in (self.error, self.sentences, self.table, self.pictures):
            widget.hide()
        self.title.setText("Predicting…")
        self.save_button.setEnabled(False)
        self.save_button.setToolTip("There are no predictions yet.")
        asked = self._evaluation, self.model.value(), self._path, self._dataset
        self.runner.start(partial(_predict, *asked, downloads, self._cluster))

    def _choose(self) -> None:
        if path := ask_for_rows(self, self._evaluation, self._path.parent):
            self._path = path
            self._start()

    def _stop(self) -> None:
        self.runner.drop()
        self.runner.wait()

    def _on_end(self, outcome: Outcome) -> None:
        if outcome.error:
            self.title.clear()
            needed = needed_models(self._evaluation, self.model.value()).values()
            absent = [model for model in dict.fromkeys(needed) if not is_here(model)]
            download = f"Download {sum(model.megabytes for model in absent):,} MB"
            show_error(
                self.error,
                outcome.error,
                {download: partial(self._start, absent)} if absent else {},
            )
            return
        self.predictions = new = outcome.result
        if new.evaluation is not self._evaluation:
            self._evaluation = new.evaluation
            self.trained.emit(new.evaluation)
        card = predictions_card(new)
        assert card.table is not None
        self.title.setText(card.title)
        self.sentences.setText(" ".join(card.sentences[:8]))
        self.sentences.show()
        if new.content and new.content.kind is Kind.PICTURE and not any(new.cautions):
            called = zip(new.called.tolist(), new.probabilities.tolist(), strict=True)
            remarks = [f"{new.evaluation.classes[at]}, {shares[at]:.0%}" for at, shares in called]
            self.pictures.show_pictures(new.table, new.content, np.arange(len(remarks)), remarks)
            self.pictures.show()
        else:
            self.table.show_table(card.table, 11)
            self.table.show()
        self.save_button.setEnabled(True)
        self.save_button.setToolTip("")

    def _save(self) -> None:
        new, source = self.predictions, self._path
        name = f"{source.stem} predicted"
        if new and (chosen := self._exporter.ask_where("Save the predictions", name, TABLES)):
            self._exporter.write(chosen[0], partial(_save, new, chosen[0], source))
            self.accept()


def ask_for_rows(parent: QWidget, evaluation: Evaluation, start: Path) -> Path | None:
    """A model that sees one picture and nothing else is given a folder."""
    kept = evaluation.kept
    if kept and len(kept.levels) == 1 and PICTURES.name in evaluation.embedded_by.values():
        return ask_for_folder(parent, start)
    return ask_for_table(parent, "Choose the rows to predict", start)


def _predict(
    evaluation: Evaluation,
    model: str,
    path: Path,
    dataset: Dataset | None,
    downloads: Sequence[Pretrained],
    cluster: Workers | None,
) -> Job[NewPredictions]:
    """A model that must be trained first has its own worker, or the cluster, to disturb no run."""
    for pretrained in downloads:
        yield from fetch(pretrained)
    with LocalWorkers(1) as workers:
        return (yield from predict_file(evaluation, model, path, dataset, cluster or workers))


def _save(new: NewPredictions, path: Path, source: Path) -> Job[None]:
    check_outputs([path], [source])
    yield from save_new_rows(new, path)
