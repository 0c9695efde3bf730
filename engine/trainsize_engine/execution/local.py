"""Worker processes on this machine."""

import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
)
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from trainsize_engine.core.errors import InputError
from trainsize_engine.core.imports import importing_without
from trainsize_engine.core.memory import give_back
from trainsize_engine.core.scratch import scratch_folder, writing_scratch
from trainsize_engine.core.threads import cores
from trainsize_engine.execution.workers import Shared, Workers

_MEMORY_PER_WORKER = 700 * 2**20
_DONE = ".done"


class LocalWorkers(Workers):
    """Processes on this machine, which map the shared data from one private file."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or _affordable_workers()
        self._pool: ProcessPoolExecutor | None = None
        self._processes: set[multiprocessing.process.BaseProcess] = set()
        self._folder: TemporaryDirectory[str] | None = None
        self._lock = threading.RLock()

    def executor(self) -> Executor:
        with self._lock:
            if self._pool and not all(process.is_alive() for process in self._processes):
                self.abandon(())
            if self._pool is None:
                context = multiprocessing.get_context("spawn")
                pool = ProcessPoolExecutor(
                    self.count, context, _start_worker, (self._private_folder(),)
                )
                others = set(multiprocessing.active_children())
                for _ in range(self.count):
                    pool.submit(_warm_up)
                self._processes = set(multiprocessing.active_children()) - others
                self._pool = pool
            return self._pool

    @contextmanager
    def share(self, data: object) -> Iterator[Shared]:
        give_back()
        buffers: list[pickle.PickleBuffer] = []
        outline = pickle.dumps(data, protocol=5, buffer_callback=buffers.append)
        path = self._private_folder() / str(next(_file_numbers))
        spans = []
        try:
            with writing_scratch(), path.open("wb") as file:
                for buffer in (memoryview(outline), *(buffer.raw() for buffer in buffers)):
                    spans.append((file.tell(), file.write(buffer)))
                    file.write(bytes(-file.tell() % 64))
            yield _MappedFile(path, tuple(spans))
        finally:
            try:
                path.unlink(missing_ok=True)
            except OSError:  # Windows cannot delete a mapped file, so the workers must let go
                with suppress(OSError):
                    path.with_suffix(_DONE).touch()

    def abandon(self, running: Iterable[Future[Any]]) -> None:
        # Nothing but the end of its process stops a fit.
        with self._lock:
            if self._pool:
                pool, self._pool = self._pool, None
                for process in self._processes:
                    process.kill()
                pool.shutdown(cancel_futures=True)

    def close(self) -> None:
        with self._lock:
            self.abandon(())
            if self._folder:
                self._folder.cleanup()
                self._folder = None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor as error:
            raise InputError(
                "A worker process died, perhaps for lack of memory. Close other programs or "
                "choose fewer models, then try again."
            ) from error

    def _private_folder(self) -> Path:
        with self._lock:
            if self._folder is None or not Path(self._folder.name).exists():
                self._folder = scratch_folder()
            return Path(self._folder.name)


_file_numbers = count()


@dataclass(frozen=True)
class _MappedFile:
    path: Path
    spans: tuple[tuple[int, int], ...]

    def load(self) -> Any:
        return _load(self)


@lru_cache(maxsize=1)
def _load(shared: _MappedFile) -> Any:
    data = np.memmap(shared.path, mode="r").data
    outline, *buffers = (data[start : start + size] for start, size in shared.spans)
    return pickle.loads(outline, buffers=buffers)


def _affordable_workers() -> int:
    return max(1, min(cores(), psutil.virtual_memory().available // _MEMORY_PER_WORKER, 16))


def _start_worker(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries that each start a thread per core slow one another to a crawl.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(5)

    threading.Thread(target=_follow_parent, args=(folder,), daemon=True).start()


def _follow_parent(folder: Path) -> None:
    """Delete the data of finished runs, and end with the parent."""
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive():
        parent.join(0.5)
        with suppress(OSError):  # the last worker to unmap a file can delete it
            for done in folder.glob(f"*{_DONE}"):
                _unmap()
                done.with_suffix("").unlink(missing_ok=True)
                done.unlink()
    _unmap()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _unmap() -> None:
    _load.cache_clear()
    gc.collect()


def _warm_up() -> None:
    time.sleep(0.01)  # so that each worker takes one of these
    with importing_without("sklearn", "pandas"):
        for library in ("scipy.optimize", "trainsize_engine.models.registry", "lightgbm"):
            import_module(library)
