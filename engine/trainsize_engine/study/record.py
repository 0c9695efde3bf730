"""A study: the data, and the runs made on it."""

from dataclasses import dataclass
from datetime import datetime

from trainsize_engine.dataset.dataset import Choices, Dataset
from trainsize_engine.questions.analysis import Result, Settings
from trainsize_engine.reading.table import ReadOptions

STOPPED = "Stopped early: this shows only what had arrived."
OUT_OF_DATE = "Out of date: the settings or the data have changed since this was computed."


@dataclass(frozen=True)
class Basis:
    """The data set that a run was made on, and what made that from the file."""

    fingerprint: str
    checksum: str
    options: ReadOptions
    choices: Choices


@dataclass(frozen=True, eq=False)
class Run:
    """One answer. It has no `basis` if it needed no table.

    It is `superseded` if the settings were changed after it and not run.
    """

    settings: Settings
    result: Result
    basis: Basis | None
    started: datetime
    stopped: bool = False
    superseded: bool = False

    def is_on(self, dataset: Dataset | None) -> bool:
        return self.basis is None or (
            dataset is not None and self.basis.fingerprint == dataset.fingerprint
        )

    def has_rows_of(self, dataset: Dataset) -> bool:
        """Whether its row numbers still point into this table."""
        now = dataset.table.checksum, dataset.table.options
        return self.basis is not None and (self.basis.checksum, self.basis.options) == now


@dataclass(frozen=True)
class Begun:
    """A run that has no result yet."""

    settings: Settings
    basis: Basis | None
    started: datetime

    def end(self, result: Result, stopped: bool = False) -> Run:
        return Run(self.settings, result, self.basis, self.started, stopped)


def begin(settings: Settings, dataset: Dataset | None) -> Begun:
    basis = None
    if dataset is not None:
        table = dataset.table
        basis = Basis(dataset.fingerprint, table.checksum, table.options, dataset.choices)
    return Begun(settings, basis, datetime.now().astimezone())


@dataclass(frozen=True, eq=False)
class Study:
    """`runs` go from the oldest to the newest. `title` and `notes` head the report."""

    dataset: Dataset | None = None
    runs: tuple[Run, ...] = ()
    title: str = ""
    notes: str = ""

    def status(self, run: Run) -> str:
        """What a reader must know before trusting a run."""
        marks = [STOPPED] * run.stopped + [OUT_OF_DATE] * (
            run.superseded or not run.is_on(self.dataset)
        )
        return " ".join(marks)
