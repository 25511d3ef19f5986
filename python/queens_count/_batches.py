"""Packs the units that are left into batches."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

# In seconds. The least hides an engine's overhead, and longer ones would only lose more to a kill.
SHORTEST, LONGEST = 0.5, 10.0


@dataclass(eq=False)
class Batch:
    """Some units that one worker counts in one call."""

    units: list[int]
    cost: float
    """Its seconds on one core, by the library's model."""
    not_on: str | None
    """The host that has counted it already."""
    rounds: int = 0
    """How often it has been sent out and has come back uncounted."""
    send_at: float = 0.0
    """The time before which it is not sent again, by `time.monotonic`."""


class Backlog:
    """Bundles of units that share their plans, longest first."""

    def __init__(self, bundles: Iterable[tuple[list[int], float, str | None]]) -> None:
        self._by_host: dict[str | None, deque[tuple[list[int], float]]] = {}
        self.cost = 0.0
        """Of all that is not counted yet, whether it is handed out or not."""
        self._counted = self._took = 0.0
        for units, cost, host in bundles:
            self._by_host.setdefault(host, deque()).append((units, cost))
            self.cost += cost

    def __bool__(self) -> bool:
        return bool(self._by_host)

    def take(self, in_flight: int) -> Batch:
        """The next batch. They get shorter towards the end, so that the workers end together."""
        pace = self._took / self._counted if self._took > 0 and self._counted > 0 else 1.0
        wanted = min(max(self.cost * pace / (2 * in_flight), SHORTEST), LONGEST) / pace
        # What no host has counted comes first. Then hosts take turns, so that none has to decline everything.
        host = None if None in self._by_host else next(iter(self._by_host))
        bundles, batch = self._by_host.pop(host), Batch([], 0.0, host)
        while bundles and batch.cost < wanted:
            units, cost = bundles.popleft()
            batch.units += units
            batch.cost += cost
        if bundles:
            self._by_host[host] = bundles
        return batch

    def settle(self, batch: Batch, seconds: float) -> None:
        """Notes that a worker has counted `batch` in so many `seconds`."""
        self.cost -= batch.cost
        self._counted += batch.cost
        self._took += seconds
