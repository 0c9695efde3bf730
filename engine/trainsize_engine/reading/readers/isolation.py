"""Call a native reader in a process of its own.

Those libraries hold the interpreter for seconds, cannot be interrupted, and can abort on a
damaged file. Apart, they cannot freeze or end the program, and Stop works.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import psutil

from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update

T = TypeVar("T")

_MOST_MEMORY = 6 * 2**30


def damaged(kind: str) -> InputError:
    return InputError(
        f"This {kind} is damaged, cut short or protected by a password. Save it again, or export "
        "the table as CSV."
    )


def isolated(kind: str, function: Callable[..., T], *arguments: Any) -> Job[T]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, kind, function), daemon=True)
    process.start()
    theirs.close()
    allowed = min(_MOST_MEMORY, 0.8 * psutil.virtual_memory().available)
    too_large = InputError(
        f"This {kind} is damaged, or spans too many cells to fit in memory. Delete stray cells "
        "far from the table, or export the table as CSV."
    )
    try:
        watched = psutil.Process(process.pid)
        ours.send(arguments)
        while not ours.poll(0.05):
            if watched.memory_info().rss > allowed:
                raise too_large
            yield Update(0.1, f"Reading the {kind}")
        outcome: T | InputError = ours.recv()
    except (EOFError, OSError, psutil.Error) as error:
        raise too_large from error
    finally:
        process.kill()
        process.join()
        ours.close()
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _serve(connection: Connection, kind: str, function: Callable[..., Any]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # native libraries print as they fail
    arguments = connection.recv()

    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            connection.recv()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        connection.send(function(*arguments))
    except InputError as error:
        connection.send(error)
    except BaseException:  # a Rust panic is no Exception
        connection.send(damaged(kind))
