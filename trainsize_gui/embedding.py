"""Offer the pretrained model that the open data could use, fetch it, and embed with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from trainsize_engine.core import words
from trainsize_engine.core.errors import explain
from trainsize_engine.core.jobs import Job, Update, single_step
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.embedding import lacking_embeddings, with_embeddings
from trainsize_engine.pretrained.catalogue import Pretrained
from trainsize_engine.pretrained.store import adopt, fetch, is_here
from trainsize_engine.reading.table import Table
from trainsize_gui.widgets.basics import Actions, Banner, button, column, frame, row
from trainsize_gui.widgets.run_panel import Progress
from trainsize_gui.worker import Outcome, Runner
from trainsize_gui.workspace import Workspace

_DECLINED = "pretrained/declined"
Getting = Callable[[Pretrained], Job[None]]


class EmbeddingBar(QWidget):
    """Nothing is downloaded unasked. A model that is here is used at once, except on a study."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.offer, self.progress, self.runner = Banner(), Progress(), Runner(self)
        self.stop_button = button("Stop", self.runner.stop)
        self._bar = frame(row(self.progress, self.stop_button, margins=(16, 8, 16, 8)), "topbar")
        self._bar.hide()
        self.setLayout(column(self.offer, self._bar, spacing=0))
        self._wanted: dict[str, Pretrained] = {}
        self._subject: object = None
        self._looker = Runner(self)
        self._looker.ended.connect(self._on_looked)
        self.runner.progressed.connect(self._on_progress)
        self.runner.ended.connect(self._on_end)
        workspace.dataset_changed.connect(self._on_dataset)

    def ask_again(self) -> None:
        self._workspace.preferences.set(_DECLINED, "")
        if not self.runner.is_running:
            self._subject = None
            self._on_dataset()

    def _on_dataset(self) -> None:
        dataset = self._workspace.dataset
        subject = dataset and (
            self._workspace.openings,
            dataset.table.checksum,
            [(c.name, c.distinct) for c in dataset.contents],
        )
        if subject == self._subject:
            return
        self._subject, self._wanted = subject, {}
        for runner in (self.runner, self._looker):
            runner.drop()
        self.offer.hide()
        self._bar.hide()
        if dataset and dataset.contents:
            self._looker.start(partial(single_step, "", lacking_embeddings, dataset))
        self._workspace.set_embedding(self._looker.is_running)

    def _on_looked(self, outcome: Outcome) -> None:
        self._wanted = outcome.result or {}
        is_ready = all(map(is_here, self._wanted.values())) and not self._workspace.study_path
        if self._wanted and is_ready and not self._is_declined():
            self._start(fetch)
            return
        self._workspace.set_embedding(False)
        if self._wanted and not self._is_declined():
            self._make_offer("")

    def _is_declined(self) -> bool:
        return not self._has_pictures() and bool(self._workspace.preferences.text(_DECLINED))

    def _has_pictures(self) -> bool:
        return any(model.takes == "pictures" for model in self._wanted.values())

    def _make_offer(self, lead: str, is_error: bool = False) -> None:
        absent = [model for model in dict.fromkeys(self._wanted.values()) if not is_here(model)]
        text = "A pretrained model often needs far fewer labelled texts than counting words does."
        if self._has_pictures():
            text = "Pictures need a pretrained model, which has learnt what things look like."
        actions: Actions = {"Use it": partial(self._start, fetch)}
        if absent:
            text += " It comes from its publisher on huggingface.co, and none of your data is sent."
            actions = {
                f"Download {sum(model.megabytes for model in absent):,} MB": partial(
                    self._start, fetch
                ),
                "I have its folder…": self._choose_folder,
            }
        if not self._has_pictures():
            actions = {**actions, "Count words only": self._decline}
            lead += " Counting words works without it." if is_error else ""
        self.offer.say(lead or text, actions, is_error)

    def _decline(self) -> None:
        self._workspace.preferences.set(_DECLINED, "yes")
        self.offer.hide()

    def _choose_folder(self) -> None:
        title = (
            f"The folder with the files of {words.listed({m.repo for m in self._wanted.values()})}"
        )
        if folder := QFileDialog.getExistingDirectory(self, title, str(Path.home())):
            self._start(partial(adopt, folder=Path(folder)))

    def _start(self, get: Getting) -> None:
        dataset = self._workspace.dataset
        assert dataset is not None
        self.offer.hide()
        self.progress.begin()
        self.runner.start(partial(_embedded, dataset, self._wanted, get))
        self._workspace.set_embedding(True)

    def _on_progress(self, update: Update) -> None:
        self._bar.setVisible(self.runner.seconds > 0.2)
        if not self.progress.status.text().startswith(update.message[:8]):
            self.progress.begin()  # the download's pace says nothing of what follows
        self.progress.advance(update)

    def _on_end(self, outcome: Outcome) -> None:
        self._bar.hide()
        if outcome.error:
            self._make_offer(explain(outcome.error), is_error=True)
        elif outcome.stopped:
            self._make_offer("The pretrained model was stopped. It will go on from where it was.")
        else:
            self._workspace.add_embeddings(outcome.result.embeddings)
        self._workspace.set_embedding(False)


def _embedded(dataset: Dataset, wanted: dict[str, Pretrained], get: Getting) -> Job[Table]:
    for model in wanted.values():
        if not is_here(model):
            yield from get(model)
    return (yield from with_embeddings(dataset.table, wanted))
