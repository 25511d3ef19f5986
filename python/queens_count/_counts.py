"""Counts, here or on an executor; their estimates; and merging their checkpoints."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Literal

from . import _native
from ._arguments import board_of, path_of
from ._dispatch import count_on
from ._options import (
    File,
    Hardware,
    Kernel,
    Method,
    Position,
    Queens,
    Squares,
    Turn,
    Variant,
    explains_keywords,
    only,
)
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


# Each function below spells out its keywords, so that `help` and editors show them, and passes them on as
# `locals()`.


def _request(goal: str, arguments: Mapping[str, Any]) -> _native.Count:
    board = board_of(arguments["n"], **only(Position, arguments))
    checkpoint = None if arguments["checkpoint"] is None else path_of(arguments["checkpoint"])
    setup = _native.Setup(**only(Hardware, arguments))
    return _native.Count(board, goal, setup, method=arguments["method"], checkpoint=checkpoint)


def _run(goal: str, arguments: Mapping[str, Any]) -> Any:
    request, executor = _request(goal, arguments), arguments["executor"]
    twice, in_flight = arguments["twice"], arguments["in_flight"]
    if executor is None and (twice or in_flight is not None):
        raise ValueError("twice and in_flight are for a count on an executor")
    # A worker would refuse too few threads as well, but the caller would first wait for one that does not.
    for name in ("in_flight", "threads"):
        if executor is not None and arguments[name] is not None and arguments[name] < 1:
            raise ValueError(f"{name} must be at least 1, not {arguments[name]}")
    with Progress(f"N = {arguments['n']}", arguments["progress"]) as progress:
        if executor is None:
            return request.run(progress)
        return count_on(
            executor, request, only(Hardware, arguments), progress, twice=twice, in_flight=in_flight
        )


def _total(symmetric: str | None) -> str:
    return "solutions" if symmetric is None else f"turn-{symmetric}"


@explains_keywords
def count(
    n: int,
    *,
    symmetric: Turn | None = None,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    method: Method = "auto",
    kernel: Kernel = "auto",
    threads: int | None = None,
    device: str | int = "cpu",
    memory: int | None = None,
    checkpoint: File | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
    twice: bool = False,
    in_flight: int | None = None,
) -> int:
    """How many ways there are to put `n` non-attacking queens on an `n` x `n` board.

    Other threads run meanwhile. Ctrl-C stops it, with its checkpoint saved.
    """
    return int(_run(_total(symmetric), locals()))


@explains_keywords
def count_unique(
    n: int,
    *,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    method: Method = "auto",
    kernel: Kernel = "auto",
    threads: int | None = None,
    device: str | int = "cpu",
    memory: int | None = None,
    checkpoint: File | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
    twice: bool = False,
    in_flight: int | None = None,
) -> int:
    """How many solutions are distinct under the eight symmetries of the board."""
    return int(_run("unique", locals()))


@explains_keywords
def branches(
    n: int,
    rows: Literal[1, 2] = 1,
    *,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    method: Method = "auto",
    kernel: Kernel = "auto",
    threads: int | None = None,
    device: str | int = "cpu",
    memory: int | None = None,
    checkpoint: File | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
    twice: bool = False,
    in_flight: int | None = None,
) -> dict[tuple[int, ...], int]:
    """The number of solutions, by the columns of the queens in the first one or two `rows`."""
    table = _run(f"branches-{rows}", locals())
    return {tuple(columns): found for columns, found in table}


@explains_keywords
def squares(
    n: int,
    *,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    method: Method = "auto",
    kernel: Kernel = "auto",
    threads: int | None = None,
    device: str | int = "cpu",
    memory: int | None = None,
    checkpoint: File | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
    twice: bool = False,
    in_flight: int | None = None,
) -> list[list[int]]:
    """For each row and column, the number of solutions with a queen there."""
    return list(_run("squares", locals()))


@explains_keywords
def estimate(
    n: int,
    *,
    symmetric: Turn | None = None,
    budget: float | None = None,
    seed: int = 0,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
    method: Method = "auto",
    kernel: Kernel = "auto",
    threads: int | None = None,
    device: str | int = "cpu",
    memory: int | None = None,
    checkpoint: File | None = None,
    progress: bool | None = None,
) -> Estimate:
    """What `count` would cost here, found by timing samples of its work. A checkpoint is only read."""
    request = _request(_total(symmetric), locals())
    with Progress(f"Sampling N = {n}", progress) as bar:
        return Estimate(**request.estimate(budget, seed, bar))


def merge(*files: File | Iterable[File], output: File | None = None) -> int:
    """The total of the checkpoints of one count, given one by one or as lists.

    With `output`, all the records are also written to that checkpoint, from which a count can go on or give
    its table. If it exists, it is merged with the others. It is written even if units are missing, which is
    an `IncompleteError`.
    """
    paths: list[Any] = []
    for given in files:
        if isinstance(given, Iterable) and not isinstance(given, str | bytes):
            paths.extend(given)
        else:
            paths.append(given)
    with Progress("Merging", wanted=False) as progress:
        output = None if output is None else path_of(output)
        total, done = _native.merge([path_of(path) for path in paths], output, progress)
    if total is None:
        raise IncompleteError(f"{min(done, 0.999):.1%} is done; `queens merge` names the shards that are not")
    return total
