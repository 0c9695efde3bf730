"""What the tabs share: the open data, the runs made on it, and the workers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import stamp
from trainsize_engine.core.jobs import Job, Update, part, single_step
from trainsize_engine.dataset.dataset import Choices, Dataset, Reply
from trainsize_engine.dataset.doubts import options_after
from trainsize_engine.dataset.roles import after_reply, arrange
from trainsize_engine.execution.cluster import ClusterWorkers
from trainsize_engine.execution.workers import Workers
from trainsize_engine.features.problem import check_learnable
from trainsize_engine.reading.loading import read_again
from trainsize_engine.reading.table import Embedding, Table
from trainsize_engine.study.record import AnyRun, Study
from trainsize_gui.preferences import Preferences
from trainsize_gui.worker import Outcome, Runner


@dataclass(frozen=True)
class Opened:
    """A study, or a table as a new one, that is ready to take the place of what is open."""

    study: Study
    is_table: bool
    path: Path | None
    stamp: tuple[int, int] | None = None


class Workspace(QObject):
    """A failed or stopped load leaves everything as it was."""

    loaded = Signal(Opened)
    leaving = Signal()  # the table is about to be replaced
    replaced = Signal()
    dataset_changed = Signal()
    chosen = Signal(object, object)  # the data set before and after a choice of the user's
    grown = Signal()  # rows were added
    state_changed = Signal()  # the runs, or whether all is saved
    busy_changed = Signal()
    cluster_changed = Signal()
    failed = Signal(Exception)

    def __init__(self, parent: QObject, preferences: Preferences, workers: Workers) -> None:
        super().__init__(parent)
        self.preferences, self._local = preferences, workers
        self.cluster: ClusterWorkers | None = None
        self.dataset: Dataset | None = None
        self.runs: list[AnyRun] = []
        self.unread: tuple[dict[str, bytes], ...] = ()
        self.title = self.notes = ""
        self.study_path: Path | None = None
        # How each study file stood when this window last read or wrote it.
        self.stamps: dict[Path, tuple[int, int] | None] = {}
        self.busy_with: str | None = None
        self.is_embedding = False
        self.changes = self._saved_changes = self.openings = 0
        self.loader = Runner(self)
        self.loader.ended.connect(self._on_loaded)
        self._wanted: Choices | None = None

    @property
    def workers(self) -> Workers:
        return self.cluster or self._local

    @property
    def choices(self) -> Choices:
        """The latest choices, including any that are still being applied."""
        return self._wanted or (self.dataset.choices if self.dataset else Choices())

    @property
    def has_content(self) -> bool:
        return bool(self.runs or self.dataset)

    @property
    def is_changed(self) -> bool:
        return self.changes != self._saved_changes

    def open_table(self, read: Callable[[], Job[Table]]) -> None:
        def job() -> Job[Opened]:
            return _as_new((yield from _read(read())))

        self._wanted = None
        self.loader.start(job)

    def open_study(self, read: Callable[[], Job[Study]], path: Path | None) -> None:
        def job() -> Job[Opened]:
            seen = stamp(path) if path else None
            study = yield from part(read(), 0, 0.9)
            if study.dataset:
                _warmed(study.dataset)
            return Opened(study, False, path, seen)

        self._wanted = None
        self.loader.start(job)

    def reread(self, read: Callable[[], Job[Table]]) -> None:
        self._wanted = choices = self.choices
        sheet = self.dataset.table.options.sheet if self.dataset else None

        def job() -> Job[Dataset | Opened]:
            table = yield from _read(read())
            if table.options.sheet != sheet:  # another sheet is another table
                return _as_new(table)
            return _warmed(arrange(table, choices.fitted_to(table)))

        self.loader.start(job)

    def choose(self, choices: Choices) -> None:
        assert self.dataset is not None
        table, self._wanted = self.dataset.table, choices
        self.loader.start(
            lambda: single_step("Checking the columns", lambda: _warmed(arrange(table, choices)))
        )

    def reply(self, reply: Reply) -> None:
        assert self.dataset is not None
        table = self.dataset.table
        if reply.rereads:
            self.reread(partial(read_again, table, options_after(reply, table.options)))
        else:
            self.choose(after_reply(self.dataset, self.choices, reply))

    def replace_with(self, opened: Opened) -> None:
        """Answers from before any table or study was opened stay with the first table."""
        is_first = self.dataset is None and self.study_path is None
        if not is_first:
            self.leaving.emit()
        study, kept = opened.study, self.runs if opened.is_table and is_first else []
        self.dataset, self.runs = study.dataset, [*kept, *study.runs]
        self.title, self.notes, self.unread = study.title, study.notes, study.unread
        self.study_path = None if opened.is_table else opened.path
        self.openings += 1
        # A recovered study is in no file of the user's yet.
        is_unsaved = (self.is_changed and bool(kept)) or not (opened.is_table or opened.path)
        self._saved_changes = self.changes - is_unsaved
        if opened.path:
            self.stamps[opened.path] = opened.stamp
            self.preferences.remember_file(opened.path)
        self.replaced.emit()
        self.dataset_changed.emit()
        self.state_changed.emit()

    def update(self, dataset: Dataset) -> None:
        """The same table has changed. Results stay, marked as out of date."""
        if self.dataset and dataset.table.checksum == self.dataset.table.checksum:
            table = replace(dataset.table, embeddings=self.dataset.table.embeddings)
            dataset = replace(dataset, table=table) if table.embeddings else dataset
        self.dataset = dataset
        self.dataset_changed.emit()
        self._note_change()

    def add_embeddings(self, embeddings: tuple[Embedding, ...]) -> None:
        assert self.dataset is not None
        self.dataset = replace(
            self.dataset, table=replace(self.dataset.table, embeddings=embeddings)
        )
        self.dataset_changed.emit()
        self._note_change(self.study_path is not None)

    def set_embedding(self, is_embedding: bool) -> None:
        if is_embedding != self.is_embedding:
            self.is_embedding = is_embedding
            self.busy_changed.emit()

    def add_run(self, run: AnyRun, instead_of: AnyRun | None, is_work: bool = True) -> None:
        self.runs = [*(other for other in self.runs if other is not instead_of), run]
        self._note_change(is_work)

    def describe(self, title: str, notes: str) -> None:
        is_new = (title, notes) != (self.title, self.notes)
        self.title, self.notes = title, notes
        self._note_change(is_new)

    def mark_saved(self, path: Path, changes: int) -> None:
        self.study_path, self._saved_changes = path, changes
        self.preferences.remember_file(path)
        self.state_changed.emit()

    def set_busy(self, activity: str | None) -> None:
        """Only one analysis at a time uses the workers, so that Stop can end them."""
        self.busy_with = activity
        self.busy_changed.emit()

    def use_cluster(self, address: str | None) -> None:
        if address != (self.cluster and self.cluster.address):
            require(not self.busy_with, "Stop the run before you change this.", "scheduler")
            if self.cluster:
                self.cluster.close()
            self.cluster = ClusterWorkers(address) if address else None
            self.cluster_changed.emit()

    def _note_change(self, is_work: bool = True) -> None:
        self.changes += is_work
        self.state_changed.emit()

    def _on_loaded(self, outcome: Outcome) -> None:
        self._wanted = None
        if outcome.error or outcome.stopped:
            self.dataset_changed.emit()  # so that controls fall back to what is open
            if outcome.error:
                self.failed.emit(outcome.error)
        elif isinstance(outcome.result, Opened):
            self.dataset_changed.emit()  # as above, since the user may yet decline
            self.loaded.emit(outcome.result)
        else:
            before = self.dataset
            self.update(outcome.result)
            self.chosen.emit(before, self.dataset)


def fault_of(dataset: Dataset) -> InputError | None:
    try:
        check_learnable(dataset, needs_target=False)
    except InputError as fault:
        return fault
    return None


def _read(reading: Job[Table]) -> Job[Table]:
    table = yield from part(reading, 0, 0.9)
    yield Update(0.9, "Checking the columns")
    return table


def _as_new(table: Table) -> Opened:
    dataset = _warmed(arrange(table, Choices()))
    return Opened(Study(dataset), True, Path(table.path) if table.path else None)


def _warmed(dataset: Dataset) -> Dataset:
    """With thousands of columns, working these out on first use would stall the window."""
    _ = dataset.fingerprint, dataset.levels, dataset.contents
    return dataset
