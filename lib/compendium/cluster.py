"""A Dask cluster as joblib's backend."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import joblib
from joblib._dask import DaskDistributedBackend

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
QUEUED = 256  # joblib keeps twice this many tasks on the scheduler, for workers that join late


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Never 1, which joblib would take as leave to run the tasks on this machine."""
        return max(QUEUED, super().effective_n_jobs(n_jobs))

    def submit(self, func: Callable, callback: Any = None) -> Future:
        """Pass on the scheduler's own errors, such as `KilledWorker`, or joblib waits for ever."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Send joblib's tasks to the scheduler at an address such as "tcp://127.0.0.1:8786"."""
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("a scheduler needs Dask: pip install 'evostructure[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"cannot reach a Dask scheduler at {scheduler!r} ({error}). Start one with "
            "`dask scheduler`, or leave `scheduler` empty to run on this machine."
        ) from None
    backend = _Backend(client=client, wait_for_workers_timeout=WORKER_SECONDS)
    with client, joblib.parallel_config(backend):
        yield
