"""Counts on a real Dask scheduler.

Unlike a stand-in, it keeps choosing one idle worker, and favours a quick one.
"""

import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import records, report, until
from distributed import Client, LocalCluster

import queens_count as queens
from queens_count import _batches, _patience

Q16, Q20 = 14_772_512, 39_029_188_884


@contextmanager
def cluster_of(workers):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster) as client:
        yield cluster, client


@pytest.fixture(scope="module")
def three_workers():
    with cluster_of(3) as (_, client):
        yield client


def staffed(client, *roles):
    """The executor of a cluster whose workers have these roles.

    A role is a host's name, and says how it behaves.
    """

    def take_role(dask_worker):
        from queens_count import _worker

        role = os.environ["QUEENS_HOST"] = roles[dask_worker.name]
        take_worker = vars(_worker).setdefault("sound_take_worker", _worker._take_worker)

        class Broken:
            def count(self, units, watcher):
                raise RuntimeError("the card has fallen off the bus")

        def take(job, thread):
            if role == "refuser":
                raise ValueError("this CPU lacks the kernel")
            return Broken() if role == "failer" else take_worker(job, thread)

        _worker._take_worker = take

    client.run(take_role)
    return client.get_executor()


@pytest.fixture(params=["one batch", "many batches"])
def batches(request, monkeypatch):
    if request.param == "many batches":
        monkeypatch.setattr(_batches, "SHORTEST", 0.001)


@pytest.mark.parametrize("hosts", ["aab", "abb"])
def test_twice_finds_the_other_host_afresh_and_when_it_resumes(three_workers, batches, hosts, monkeypatch):
    executor = staffed(three_workers, *hosts)
    monkeypatch.setenv("QUEENS_HOST", "a")
    queens.count(16, checkpoint="begun")
    for name in ("begun", "new"):
        assert queens.count(16, executor=executor, checkpoint=name, twice=True) == Q16
        merged = report(f"merge {name}")["results"][0]
        assert (merged["share_counted_apart"], len(records(name))) == (1, 2 * merged["units"])


@pytest.mark.parametrize(("role", "cause"), [("refuser", "lacks the kernel"), ("failer", "off the bus")])
def test_a_bad_worker_costs_one_warning(three_workers, batches, role, cause, recwarn):
    counts = 0
    for place in range(3):
        executor = staffed(three_workers, *[role if at == place else "good" for at in range(3)])
        recwarn.clear()
        assert queens.count(16, executor=executor) == Q16
        told = [str(warning.message) for warning in recwarn if warning.category is RuntimeWarning]
        assert len(told) <= 1 and all(f"the worker on {role}" in text and cause in text for text in told)
        counts += len(told)
    # A count of one batch may never meet the bad worker, but Dask's favourite is bad in one of the three.
    assert counts > 0 or _batches.SHORTEST > 0.001


@pytest.mark.parametrize(
    ("roles", "error", "cause"),
    [
        (["refuser"] * 3, ValueError, "lacks the kernel"),
        (["failer", "failer", "refuser"], RuntimeError, "off the bus"),
        (["good"] * 3, ValueError, "another host than good"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_with_no_worker_that_can_count_the_cause_is_raised(three_workers, roles, error, cause, monkeypatch):
    monkeypatch.setattr(_patience, "PATIENCE_SECONDS", 0.5)
    with pytest.raises(error, match=cause):
        queens.count(16, executor=staffed(three_workers, *roles), twice=True)


@contextmanager
def under_way(client, monkeypatch, n):
    """Gives the future of a count that has saved some units."""
    monkeypatch.setattr(_batches, "SHORTEST", 0.05)
    monkeypatch.setattr(_batches, "LONGEST", 0.1)
    caller = ThreadPoolExecutor(1)
    total = caller.submit(queens.count, n, method="shapes", executor=client.get_executor(), checkpoint="c")
    until(lambda: records("c"))
    yield total
    caller.shutdown()


def test_dask_loses_a_worker_and_gains_another(monkeypatch):
    with cluster_of(1) as (cluster, client):
        [pid] = client.run(os.getpid).values()
        with under_way(client, monkeypatch, 20) as total:
            os.kill(pid, signal.SIGKILL)
            assert report("status c")["results"][0]["state"] == "running"
            cluster.scale(2)
            assert total.result(timeout=300) == Q20
    assert len(report("status c")["results"][0]["runs"]) >= 2
    assert len(records("c")) == report("merge c")["results"][0]["units"]


def assert_broken_and_saved(total):
    with pytest.raises(BrokenExecutor, match="scheduler"):
        total.result(timeout=120)
    assert records("c") and report("status c")["results"][0]["state"] == "stalled"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_closed_cluster_ends_the_count(monkeypatch):
    with cluster_of(1) as (cluster, client), under_way(client, monkeypatch, 24) as total:
        cluster.close()
        assert_broken_and_saved(total)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("patience", [0.5, 1000])
def test_a_killed_scheduler_ends_the_count(monkeypatch, patience):
    monkeypatch.setattr(_patience, "PATIENCE_SECONDS", patience)

    def start(line):
        dask = [sys.executable, "-m", "dask", *line.split()]
        return subprocess.Popen(
            [*dask, "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "up.json"]
        )

    with (
        start("scheduler --port 0 --dashboard-address 127.0.0.1:0") as scheduler,
        start("worker --no-nanny --nthreads 1") as worker,
    ):
        try:
            until(lambda: Path("up.json").exists() and Path("up.json").read_text())
            # Dask tries to reconnect for as long as this timeout, which by default is 30 s.
            with (
                Client(scheduler_file="up.json", timeout=3) as client,
                under_way(client, monkeypatch, 24) as total,
            ):
                scheduler.kill()
                assert_broken_and_saved(total)
        finally:
            scheduler.kill()
            worker.kill()
