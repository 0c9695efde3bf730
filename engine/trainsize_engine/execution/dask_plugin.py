"""What a Dask worker holds during a run. Only a cluster's users import this."""

from distributed import Worker, WorkerPlugin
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
