"""Slow work is a generator that yields progress and returns its result.

The window iterates it in a thread and the command line in a loop. Closing it stops the work.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Update:
    """How far a job has come, with the result so far when that has changed.

    A milestone is shown at once. Other results may wait for their turn.
    """

    fraction: float
    message: str
    partial: Any = None
    is_milestone: bool = False


Job = Generator[Update, None, T]


def finish(job: Job[T], on_update: Callable[[Update], object] = lambda update: None) -> T:
    """Run a job to its end."""
    with closing(job):
        while True:
            try:
                update = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            on_update(update)


def part(
    job: Job[T], start: float, end: float, wrap: Callable[[Any], Any] = lambda partial: partial
) -> Job[T]:
    """Run a job as the stretch from `start` to `end` of a larger one."""
    with closing(job):
        while True:
            try:
                update = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            partial = None if update.partial is None else wrap(update.partial)
            yield replace(update, fraction=start + (end - start) * update.fraction, partial=partial)


def single_step(message: str, work: Callable[..., T], *arguments: Any) -> Job[T]:
    yield Update(0, message)
    return work(*arguments)


def gathered(pieces: Generator[T, None, None], progress: Update) -> Job[list[T]]:
    """All the pieces, with a chance to stop after each."""
    kept = []
    with closing(pieces):
        for piece in pieces:
            kept.append(piece)
            yield progress
    return kept
