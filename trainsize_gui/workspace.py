"""What the tabs share: the open data, the runs made on it, and the workers."""

from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from trainsize_engine.data.dataset import Choices, Dataset
from trainsize_engine.data.roles import arrange
from trainsize_engine.data.table import Table
from trainsize_engine.errors import InputError
from trainsize_engine.jobs import Job, Update, part
from trainsize_engine.learning.problem import check_learnable
from trainsize_engine.learning.workers import Workers
from trainsize_engine.report.card import Card
from trainsize_engine.study import Run
from trainsize_gui.preferences import Preferences
from trainsize_gui.worker import Outcome, Runner


class Workspace(QObject):
    """A failed or stopped load leaves everything as it was."""

    replaced = Signal()  # another table or study is open
    dataset_changed = Signal()
    runs_changed = Signal()
    busy_changed = Signal()
    failed = Signal(Exception)
    held_back = Signal(Exception, object)  # a table that cannot be analysed, and the data set

    def __init__(self, parent: QObject, preferences: Preferences, workers: Workers) -> None:
        super().__init__(parent)
        self.preferences, self.workers = preferences, workers
        self.dataset: Dataset | None = None
        self.runs: list[Run] = []
        self.cards: WeakKeyDictionary[Run, list[Card]] = WeakKeyDictionary()
        self.busy_with: str | None = None
        self.loader = Runner(self)
        self.loader.ended.connect(self._on_loaded)
        self._is_new = False
        self._wanted: Choices | None = None

    @property
    def choices(self) -> Choices:
        """The latest choices, including any that are still being applied."""
        return self._wanted or (self.dataset.choices if self.dataset else Choices())

    def open(self, read: Callable[[], Job[Table]]) -> None:
        self._load(read, Choices(), is_new=True)

    def reread(self, read: Callable[[], Job[Table]]) -> None:
        """Read the open table again in another way. Results stay, marked as out of date."""
        self._load(read, self.choices, is_new=False)

    def choose(self, choices: Choices) -> None:
        assert self.dataset is not None
        table = self.dataset.table

        def same_table() -> Job[Table]:
            yield from ()
            return table

        self._load(same_table, choices, is_new=False)

    def replace_with(self, dataset: Dataset | None, runs: list[Run] | None = None) -> None:
        self.dataset, self.runs = dataset, runs or []
        self.replaced.emit()
        self.dataset_changed.emit()
        self.runs_changed.emit()

    def update(self, dataset: Dataset) -> None:
        """The same table has changed. Results stay, marked as out of date."""
        self.dataset = dataset
        self.dataset_changed.emit()

    def add_run(self, run: Run, instead_of: Run | None = None) -> None:
        self.runs = [*(other for other in self.runs if other is not instead_of), run]
        self.runs_changed.emit()

    def set_busy(self, activity: str | None) -> None:
        """Only one analysis at a time uses the workers, so that Stop can end them."""
        self.busy_with = activity
        self.busy_changed.emit()

    def _load(self, read: Callable[[], Job[Table]], choices: Choices, is_new: bool) -> None:
        before = self.dataset

        def job() -> Job[Dataset]:
            table = yield from part(read(), 0, 0.9)
            yield Update(0.9, "Checking the columns")
            is_same = before is not None and table is before.table
            return arrange(table, choices if is_same else choices.fitted_to(table))

        self._is_new, self._wanted = is_new, None if is_new else choices
        self.loader.start(job)

    def _on_loaded(self, outcome: Outcome) -> None:
        self._wanted = None
        if outcome.error or outcome.stopped:
            self.dataset_changed.emit()  # so that controls fall back to what is open
            if outcome.error:
                self.failed.emit(outcome.error)
            return
        dataset: Dataset = outcome.result
        if not self._is_new:
            self.update(dataset)
            return
        if dataset.table.path:
            self.preferences.remember_file(Path(dataset.table.path))
        if self.dataset is not None and (fault := fault_of(dataset)):
            self.held_back.emit(fault, dataset)
        else:
            self.replace_with(dataset)


def fault_of(dataset: Dataset) -> InputError | None:
    try:
        check_learnable(dataset, needs_target=False)
    except InputError as fault:
        return fault
    return None
