"""Counts, here or on an executor; their estimates; and merging their checkpoints."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Unpack

from . import _native
from ._dispatch import count_on
from ._options import CountOptions, File, Hardware, Position, RunOptions, Turn, board_of, only, refuse_others
from ._progress import Progress


@dataclass(frozen=True)
class Estimate:
    """The cost of a count that has not been run."""

    core_seconds: float
    """The CPU time of all threads together."""
    likely_range: tuple[float, float]
    """Of that: the sample's 95% interval, and a tenth more for drift."""
    device_seconds: float
    wall_seconds: float
    unit_seconds: float | None
    """The wall time of the longest unit, which a kill may lose. None if no checkpoint records the count."""
    memory: int
    """A bound, in bytes."""
    threads: int
    method: str


class IncompleteError(ValueError):
    """Some checkpoints lack units."""


def _request(n: int, goal: str, options: CountOptions) -> _native.Count:
    board, setup = board_of(n, only(Position, options)), _native.Setup(**only(Hardware, options))
    return _native.Count(
        board, goal, setup, method=options.get("method"), checkpoint=options.get("checkpoint")
    )


def _run(n: int, goal: str, options: RunOptions) -> Any:
    refuse_others(RunOptions, options)
    request, executor = _request(n, goal, options), options.get("executor")
    twice, in_flight = options.get("twice", False), options.get("in_flight")
    if executor is None and (twice or in_flight is not None):
        raise ValueError("twice and in_flight are for a count on an executor")
    if in_flight is not None and in_flight < 1:
        raise ValueError(f"in_flight must be at least 1, not {in_flight}")
    with Progress(f"N = {n}", options.get("progress")) as progress:
        if executor is None:
            return request.run(progress)
        return count_on(
            executor, request, only(Hardware, options), progress, twice=twice, in_flight=in_flight
        )


def _total(symmetric: str | None) -> str:
    return "solutions" if symmetric is None else f"turn-{symmetric}"


def count(n: int, *, symmetric: Turn | None = None, **options: Unpack[RunOptions]) -> int:
    """How many solutions there are, or how many the turn `symmetric` leaves unchanged.

    `RunOptions` has the keywords. Other threads run meanwhile. Ctrl-C stops it, with its checkpoint saved.
    """
    return int(_run(n, _total(symmetric), options))


def count_unique(n: int, **options: Unpack[RunOptions]) -> int:
    """How many solutions are distinct under the eight symmetries of the board."""
    return int(_run(n, "unique", options))


def branches(n: int, rows: Literal[1, 2] = 1, **options: Unpack[RunOptions]) -> dict[tuple[int, ...], int]:
    """The number of solutions, by the columns of the queens in the first one or two `rows`."""
    return {tuple(columns): found for columns, found in _run(n, f"branches-{rows}", options)}


def squares(n: int, **options: Unpack[RunOptions]) -> list[list[int]]:
    """For each row and column, the number of solutions with a queen there."""
    return list(_run(n, "squares", options))


def estimate(
    n: int,
    *,
    symmetric: Turn | None = None,
    budget: float | None = None,
    seed: int = 0,
    **options: Unpack[CountOptions],
) -> Estimate:
    """What `count` would cost here, from about `budget` seconds of samples. A checkpoint is only read."""
    refuse_others(CountOptions, options)
    with Progress(f"Sampling N = {n}", options.get("progress")) as progress:
        return Estimate(**_request(n, _total(symmetric), options).estimate(budget, seed, progress))


def merge(*files: File | Iterable[File], output: File | None = None) -> int:
    """The total of the checkpoints of one count, given one by one or as lists.

    Their records are also added to the checkpoint `output`, from which a count can go on or give its table.
    That is so even if units are missing, which is an `IncompleteError`.
    """
    paths = [path for given in files for path in ([given] if isinstance(given, str | PathLike) else given)]
    with Progress("Merging", wanted=False) as progress:
        total, done = _native.merge(paths, output, progress)
    if total is None:
        raise IncompleteError(f"{min(done, 0.999):.1%} is done; `queens merge` names the shards that are not")
    return total
