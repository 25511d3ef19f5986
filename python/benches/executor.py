"""Times Q(21) on two one-thread Dask workers against the program, and the caller's share of a batch."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

from distributed import Client

import queens_count as queens
from queens_count import _batches

ROUNDS = 5


class Counting(Executor):
    def __init__(self, executor: Executor) -> None:
        self.executor, self.batches = executor, 0

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        self.batches += 1
        return self.executor.submit(function, *arguments, **keywords)


def seconds(work: Callable[..., object], *arguments: Any, **keywords: Any) -> float:
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def race(client: Client, folder: Path) -> None:
    command = [sys.executable, "-m", "queens_count", "count", "21", "--threads", "2", "-q"]
    ratios = []
    for turn in range(ROUNDS):
        alone = seconds(subprocess.run, command, check=True, capture_output=True)
        dealt = seconds(queens.count, 21, executor=client.get_executor(), checkpoint=folder / str(turn))
        ratios.append(dealt / alone)
        print(f"Q(21): {alone:.2f} s by the program, {dealt:.2f} s on Dask: {ratios[-1]:.2f} times")
    print(f"median: {statistics.median(ratios):.2f} times")


def time_the_caller(client: Client, folder: Path) -> None:
    """This process has Dask's client and scheduler too. Each unit is made a batch."""
    _batches.SHORTEST = _batches.LONGEST = 1e-9
    executor, own, whole = Counting(client.get_executor()), time.thread_time(), time.process_time()
    queens.count(20, method="shapes", executor=executor, checkpoint=folder / "caller")
    for who, spent in [("the caller", time.thread_time() - own), ("with Dask", time.process_time() - whole)]:
        print(f"{who}: {1000 * spent / executor.batches:.2f} CPU ms for each of {executor.batches} batches")


if __name__ == "__main__":
    with (
        Client(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        race(client, Path(folder))
        time_the_caller(client, Path(folder))
