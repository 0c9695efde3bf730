"""Workers of a Dask cluster that the user names."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from threading import RLock
from typing import Any
from uuid import uuid4

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.threads import cores
from trainsize_engine.execution.workers import Shared, Workers

_CONNECT_SECONDS = 2
_EMPTY_SECONDS = 30  # how long a run waits for workers after it has lost them all


def check_address(address: str) -> None:
    require(
        re.fullmatch(r"((tcp|tls)://)?([\w.\-]+|\[[\da-fA-F:]+\]):\d{1,5}", address),
        f"{words.quoted(address)} is not a scheduler's address. Give one such as tcp://host:8786.",
        "scheduler",
    )
    require(
        find_spec("distributed"),
        "A cluster needs TrainSize's “cluster” extra, which is not installed. The manual's page "
        "“Using a cluster” says how to add it.",
        "scheduler",
    )


def sending_notice(address: str) -> str:
    return f"To train models, your data is sent to the cluster at {address}."


class ClusterWorkers(Workers):
    """It connects when first used. The scheduler retries the tasks of a worker that dies."""

    def __init__(self, address: str) -> None:
        self.address, self.count = address, cores()
        self._client: Any = None
        self._lock = RLock()
        self._checked = self._last_seen = 0.0

    def executor(self) -> Executor:
        with self._lock:
            if self._client is None or self._client.status != "running":
                self._connect()
            executor: Executor = self._client.get_executor(pure=False)
            return executor

    @contextmanager
    def share(self, data: object) -> Iterator[Shared]:
        self.executor()
        self._check_workers()
        from trainsize_engine.execution.dask_plugin import Janitor, Keeper

        client = self._client
        janitor = Janitor(f"trainsize-{client.id}", client.id)
        name = f"{janitor.name}-{uuid4().hex}"
        try:
            # Unlike scattered data, a plugin stays on every worker and reaches those that join.
            with self._reporting():
                client.register_plugin(janitor)
                client.register_plugin(Keeper(data), name)
            yield _OnEachWorker(name)
        finally:
            if client.status == "running":
                with suppress(Exception):  # the janitor does it when the connection ends
                    client.unregister_worker_plugin(name)

    def abandon(self, running: Iterable[Future[Any]]) -> None:
        for future in running:
            future.cancel()

    def close(self) -> None:
        with self._lock:
            if self._client is not None:
                with suppress(OSError):
                    self._client.close(timeout=_CONNECT_SECONDS)
                self._client = None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise InputError(
                "Workers of the cluster keep dying, perhaps for lack of memory. Give them more, "
                "or choose fewer models."
            ) from error
        except ImportError as error:
            raise InputError(
                f"The cluster's scheduler needs TrainSize {version('trainsize')}. Install it there."
            ) from error
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(
                    f"The connection to the cluster at {self.address} was lost. Check that its "
                    "scheduler is running, then continue."
                ) from error
            raise

    def _watch(self) -> None:
        now = time.monotonic()
        if now > self._checked + 1:
            self._checked = now
            if self._client.nthreads():
                self._last_seen = now
            require(now < self._last_seen + _EMPTY_SECONDS, self._no_workers())

    def _connect(self) -> None:
        check_address(self.address)
        from distributed import Client

        # Dask logs tracebacks for failures that are reported here in a sentence.
        for name in ("distributed", "distributed.client", "tornado.application", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        self.close()
        connect: Callable[..., Any] = Client
        try:
            self._client = connect(self.address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, OverflowError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.address}. Start it, or check the address."
            ) from error

    def _check_workers(self) -> None:
        with self._reporting():
            threads = self._client.nthreads()
            require(threads, self._no_workers())
            theirs = self._client.run(version, "trainsize", on_error="return").values()
        require(
            all(each == version("trainsize") for each in theirs),
            f"Every cluster worker needs TrainSize {version('trainsize')}. Install it there.",
        )
        self.count, self._last_seen = sum(threads.values()), time.monotonic()

    def _no_workers(self) -> str:
        return f"The cluster at {self.address} has no workers. Start some, then try again."


@dataclass(frozen=True)
class _OnEachWorker:
    name: str

    def load(self) -> Any:
        from distributed import get_worker

        keeper: Any = get_worker().plugins[self.name]
        return keeper.data
