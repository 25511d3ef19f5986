"""The keywords that several functions share."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native

Square: TypeAlias = str | tuple[int, int]
"""A name in chess, with "a1" at the bottom left; or a row and a column, with (0, 0) at the top left."""

Turn: TypeAlias = Literal["half", "quarter"]
File: TypeAlias = str | PathLike[str]


class Position(TypedDict, total=False):
    """What is on the board before the search.

    board: The text of a board, in any notation that the program reads.
    queens, blocked: Squares that must have a queen, and that must stay empty; or their names, as in "a1,c2".
    variant: How queens attack.
    """

    board: str
    queens: str | Iterable[Square]
    blocked: str | Iterable[Square]
    variant: Literal["plain", "toroidal", "superqueens"]


class Hardware(TypedDict, total=False):
    threads: int | None
    kernel: Literal["auto", "portable", "avx2", "avx512", "neon"]
    device: str | int
    memory: int | None


class CountOptions(Position, Hardware, total=False):
    """A `Position`, and how it is counted.

    method, kernel: As in the program; by default the fastest.
    threads: By default every core; on an executor, one for each batch.
    device: "cpu", "gpu", or an OpenCL device's number in `queens info`.
    memory: A cap in bytes; on an executor, for each batch.
    checkpoint: A file that saves each finished unit, and from which the count resumes.
    progress: Whether long work shows a bar; by default it does in a terminal or a notebook.
    """

    method: Literal["auto", "parity", "shapes", "folded", "backtrack", "naive"]
    checkpoint: File | None
    progress: bool | None


class RunOptions(CountOptions, total=False):
    """`CountOptions`, and where the work is done.

    executor: Counts the units in batches, while this process hands them out and writes the checkpoint.
    twice: Whether it counts each unit on two hosts.
    in_flight: The most batches that it has at once; by default twice its workers, from 64 to 4,096.
    """

    executor: Executor | None
    twice: bool
    in_flight: int | None


def only(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `options` that are keywords of this `kind`."""
    return {name: value for name, value in options.items() if name in kind.__annotations__}


def board_of(n: int, position: Mapping[str, Any]) -> _native.Board:
    def listed(squares: str | Iterable[Square]) -> list[Square]:
        return list(squares.replace(",", " ").split() if isinstance(squares, str) else squares)

    squares: dict[str, Any] = {name: listed(position.get(name, ())) for name in ("queens", "blocked")}
    return _native.Board(n, **{**position, **squares})


def refuse_others(kind: type, options: Mapping[str, Any]) -> None:
    if unknown := options.keys() - kind.__annotations__:
        raise TypeError(f"unexpected keyword {min(unknown)!r}; there are: {', '.join(kind.__annotations__)}")
