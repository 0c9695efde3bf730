"""Run fits in other processes. Analyses see only `Workers`, so the processes can be anywhere."""

import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    wait,
)
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 0.05


@dataclass(frozen=True)
class Failure:
    """Why one task gave no result."""

    reason: str


class Shared(Protocol):
    """A small handle, from which a worker gets one large object."""

    def load(self) -> Any: ...


class Workers(ABC):
    """An executor, and a way to hand its processes one large object."""

    count: int

    @abstractmethod
    def executor(self) -> Executor:
        """The executor, started if it is not running."""

    @abstractmethod
    def share(self, data: object) -> AbstractContextManager[Shared]:
        """A small handle that stands for `data` in `run`."""

    @abstractmethod
    def abandon(self, running: Iterable[Future[Any]]) -> None:
        """Give up these tasks at once."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _reporting(self) -> AbstractContextManager[None]:
        """Turn the executor's own failures into sentences."""

    def _watch(self) -> None:  # noqa: B027
        """Called often during a run. It raises InputError if the tasks can never finish."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(
        self, function: Callable[[Any, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Generator[list[tuple[Task, Result | Failure]], None, None]:
        """Call `function(data, task)` for each task, and yield what has finished.

        It yields many times a second, if only an empty list, so that callers can stop.
        """
        waiting = deque(tasks)
        running: dict[Future[Result | Failure], Task] = {}
        executor = self.executor()
        try:
            while waiting or running:
                with self._reporting():
                    while waiting and len(running) < 4 * self.count:
                        task = waiting.popleft()
                        running[executor.submit(_attempt, function, shared, task)] = task
                    done, _ = wait(running, _HEARTBEAT_SECONDS, FIRST_COMPLETED)
                    finished = [(running[future], future.result()) for future in done]
                    self._watch()
                for future in done:
                    del running[future]
                yield finished
        finally:
            if waiting or running:
                self.abandon(running)


def _attempt(
    function: Callable[[Any, Task], Result], shared: Shared, task: Task
) -> Result | Failure:
    try:
        with warnings.catch_warnings(action="ignore"):
            return function(shared.load(), task)
    except MemoryError:
        return Failure("it ran out of memory")
    except Exception as error:
        return Failure(str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__)
