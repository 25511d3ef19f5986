"""Lists, solves and checks boards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from . import _native
from ._arguments import board_of, columns_of
from ._options import Queens, Squares, Variant, explains_keywords
from ._warnings import warn


class Solution(tuple[int, ...]):
    """The column of each row's queen, from the top row down. It draws itself in Jupyter."""

    _position: _native.Board | None = None

    @classmethod
    def _completing(cls, position: _native.Board, columns: list[int]) -> Self:
        solution = cls(columns)
        solution._position = position
        return solution

    def format(
        self, notation: Literal["grid", "perm", "algebraic", "fen", "matrix", "json", "svg"] = "grid"
    ) -> str:
        """Its text, as the program would write it."""
        position = self._position if notation == "svg" else None
        return (position or _native.Board(len(self))).write(self, notation)

    def _repr_svg_(self) -> str | None:
        try:
            return self.format("svg")
        except ValueError:  # It is too large to draw.
            return None

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[int, ...]]]:
        return type(self), (tuple(self),)


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is true for a solution, prints as a sentence, and draws itself in Jupyter."""

    is_solution: bool
    attacks: list[tuple[tuple[int, int], tuple[int, int]]]
    """The pairs of queens that attack each other, each as its row and column."""
    missing: int
    """How many queens short of N the board is."""
    _sentence: str = field(repr=False)
    _drawing: str | None = field(repr=False)

    def __bool__(self) -> bool:
        return self.is_solution

    def __str__(self) -> str:
        return self._sentence

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text((self._drawing or "") + self._sentence)


@explains_keywords
def solutions(
    n: int,
    *,
    unique: bool = False,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
) -> Iterator[Solution]:
    """The solutions in order, found as they are asked for."""
    position = board_of(n, board=board, queens=queens, blocked=blocked, variant=variant)
    search = position.solutions(unique)
    if reason := position.why_ruled_out():
        warn(reason)

    def in_growing_runs() -> Iterator[Solution]:
        most = 1
        while found := search.take(most):
            yield from (Solution._completing(position, columns) for columns in found)
            most = min(2 * most, 1024)

    return in_growing_runs()


@explains_keywords
def solve(
    n: int,
    *,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
) -> Solution | None:
    """One solution, if there is any: by construction for an empty board, and by search for a position."""
    position = board_of(n, board=board, queens=queens, blocked=blocked, variant=variant)
    columns = position.solve()
    if reason := position.why_ruled_out():
        warn(reason)
    return None if columns is None else Solution._completing(position, columns)


@explains_keywords
def check(board: str | Iterable[int] | Mapping[int, int], *, variant: Variant = "plain") -> Verdict:
    """Says whether `board` is a solution, and if not, why not. It is one of these:

    - text, in any notation that the program reads;
    - the column of each row's queen, from the top row down, as a sequence, an iterator or an array of one
      dimension;
    - a mapping of every row to its queen's column.

    Anything else is a `TypeError`. That includes a set, which has no order, and bytes, which may be text or
    columns.
    """
    if isinstance(board, str):
        return Verdict(*board_of(None, board=board, variant=variant).check())
    queens = list(enumerate(columns_of(board)))
    return Verdict(*_native.Board(len(queens), queens=queens, variant=variant).check())
