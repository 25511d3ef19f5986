"""What an executor's workers run."""

import enum
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._stop_flag import StopFlag

# A worker that has had no batch for so many seconds gives its memory back.
IDLE_SECONDS = 60.0
# How long a worker keeps the first batch that it does not count. Each further one in a row doubles that.
FIRST_HOLD_SECONDS = 0.01
# The longest that a worker repeats a setback without trying again. It is less than the caller's patience, so
# a worker is always tried again before a count is given up.
LONGEST_REST_SECONDS = 10.0


@dataclass(frozen=True)
class Job:
    """What is the same for all the batches of one call."""

    header: str
    hardware: dict[str, Any]
    stop: StopFlag
    token: str
    """Tells this call from others of the same count."""


@dataclass(frozen=True)
class Order:
    """One sending of one batch."""

    number: int
    """Dask gives equal calls one result, so each sending has a number of its own."""
    units: list[int]
    not_on: frozenset[str]
    """The hosts that must not count it."""
    longest_hold: float
    """For how many seconds, at most, a worker that does not count it keeps its slot."""


class Reason(enum.IntEnum):
    """Why a batch was not counted.

    If a count is given up, the highest reason that is still heard is its cause.
    """

    DECLINED = enum.auto()
    """The worker's host must not count this batch."""
    REFUSED = enum.auto()
    """The worker cannot take the job: it has other units, or lacks the kernel, the memory or the device."""
    FAILED = enum.auto()
    """The worker or the executor raised an exception."""
    CANCELLED = enum.auto()
    """The executor cancelled the call, as Dask does when it loses its scheduler."""
    MISCOUNTED = enum.auto()
    """The worker failed a check of its own results."""
    FORKED = enum.auto()
    """The worker was forked after a device was used. So were all the others of its pool."""


@dataclass(frozen=True)
class Setback:
    reason: Reason
    text: str


@dataclass
class Outcome:
    """What became of a batch. It has either records or a setback."""

    host: str
    thread: int
    records: str = ""
    seconds: float = 0.0
    setback: Setback | None = None
    warnings: list[str] = field(default_factory=list)


class _Watcher:
    """Hears from the library while it counts a batch."""

    def __init__(self, stop: StopFlag, outcome: Outcome) -> None:
        self._stop, self._outcome = stop, outcome

    def show(self, done: float) -> None:
        """No one watches a single batch."""

    def warn(self, text: str) -> None:
        self._outcome.warnings.append(text)

    def poll(self) -> None:
        if self._stop.is_raised():
            raise RuntimeError("the count was stopped")


# For each thread between two batches: its job, the worker with that job's plans, and what drops them.
_idle: dict[int, tuple[Job, _native.Worker, threading.Timer]] = {}
# For each thread: how long it kept its last batch without counting it, or nothing if it did count that one.
_last_hold: dict[int, float] = {}
# For each thread whose last attempt failed: the job, the setback, and when to try again.
_resting: dict[int, tuple[Job, Setback, float]] = {}


def count_batch(job: Job, order: Order) -> Outcome:
    """Counts a batch, or says why not.

    A worker that answered "no" at once would never be busy, so a scheduler would give it every batch. It
    therefore keeps its slot for a time, which grows while it counts nothing.
    """
    outcome = Outcome(_native.Worker.host(), threading.get_native_id())
    if outcome.host in order.not_on:
        outcome.setback = Setback(
            Reason.DECLINED,
            f"no worker is on another host than {outcome.host}, to count its units again; "
            "if the hosts have one name, give each its own in QUEENS_HOST",
        )
    else:
        outcome.setback = _count_unless_resting(job, order.units, outcome)
    last_hold = _last_hold.pop(outcome.thread, FIRST_HOLD_SECONDS / 2)
    if outcome.setback is not None:
        _last_hold[outcome.thread] = min(2 * last_hold, order.longest_hold)
        _hold(_last_hold[outcome.thread], job.stop)
    return outcome


def _count_unless_resting(job: Job, units: list[int], outcome: Outcome) -> Setback | None:
    """A failure may be slow, as when a driver times out. If each queued batch had to wait for one of its own,
    the caller would need minutes to learn that no worker can count. So after a failure, a thread gives the
    same answer at once, for ten times as long as the failure took.
    """
    began = time.monotonic()
    if outcome.thread in _resting:
        failed_job, last_setback, until = _resting[outcome.thread]
        if failed_job == job and began < until:
            return last_setback
        del _resting[outcome.thread]
    setback = _count(job, units, outcome)
    if setback is not None:
        now = time.monotonic()
        _resting[outcome.thread] = (job, setback, now + min(10 * (now - began), LONGEST_REST_SECONDS))
    return setback


def _count(job: Job, units: list[int], outcome: Outcome) -> Setback | None:
    """Puts the records of `units` into `outcome`, or gives the setback that kept it from that."""
    name = f"the worker on {outcome.host}, with queens {_native.VERSION},"
    watcher, worker = _Watcher(job.stop, outcome), None
    try:
        watcher.poll()
        worker = _take_worker(job, outcome.thread)
        began = time.monotonic()
        outcome.records = worker.count(units, watcher)
    except _native.MismatchError as error:
        return Setback(Reason.MISCOUNTED, f"{name} counts wrongly: {error}")
    except Exception as error:
        if worker is not None or not isinstance(error, ValueError):
            return Setback(Reason.FAILED, f"{name} failed: {type(error).__name__}: {error}")
        is_forked = _native.Worker.has_inherited_drivers() and job.hardware["device"] != "cpu"
        return Setback(Reason.FORKED if is_forked else Reason.REFUSED, f"{name} is refused: {error}")
    outcome.seconds = time.monotonic() - began
    expiry = threading.Timer(IDLE_SECONDS, _idle.pop, (outcome.thread, None))
    expiry.daemon = True
    _idle[outcome.thread] = (job, worker, expiry)
    expiry.start()
    return None


def _take_worker(job: Job, thread: int) -> _native.Worker:
    if kept := _idle.pop(thread, None):
        kept[2].cancel()
        if kept[0] == job:
            return kept[1]
    # Another job's plans give their memory back before the new ones take theirs.
    del kept
    return _native.Worker(job.header, _native.Setup(**job.hardware))


def _hold(seconds: float, stop: StopFlag) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0 and not stop.is_raised():
        time.sleep(min(left, 0.1))
