"""What a Dask cluster holds during a run. Only a cluster's users import this."""

import asyncio

from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin
from threadpoolctl import threadpool_limits


class Keeper(WorkerPlugin):
    """Keeps the run's data, and gives each fit one thread as local workers do."""

    def __init__(self, data: object) -> None:
        self.data = data

    def setup(self, worker: Worker) -> None:
        import sklearn.linear_model  # noqa: F401  (its libraries must be loaded to be limited)

        self._limits = threadpool_limits(1)

    def teardown(self, worker: Worker) -> None:
        self._limits.restore_original_limits()


class Janitor(SchedulerPlugin):
    """Removes the keepers whose names start with its own when their client goes, even by a kill."""

    idempotent = True

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self.name)
            names = [name for name in scheduler.worker_plugins if name.startswith(self.name)]
            self._removal = asyncio.gather(
                *(scheduler.unregister_worker_plugin(None, name) for name in names),
                return_exceptions=True,
            )
