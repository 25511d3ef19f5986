"""Decides when to give up on an executor whose workers count nothing."""

import time
from collections.abc import Collection
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from . import _native
from ._worker import Reason, Setback

# For so many seconds, batches must keep coming back with none counted.
PATIENCE_SECONDS = 15.0


class Patience:
    """An executor does not say which workers it has, or which of them has a batch. So this goes by time
    alone.

    Once batches have come back uncounted for `PATIENCE_SECONDS`, those that are out get a last chance. Any of
    them may be with a good worker, which needs minutes for it. The count is given up only if they all come
    back too.
    """

    def __init__(self) -> None:
        self._since = 0.0
        self._worst: Setback | None = None
        self._last_chance: set[Future[Any]] | None = None
        # A host that counts wrongly declines from then on, so that cause must outlast any progress.
        self._miscount: Setback | None = None

    def note_progress(self) -> None:
        self._worst = self._last_chance = None

    def note(self, setback: Setback) -> None:
        if self._worst is None:
            self._since = time.monotonic()
        if self._worst is None or setback.reason > self._worst.reason:
            self._worst = setback
        if setback.reason is Reason.MISCOUNTED:
            self._miscount = setback

    def check(self, out: Collection[Future[Any]]) -> None:
        """Raises the cause if it is time to give up.

        `out` has the futures of the batches that are out now.
        """
        if self._worst is None or time.monotonic() - self._since < PATIENCE_SECONDS:
            return
        if self._last_chance is None:
            self._last_chance = set(out)
        self._last_chance = {future for future in self._last_chance if future in out}
        if not self._last_chance:
            raise error_for(
                self._miscount or self._worst, f"no batch was counted for {PATIENCE_SECONDS:g} s: "
            )


def error_for(setback: Setback, lead: str = "") -> Exception:
    """The exception that ends a count for this `setback`."""
    kinds: dict[Reason, type[Exception]] = {
        Reason.FAILED: RuntimeError,
        Reason.CANCELLED: BrokenExecutor,
        Reason.MISCOUNTED: _native.MismatchError,
    }
    return kinds.get(setback.reason, ValueError)(lead + setback.text)
