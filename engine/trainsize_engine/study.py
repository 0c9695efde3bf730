"""A study: the data, and the runs made on it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from trainsize_engine.analysis import Settings
from trainsize_engine.data.dataset import Choices, Dataset


@dataclass(frozen=True, eq=False)
class Run:
    """One answer. `basis` is the fingerprint of its data set, and `choices` what shaped that."""

    settings: Settings
    result: Any
    basis: str | None
    choices: Choices | None
    started: datetime
    stopped: bool = False

    @classmethod
    def begin(cls, settings: Settings, dataset: Dataset | None) -> "Run":
        basis, choices = (dataset.fingerprint, dataset.choices) if dataset else (None, None)
        return cls(settings, None, basis, choices, datetime.now().astimezone())

    def end(self, result: Any, stopped: bool = False) -> "Run":
        return replace(self, result=result, stopped=stopped)

    def is_on(self, dataset: Dataset | None) -> bool:
        return self.basis is None or (dataset is not None and self.basis == dataset.fingerprint)
