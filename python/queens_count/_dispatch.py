"""Hands out a count's units to an executor, and keeps the records that come back."""

import itertools
import secrets
from collections import Counter
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

from . import _native
from ._batches import Backlog, Batch
from ._progress import Progress
from ._worker import Job, Outcome, count_batch

ATTEMPTS, ROUNDS = 3, 8
FEWEST_IN_FLIGHT, MOST_IN_FLIGHT = 64, 4096
TICK_SECONDS = 0.1
# A worker that declines waits so long, so that it takes few batches from those that can count them.
DECLINING_SECONDS = 0.5


def count_on(
    executor: Executor,
    request: _native.Count,
    hardware: dict[str, Any],
    progress: Progress,
    *,
    twice: bool,
    in_flight: int | None,
) -> Any:
    # A pool forks at its first call. An open checkpoint's lock would then outlive a killed caller.
    first_call = executor.submit(int)
    try:
        with closing(request.journal()) as journal:
            job = Job(secrets.token_hex(8), journal.header(), hardware)
            dispatcher = Dispatcher(executor, job, journal, progress, in_flight)
            while backlog := Backlog(journal.bundles(twice)):
                dispatcher.work_off(backlog)
            return journal.finish(progress)
    finally:
        first_call.cancel()


class Dispatcher:
    def __init__(
        self,
        executor: Executor,
        job: Job,
        journal: _native.Journal,
        progress: Progress,
        in_flight: int | None,
    ) -> None:
        self._executor, self._job, self._journal, self._progress = executor, job, journal, progress
        self._limit = in_flight
        self._under_way: dict[Future[Outcome], Batch] = {}
        self._ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._attempts = itertools.count()
        # Those that have counted a batch.
        self._workers: set[str] = set()
        # Who has declined how many, since a batch was last counted.
        self._declining: Counter[str] = Counter()
        self._warnings: set[str] = set()

    def work_off(self, backlog: Backlog) -> None:
        whole = self._journal.seconds() or 1.0
        try:
            while backlog or self._under_way:
                # An executor does not say how many workers it has, so the limit follows those that are seen.
                limit = self._limit or min(max(2 * len(self._workers), FEWEST_IN_FLIGHT), MOST_IN_FLIGHT)
                while backlog and len(self._under_way) < limit:
                    self._submit(backlog.take(limit))
                self._progress.show(min(max(1 - backlog.cost / whole, 0.0), 0.999))
                for warning in self._journal.tend():
                    self._progress.warn(warning)
                with suppress(Empty):
                    self._receive(self._ended.get(timeout=TICK_SECONDS), backlog)
        finally:
            self._abandon()

    def _submit(self, batch: Batch) -> None:
        pause = DECLINING_SECONDS if self._workers else 0.0
        future = self._executor.submit(
            count_batch, self._job, batch.units, batch.not_on, pause, next(self._attempts)
        )
        self._under_way[future] = batch
        future.add_done_callback(self._ended.put)

    def _receive(self, future: Future[Outcome], backlog: Backlog) -> None:
        batch = self._under_way.pop(future)
        try:
            outcome = future.result()
        except _native.MismatchError:
            raise
        except (Exception, CancelledError) as error:
            batch.failures += 1
            if batch.failures == ATTEMPTS:
                raise RuntimeError(
                    f"the batch of unit {batch.units[0]} failed {ATTEMPTS} times: {error!r}"
                ) from error
            self._submit(batch)
            return
        if outcome.records is None:
            self._declined(batch, outcome.worker, outcome.refusal)
            return
        self._journal.append(outcome.records)
        backlog.settle(batch, outcome.seconds)
        self._workers.add(outcome.worker)
        self._declining.clear()
        for other in self._under_way.values():
            other.declined = 0
        self._warn_once(*outcome.warnings)

    def _declined(self, batch: Batch, worker: str, refusal: str | None) -> None:
        batch.declined += 1
        self._declining[worker] += 1
        # An executor cannot be told where a batch goes, so any other worker must have had its chances.
        has_gone_round = self._declining.total() >= ROUNDS * len(self._workers.union(self._declining))
        if has_gone_round and all(other.declined >= ATTEMPTS for other in (batch, *self._under_way.values())):
            raise ValueError(
                refusal
                or f"no worker is on another host than {batch.not_on}, to count its units again; "
                "if the hosts have one name, give each its own in QUEENS_HOST"
            )
        if refusal:
            self._warn_once(refusal)
        self._submit(batch)

    def _warn_once(self, *texts: str) -> None:
        for text in set(texts) - self._warnings:
            self._warnings.add(text)
            self._progress.warn(text)

    def _abandon(self) -> None:
        """Withdraws the batches that have not begun, and keeps those that have come back."""
        futures, self._under_way = self._under_way, {}
        ended = [future for future in futures if not future.cancel() and future.done()]
        for future in ended:
            if future.exception() is None and (records := future.result().records):
                self._journal.append(records)
