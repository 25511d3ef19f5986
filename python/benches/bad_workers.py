"""Runs each way for a Dask cluster to go wrong many times, with the package's real waiting times.

    python bad_workers.py [RUNS] [CASE...]

The tests have a quick form of each case. This repeats them, and times them.
"""

import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from distributed import Client, LocalCluster

import queens_count as queens

Q19 = 4_968_057_848
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@contextmanager
def cluster_of(*roles: str) -> Iterator[Client]:
    """Each role is a worker's host name. A "refuser" takes no job, and a "failer" fails every batch."""

    def take_role(dask_worker: Any) -> None:
        from queens_count import _worker

        role = os.environ["QUEENS_HOST"] = roles[dask_worker.name]

        def go_wrong(*_: object) -> Any:
            raise (ValueError if role == "refuser" else RuntimeError)("the card is bad")

        if role in ("refuser", "failer"):
            _worker._take_worker = go_wrong

    with (
        LocalCluster(
            n_workers=len(roles), threads_per_worker=1, silence_logs=logging.CRITICAL, **LOOPBACK
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(take_role)
        yield client


def timed(n: int, executor: Executor, **options: Any) -> tuple[float, int | Exception, int]:
    """The seconds of a count, its total or its exception, and how many warnings it gave."""
    began = time.perf_counter()
    with warnings.catch_warnings(record=True, action="always", category=RuntimeWarning) as told:
        try:
            result: int | Exception = queens.count(n, executor=executor, **options)
        except (ValueError, RuntimeError) as error:
            result = error
    return time.perf_counter() - began, result, len(told)


def name_the_host() -> None:
    os.environ["QUEENS_HOST"] = f"host-{os.getpid()}"


def twice(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    with cluster_of("a", "b") as client:
        for _ in range(runs):
            seconds, total, _ = timed(19, client.get_executor(), twice=True)
            yield total == Q19, seconds


def twice_resumed(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    with cluster_of("a", "b") as client:
        for run in range(runs):
            queens.count(19, executor=client.get_executor(), checkpoint=folder / str(run))
            seconds, total, _ = timed(19, client.get_executor(), twice=True, checkpoint=folder / str(run))
            yield total == Q19, seconds


def twice_spawned(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    for _ in range(runs):
        with ProcessPoolExecutor(2, get_context("spawn"), name_the_host) as pool:
            seconds, total, _ = timed(19, pool, twice=True)
            yield total == Q19, seconds


def one_refuses(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    for roles in (("refuser", "good"), ("good", "refuser")):
        with cluster_of(*roles) as client:
            for _ in range(runs // 2):
                seconds, total, warned = timed(19, client.get_executor())
                yield total == Q19 and warned <= 1, seconds


def one_of_three_fails(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    """The figure is the speed as a share of that of two good workers alone, timed in alternation."""
    with cluster_of("good", "good") as sound, cluster_of("good", "failer", "good") as marred:
        for _ in range(runs):
            alone, expected, _ = timed(21, sound.get_executor())
            seconds, total, warned = timed(21, marred.get_executor())
            yield total == expected and warned == 1 and alone / seconds >= 0.8, alone / seconds


def all_go_wrong(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    for role in ("refuser", "failer"):
        with cluster_of(role, role) as client:
            for _ in range(runs // 2):
                seconds, error, _ = timed(22, client.get_executor())
                yield "the card is bad" in str(error) and seconds < 60, seconds


def ended_by(end: Callable[[], object], client: Client, checkpoint: Path) -> tuple[bool, float]:
    with ThreadPoolExecutor(1) as caller:
        total = caller.submit(timed, 23, client.get_executor(), checkpoint=checkpoint)
        while not total.done() and (not checkpoint.exists() or checkpoint.read_text().count("\n") < 3):
            time.sleep(0.05)
        began = time.perf_counter()
        end()
        _, error, _ = total.result()
    seconds = time.perf_counter() - began
    return isinstance(error, BrokenExecutor) and seconds < 60 and "\nrun " in checkpoint.read_text(), seconds


def cluster_closed(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    for run in range(runs):
        with cluster_of("good") as client:
            yield ended_by(client.cluster.close, client, folder / str(run))


def scheduler_killed(runs: int, folder: Path) -> Iterator[tuple[bool, float]]:
    for run in range(runs):
        address = folder / f"{run}.json"
        shared = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(address)]
        lines = ["scheduler --port 0 --dashboard-address 127.0.0.1:0", "worker --no-nanny --nthreads 1"]
        scheduler, worker = (
            subprocess.Popen(
                [sys.executable, "-P", "-m", "dask", *line.split(), *shared], stderr=subprocess.DEVNULL
            )
            for line in lines
        )
        try:
            with Client(scheduler_file=str(address)) as client:
                yield ended_by(scheduler.kill, client, folder / str(run))
        finally:
            scheduler.kill()
            worker.kill()


CASES = [
    twice,
    twice_resumed,
    twice_spawned,
    one_refuses,
    one_of_three_fails,
    all_go_wrong,
    cluster_closed,
    scheduler_killed,
]

if __name__ == "__main__":
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    runs, names = int(sys.argv[1]) if sys.argv[1:] else 20, sys.argv[2:]
    for case in (case for case in CASES if case.__name__ in names or not names):
        with tempfile.TemporaryDirectory() as folder:
            passes, figures = zip(*case(runs, Path(folder)), strict=True)
        unit = "of the speed" if case is one_of_three_fails else "s"
        spread = f"{min(figures):.2f} to {max(figures):.2f} {unit}, median {statistics.median(figures):.2f}"
        print(f"{case.__name__}: right in {sum(passes)} of {len(passes)} runs; {spread}", flush=True)
