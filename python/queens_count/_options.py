"""The keywords that several functions share: their types, and what `help` says of them."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar

Square: TypeAlias = str | tuple[int, int]
"""A name in chess, with "a1" at the bottom left; or a row and a column, with (0, 0) at the top left."""


class Array(Protocol):
    """An array such as NumPy's."""

    @property
    def ndim(self) -> int: ...
    def tolist(self) -> Any: ...


Mask: TypeAlias = Array | Sequence[Sequence[int]]
"""An N x N matrix that marks some squares with True or 1."""

BoardLike: TypeAlias = str | Mask
Queens: TypeAlias = str | Iterable[Square] | Mapping[int, int] | Mask
Squares: TypeAlias = str | Iterable[Square] | Mask
Variant: TypeAlias = Literal["plain", "toroidal", "superqueens"]
Method: TypeAlias = Literal["auto", "parity", "shapes", "folded", "triples", "backtrack", "naive"]
Kernel: TypeAlias = Literal["auto", "portable", "avx2", "avx512", "neon"]
Turn: TypeAlias = Literal["half", "quarter"]
File: TypeAlias = str | PathLike[str]

EXPLANATIONS = {
    "symmetric": 'Takes only the solutions that a "half" or a "quarter" turn of the board leaves unchanged.',
    "unique": "Gives only the least solution of each class under the eight symmetries of the board.",
    "all": "Goes on past the first solution, to the end of the search.",
    "budget": (
        "About how many seconds to spend on samples. By default it is 5, rising to 45 for the largest boards."
    ),
    "seed": "The seed of the random choices. Where None is allowed, it stands for a random seed.",
    "error": "The share of the estimate, such as 0.01, that its 95% interval may reach to either side.",
    "trials": "The most random trials to make.",
    "board": (
        "The text of a position, in any notation that the program reads, "
        "or a matrix with 1 or True for each queen."
    ),
    "queens": (
        'Squares that must have a queen. Each is a name such as "a1", which is the bottom left, or a row '
        'and a column such as (0, 3). One string such as "a1,c2" will do too, and so will a mapping of rows'
        " to columns, or a matrix of booleans."
    ),
    "blocked": (
        "Squares that must stay empty: names, pairs of a row and a column, one string of names, or a matrix "
        "of booleans."
    ),
    "if_attacking": (
        'What given queens that attack each other lead to: "raise" for a `ValueError`, or "zero" for a '
        "count of 0, which suits a loop over positions."
    ),
    "rowset": (
        "Takes only the solutions whose queens on white squares, where row + column is even, are in exactly "
        "these rows. They are a set of rows, or a number in which bit 0 is the top row."
    ),
    "time_limit": (
        "The seconds after which the work stops. An exact count then raises a `TimeoutError`, with its "
        "checkpoint saved."
    ),
    "each_row": (
        "Says whether input of two dimensions has the columns of a board in each row, or is the matrix of "
        "one board. It is needed only for a square matrix of 0s and 1s."
    ),
    "variant": (
        'How queens attack: "plain"; "toroidal", where diagonals wrap around the edges; or "superqueens", '
        "which also move as knights."
    ),
    "method": (
        'How to count: "parity", "shapes", "folded", "triples", "backtrack" or "naive". "auto" takes the '
        "fastest."
    ),
    "kernel": (
        'The instruction set: "portable", "avx2", "avx512" or "neon". "auto" takes the widest that the CPU '
        "has."
    ),
    "threads": (
        "How many threads count. By default there is one for each core, or on an executor one for each batch."
    ),
    "device": 'What counts: "cpu", "gpu", or the number of an OpenCL device in `queens info`.',
    "memory": (
        "A cap in bytes, which on an executor is for each batch. By default it is 1 GiB a thread and at "
        "least 4, but no more than half of the machine's memory."
    ),
    "checkpoint": (
        "A file that saves each finished unit, and from which a later call resumes. A relative path is "
        "taken from the folder that is current at the call, and ~ is the home folder."
    ),
    "progress": "Whether long work shows a bar. By default it does in a terminal or a notebook.",
    "executor": (
        "A `concurrent.futures.Executor`, such as Dask's. It counts the units in batches, while this "
        "process hands them out and writes the checkpoint."
    ),
    "twice": "Has the executor count each unit on two different hosts, as evidence for a record.",
    "in_flight": (
        "The most batches that the executor has at once. By default it is twice the number of its workers, "
        "from 64 to 4,096."
    ),
}

_Documented = TypeVar("_Documented", bound=Callable[..., Any])


def explains_keywords(documented: _Documented) -> _Documented:
    """Adds the explanation of each keyword of a function, or each key of a `TypedDict`, to its docstring."""
    if isinstance(documented, type):
        names = list(documented.__annotations__)
    else:
        parameters = inspect.signature(documented).parameters.values()
        names = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    entries = [
        textwrap.fill(f"{name}: {EXPLANATIONS[name]}", 100, initial_indent="    ", subsequent_indent=" " * 8)
        for name in names
    ]
    documented.__doc__ = "\n".join([inspect.cleandoc(documented.__doc__ or ""), "", "Keywords:", *entries])
    return documented


@explains_keywords
class Position(TypedDict, total=False):
    """The keywords that say what is on the board before the search, as a type for a dict of them."""

    board: BoardLike | None
    queens: Queens
    blocked: Squares
    variant: Variant


class Hardware(TypedDict, total=False):
    """The keywords that say what a count, or each batch of it, runs on."""

    threads: int | None
    kernel: Kernel
    device: str | int
    memory: int | None


@explains_keywords
class CountOptions(Position, Hardware, total=False):
    """The keywords that `estimate` and the counts share, as a type for a dict of them."""

    method: Method
    checkpoint: File | None
    progress: bool | None


@explains_keywords
class RunOptions(CountOptions, total=False):
    """The keywords that `count`, `count_unique`, `branches` and `squares` share, as a type for a dict of
    them.
    """

    executor: Executor | None
    twice: bool
    in_flight: int | None
    time_limit: float | None
