import pytest
from distributed import LocalCluster


@pytest.fixture(scope="session")
def dask():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        running.scheduler.allowed_failures = 1
        yield running.scheduler_address
