"""Wait for work that may block, without being blocked."""

import queue
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any, TypeVar

T = TypeVar("T")

_TICK = 0.1
_PATIENCE = 0.15
_END = object()


def polled(
    pieces: Generator[T, None, None], *, daemon: bool = False
) -> Generator[T | None, None, None]:
    """The pieces, made in another thread, and None for each tenth of a second without one.

    Closing never waits long: a thread that is stuck ends by itself after its current piece.
    The program's exit waits for that, unless it is a `daemon`.
    """
    made: queue.Queue[Any] = queue.Queue(maxsize=8)
    stopped = threading.Event()

    def hand_over(piece: object) -> bool:
        while not stopped.is_set() and threading.main_thread().is_alive():
            with suppress(queue.Full):
                made.put(piece, timeout=_TICK / 5)
                return True
        return False

    def work() -> None:
        try:
            with closing(pieces):
                all(map(hand_over, pieces))
            hand_over(_END)
        except BaseException as error:
            hand_over(error)

    thread = threading.Thread(target=work, daemon=daemon)
    thread.start()
    try:
        while True:
            try:
                piece = made.get(timeout=_TICK)
            except queue.Empty:
                piece = None
            if piece is _END:
                return
            if isinstance(piece, BaseException):
                raise piece
            yield piece
    finally:
        stopped.set()
        thread.join(_PATIENCE)
