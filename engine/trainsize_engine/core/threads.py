"""Spread numpy's and Arrow's work over the cores. Both let other threads run meanwhile."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8
_FEWEST_ROWS = 5000


def cores() -> int:
    """Those that this program may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], rows: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`. It works only a little ahead, so memory stays low and closing it is quick.

    Where each item is a column of few `rows`, threads would only get in each other's way.
    """
    if rows is not None and rows < _FEWEST_ROWS:
        yield from map(function, items)
        return
    threads = min(cores(), _MOST_THREADS)
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(function, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
