"""What an executor's workers run."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from . import _native

# A worker that has had no batch for so many seconds gives its memory back.
IDLE_SECONDS = 60.0


@dataclass(frozen=True)
class Job:
    """What is the same for all the batches of one call."""

    token: str
    header: str
    hardware: dict[str, Any]


@dataclass
class Outcome:
    """What became of a batch. Without records it was declined, for the `refusal` or as this host's own."""

    worker: str
    records: str | None = None
    seconds: float = 0.0
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)

    def show(self, done: float) -> None:
        """No one watches a single batch."""

    def warn(self, text: str) -> None:
        self.warnings.append(text)


# For each thread between two batches: its job, the worker with that job's plans, and what drops them.
_idle: dict[int, tuple[Job, _native.Worker, threading.Timer]] = {}


def count_batch(job: Job, units: list[int], not_on: str | None, pause: float, _attempt: int) -> Outcome:
    """Counts `units`, or declines them after a `pause`.

    Dask gives equal calls one result, so each attempt has a number of its own.
    """
    host, thread = _native.Worker.host(), threading.get_native_id()
    name, outcome = f"the worker on {host}, with queens {_native.VERSION}", Outcome(f"{host}/{thread}")
    if host != not_on:
        try:
            worker = _take_worker(job, thread)
        except ValueError as error:
            outcome.refusal = f"{name}, is refused: {error}"
        else:
            began = time.monotonic()
            try:
                outcome.records = worker.count(units, outcome)
            except Exception as error:
                raise type(error)(f"{name}: {error}") from None
            outcome.seconds = time.monotonic() - began
            expiry = threading.Timer(IDLE_SECONDS, _idle.pop, (thread, None))
            expiry.daemon = True
            _idle[thread] = (job, worker, expiry)
            expiry.start()
            return outcome
    time.sleep(pause)
    return outcome


def _take_worker(job: Job, thread: int) -> _native.Worker:
    if kept := _idle.pop(thread, None):
        kept[2].cancel()
        if kept[0] == job:
            return kept[1]
    del kept
    return _native.Worker(job.header, _native.Setup(**job.hardware))
