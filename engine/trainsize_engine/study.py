"""A study: the data, and the runs made on it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from trainsize_engine.analysis import Settings
from trainsize_engine.data.dataset import Choices, Dataset
from trainsize_engine.data.table import ReadOptions


@dataclass(frozen=True)
class Basis:
    """The data set that a run was made on, and what made that from the file."""

    fingerprint: str
    checksum: str
    options: ReadOptions
    choices: Choices


@dataclass(frozen=True, eq=False)
class Run:
    """One answer. It has no `basis` if it needed no table."""

    settings: Settings
    result: Any
    basis: Basis | None
    started: datetime
    stopped: bool = False

    @classmethod
    def begin(cls, settings: Settings, dataset: Dataset | None) -> "Run":
        basis = dataset and Basis(
            dataset.fingerprint, dataset.table.checksum, dataset.table.options, dataset.choices
        )
        return cls(settings, None, basis or None, datetime.now().astimezone())

    def end(self, result: Any, stopped: bool = False) -> "Run":
        return replace(self, result=result, stopped=stopped)

    def is_on(self, dataset: Dataset | None) -> bool:
        return self.basis is None or (
            dataset is not None and self.basis.fingerprint == dataset.fingerprint
        )

    def has_rows_of(self, dataset: Dataset) -> bool:
        """Whether its row numbers still point into this table."""
        now = dataset.table.checksum, dataset.table.options
        return self.basis is not None and (self.basis.checksum, self.basis.options) == now
