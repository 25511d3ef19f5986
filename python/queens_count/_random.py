"""Approximates counts, and draws solutions at random."""

import operator
import os
from dataclasses import dataclass, field

from . import _native
from ._arguments import board_of
from ._options import BoardLike, Queens, Squares, Turn, Variant, explains_keywords
from ._progress import Progress
from ._solutions import Solution, solutions_from_bytes


@dataclass(frozen=True)
class Approximation:
    """An estimate of a number of solutions, with its 95% interval. It is not a count."""

    log10_solutions: float
    """The logarithm of the estimate, to base 10."""
    log10_low: float
    log10_high: float
    error: float
    """How far the interval reaches to either side, as a share of the estimate."""
    trials: int
    seed: int
    """With the number of `trials`, this repeats the result."""
    holds_published: bool | None
    """Whether the interval holds the published count, or None if there is none."""
    _text: str = field(repr=False)

    def __float__(self) -> float:
        return float(10**self.log10_solutions)

    def __str__(self) -> str:
        return self._text


@explains_keywords
def approximate(
    n: int,
    *,
    board: BoardLike | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    time_limit: float | None = None,
    error: float | None = None,
    trials: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Approximation:
    """About how many solutions a board of up to 128 rows has, by random trials.

    It stops at the first of `time_limit`, `error` and `trials`. If none is given, it stops after 3 seconds or
    at an error of 0.1%. If the trials cannot tell, that is an `InconclusiveError`.
    """
    position = board_of(n, board=board, queens=queens, blocked=blocked)
    with Progress(f"N = {n}", progress) as bar:
        fields = _native.approximate(
            position, bar, time_limit=time_limit, error=error, trials=trials, seed=seed, threads=threads
        )
    return Approximation(**fields)


@explains_keywords
def sample(
    n: int,
    k: int,
    *,
    seed: int | None = None,
    unique: bool = False,
    symmetric: Turn | None = None,
    board: BoardLike | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    threads: int | None = None,
) -> list[Solution]:
    """Returns `k` independent, uniformly random solutions, among which some may be the same.

    `unique` is about the board's symmetries, and does not prevent repeats.

    A board of plain queens may have up to 128 rows. One that has no solution is a `ValueError`.
    """
    position = board_of(n, board=board, queens=queens, blocked=blocked, variant=variant)
    if seed is None:
        seed = int.from_bytes(os.urandom(8))
    drawn, columns = _native.sample(
        position, k, seed=seed, unique=unique, symmetric=symmetric, threads=threads
    )
    if drawn < k:
        raise ValueError(position.why_ruled_out() or "there is no solution to draw")
    return solutions_from_bytes(position, operator.index(n), drawn, columns)
