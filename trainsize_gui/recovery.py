"""Keep a private copy of unsaved work, and find those that a crash left behind."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from trainsize_engine.core.jobs import Job, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.study.file import open_study, save_study
from trainsize_engine.study.record import Study
from trainsize_gui.worker import Outcome, Runner

# The table changes seldom and the runs often, so each has its own file.
_DATA, _RUNS, _LOCK = "data.trainsize", "runs.trainsize", "lock"
_SECONDS = 3


class Recovery(QObject):
    """`unsaved` gives the work that would be lost, or None."""

    def __init__(self, parent: QObject, unsaved: Callable[[], Study | None]) -> None:
        super().__init__(parent)
        self._unsaved = unsaved
        place = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.AppLocalDataLocation
        )
        self._root = Path(os.environ.get("TRAINSIZE_DATA") or place, "recovery")
        self._folder: Path | None = None
        self._lock: QLockFile | None = None
        self._kept: Study | None = None
        self._deleters: list[Thread] = []
        self.runner = Runner(self)
        self.runner.ended.connect(self._on_saved)
        self._timer = QTimer(self, interval=1000 * _SECONDS)
        self._timer.timeout.connect(self.keep)
        self._timer.start()

    def left_behind(self) -> Path | None:
        """The newest copy whose program is no longer running."""
        found = []
        for folder in self._root.glob("*"):
            if is_free(folder):
                if (folder / _RUNS).exists():
                    found.append(folder)
                else:
                    discard(folder)
        return max(found, key=kept_at, default=None)

    def adopt(self, folder: Path, study: Study) -> None:
        """A recovered copy stays until its work is saved or given up."""
        self.forget()
        if (lock := _lock(folder)).tryLock(0):
            self._folder, self._lock, self._kept = folder, lock, study

    def keep(self) -> None:
        if self.runner.is_running:
            return
        if self._folder and not (self._folder / _LOCK).exists():
            self.forget()  # it was deleted from outside, so a whole new copy is made
        study, kept = self._unsaved(), self._kept
        if study is None:
            self.forget(waits=False)
        elif kept is None or _state(study) != _state(kept):
            try:
                folder = self._own_folder()
            except OSError:
                return  # it is tried again shortly
            self.runner.start(lambda: _save(study, folder, kept.dataset if kept else None))

    def forget(self, waits: bool = True) -> None:
        """The copy may be large, and still being written, so deleting it can take seconds."""
        self.runner.drop()
        if self._lock and self._folder:
            self._deleters.append(Thread(target=self._delete, args=(self._folder, self._lock)))
            self._deleters[-1].start()
        self._folder = self._lock = self._kept = None
        while waits and self._deleters:
            self._deleters.pop().join()

    def stop(self) -> None:
        self._timer.stop()

    def _delete(self, folder: Path, lock: QLockFile) -> None:
        self.runner.wait()
        lock.unlock()
        discard(folder)

    def _own_folder(self) -> Path:
        if self._folder is None:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder = Path(tempfile.mkdtemp(dir=self._root))
            self._lock = _lock(self._folder)
            self._lock.tryLock(0)
        return self._folder

    def _on_saved(self, outcome: Outcome) -> None:
        self._kept = outcome.result or self._kept
        # Copying never takes more than a tenth of the time.
        self._timer.setInterval(round(1000 * max(_SECONDS, min(10 * outcome.seconds, 60))))


def recover(folder: Path) -> Job[Study]:
    study = yield from open_study(folder / _RUNS)
    if not (folder / _DATA).exists():
        return study
    return replace(study, dataset=(yield from open_study(folder / _DATA)).dataset)


def kept_at(folder: Path) -> datetime:
    return datetime.fromtimestamp((folder / _RUNS).stat().st_mtime).astimezone()


def is_free(folder: Path) -> bool:
    """Whether the copy is there, and no running window has it."""
    lock = _lock(folder)
    is_taken = lock.tryLock(0)
    lock.unlock()
    return is_taken


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _save(study: Study, folder: Path, saved_data: Dataset | None) -> Job[Study]:
    if study.dataset is not saved_data:
        yield from part(save_study(Study(study.dataset), folder / _DATA, private=True), 0, 0.9)
    yield from save_study(replace(study, dataset=None), folder / _RUNS, private=True)
    return study


def _state(study: Study) -> tuple[object, ...]:
    return study.dataset, study.title, study.notes, [id(run.result) for run in study.runs]


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / _LOCK))
    lock.setStaleLockTime(0)  # only the death of its process frees it
    return lock
