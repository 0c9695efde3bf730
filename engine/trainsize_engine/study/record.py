"""A study: the data, and the runs made on it."""

import platform
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic

from trainsize_engine.core import words
from trainsize_engine.core.settings import declared
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Choices, Dataset, Doubt
from trainsize_engine.dataset.doubts import ABOUT_LEARNING
from trainsize_engine.questions.question import Answer, Question, Result, Settings
from trainsize_engine.questions.registry import question_for
from trainsize_engine.reading.table import ReadOptions

STOPPED = "Stopped early: this shows only what had arrived."
OUT_OF_DATE = "Out of date: the settings or the data have changed since this was computed."
READ_ANEW = (
    "Read anew: TrainSize 0.1 saved the measurements, and this answer was worked out from them."
)
_LIBRARIES = (
    "trainsize",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "lightgbm",
    "onnxruntime",
)


@cache
def present_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES} | {"Python": platform.python_version()}


def chosen_files(settings: object) -> dict[str, str]:
    """The files that settings name, by the settings' paths."""
    files = (each for each in declared(settings) if each.control == "file")
    return {each.paths[0]: name for each in files if (name := each.value_in(settings))}


@stored("fingerprint checksum options choices is_embedded")
class Basis:
    """The data set that a run was made on, and what made that from the file."""

    fingerprint: str
    checksum: str
    options: ReadOptions
    choices: Choices
    is_embedded: bool = False


@stored("settings result answer versions basis started stopped superseded is_read_anew", eq=False)
class Run(Generic[Settings, Result]):
    """A result, with the answer that was given and the `versions` that computed it.

    It has no `basis` if it owes nothing to a table. It is `superseded` if the settings were
    changed after it and not run.
    """

    settings: Settings
    result: Result
    answer: Answer
    versions: dict[str, str]
    basis: Basis | None
    started: datetime
    stopped: bool = False
    superseded: bool = False
    is_read_anew: bool = False

    @property
    def question(self) -> Question[Settings, Result]:
        return question_for(self.settings)

    @property
    def is_reusable(self) -> bool:
        """Whether its fits are those that this program would make."""
        return self.versions == present_versions()

    def is_on(self, dataset: Dataset | None) -> bool:
        return self.basis is None or (
            dataset is not None and self.basis.fingerprint == dataset.fingerprint
        )

    def has_rows_of(self, dataset: Dataset) -> bool:
        """Whether its row numbers still point into this table."""
        now = dataset.table.checksum, dataset.table.options
        return self.basis is not None and (self.basis.checksum, self.basis.options) == now


AnyRun = Run[Any, Any]


@dataclass(frozen=True)
class Begun:
    """A run that has no result yet."""

    settings: object
    basis: Basis | None
    started: datetime

    def end(self, result: object) -> AnyRun:
        answer = question_for(self.settings).answer(result)
        return Run(self.settings, result, answer, present_versions(), self.basis, self.started)


def begin(settings: object, dataset: Dataset | None) -> Begun:
    basis = None
    if dataset is not None:
        table = dataset.table
        basis = Basis(
            dataset.fingerprint,
            table.checksum,
            table.options,
            dataset.choices,
            bool(dataset.embedded_by),
        )
    return Begun(settings, basis, datetime.now().astimezone())


@dataclass(frozen=True, eq=False)
class Study:
    """`runs` go from the oldest to the newest. `title` and `notes` head the report.

    `unread` has the files of each run that could not be read, which are saved again as they are.
    """

    dataset: Dataset | None = None
    runs: tuple[AnyRun, ...] = ()
    title: str = ""
    notes: str = ""
    unread: tuple[dict[str, bytes], ...] = ()

    def status(self, run: AnyRun) -> str:
        """Whether a run is whole and up to date. It is empty if so."""
        is_stale = run.superseded or not run.is_on(self.dataset)
        return " ".join(
            mark for mark, holds in ((STOPPED, run.stopped), (OUT_OF_DATE, is_stale)) if holds
        )

    def marks(self, run: AnyRun) -> str:
        """What a reader must know before trusting a run."""
        return f"{self.status(run)} {READ_ANEW if run.is_read_anew else ''}".strip()

    @property
    def unread_notice(self) -> str:
        if not self.unread:
            return ""
        return (
            f"{words.count(len(self.unread), 'run')} of this study could not be read: damaged, or "
            "made by a newer TrainSize. Saving keeps what is there of it."
        )

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """Those that bear on its runs. How given predictions were read is known to their runs."""
        own = self.dataset.doubts if self.dataset else ()
        if self.runs and not any(
            run.question.command not in ("compare", "forecast") for run in self.runs
        ):
            own = tuple(doubt for doubt in own if doubt.topic not in ABOUT_LEARNING)
        runs = [run for run in self.runs if run.is_on(self.dataset)]
        found = (*own, *(doubt for run in runs for doubt in getattr(run.result, "doubts", ())))
        return tuple({doubt.question + doubt.evidence: doubt for doubt in found}.values())

    def input_files(self) -> list[Path]:
        table = self.dataset.table if self.dataset else None
        names = [table.path, *table.sources] if table else []
        names += [name for run in self.runs for name in chosen_files(run.settings).values()]
        return [Path(name) for name in names if name]
