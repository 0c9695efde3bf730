"""Run the engine's jobs off the GUI thread."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot

from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.memory import give_back

_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    """How a job ended. If it stopped or failed, `result` is the last partial one, if any."""

    result: Any
    view: Any
    stopped: bool
    error: Exception | None
    seconds: float


class Worker(QThread):
    """Iterates one job. `present` turns a result into what is shown, in this thread too."""

    progressed = Signal(object)

    def __init__(self, make_job: Callable[[], Job[Any]], present: Callable[[Any], Any]) -> None:
        super().__init__()
        self._make_job, self._present = make_job, present
        self.latest: Any = None
        self.outcome: Outcome | None = None

    def run(self) -> None:
        start, stopped, error, view = time.monotonic(), False, None, None
        try:
            with closing(self._make_job()) as job:
                stopped = self._iterate(job)
        except Exception as failure:
            error = failure
        try:
            view = None if self.latest is None else self._present(self.latest)
        except Exception as failure:
            error = error or failure
        self.outcome = Outcome(self.latest, view, stopped, error, time.monotonic() - start)
        if self.outcome.seconds > _REPORT_SECONDS and not stopped:
            give_back()

    def _iterate(self, job: Job[Any]) -> bool:
        due, shown = 0.0, None
        while not self.isInterruptionRequested():
            try:
                update = next(job)
            except StopIteration as end:
                self.latest = end.value
                return False
            if update.partial is not None:
                self.latest = update.partial
            now = time.monotonic()
            if now >= due or update.is_milestone or (shown is None and self.latest is not None):
                view = None if self.latest is shown else self._present(self.latest)
                self.progressed.emit(replace(update, partial=view))
                # Presenting never takes more than a tenth of the time.
                shown, due = self.latest, now + max(_REPORT_SECONDS, 10 * (time.monotonic() - now))
        return True


class Runner(QObject):
    """Runs one job at a time. A new job replaces the old, whose late signals are dropped."""

    progressed = Signal(Update)
    ended = Signal(Outcome)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: Worker | None = None
        self._alive: list[Worker] = []
        self._started = 0.0

    @property
    def is_running(self) -> bool:
        return self._current is not None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def start(
        self, make_job: Callable[[], Job[Any]], present: Callable[[Any], Any] = lambda result: None
    ) -> None:
        self.drop()
        self._started = time.monotonic()
        self._current = worker = Worker(make_job, present)
        worker.progressed.connect(self._on_progress)
        worker.finished.connect(self._on_finish)
        self._alive.append(worker)
        if len(self._alive) == 1:
            worker.start()

    def stop(self) -> None:
        """End the job, and report what it had."""
        if self._current and self._current is not self._alive[0]:
            self._alive.remove(self._current)
            self._current = None
            self.ended.emit(Outcome(None, None, True, None, 0))
        elif self._current:
            self._current.requestInterruption()

    def drop(self) -> None:
        """End the job, and report nothing."""
        self._current = None
        del self._alive[1:]
        for worker in self._alive:
            worker.requestInterruption()

    def wait(self) -> None:
        """Wait for the thread. Qt aborts if one outlives its object."""
        for worker in self._alive[:]:
            worker.wait()

    @Slot(object)
    def _on_progress(self, update: Update) -> None:
        if self._alive and self._alive[0] is self._current:
            self.progressed.emit(update)

    @Slot()
    def _on_finish(self) -> None:
        worker = self._alive.pop(0)
        worker.wait()
        if self._alive:
            self._alive[0].start()
        if worker is self._current:
            self._current = None
            self.ended.emit(worker.outcome)
