"""Lists, solves and checks boards."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Self, Unpack

from . import _native
from ._options import Position, board_of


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


def solutions(n: int, *, unique: bool = False, **position: Unpack[Position]) -> Iterator[Solution]:
    """The solutions in order, found as they are asked for. With `unique`, only the least of each class."""
    board = board_of(n, position)
    search = board.solutions(unique)

    def in_growing_runs() -> Iterator[Solution]:
        most = 1
        while found := search.take(most):
            yield from (Solution._completing(board, columns) for columns in found)
            most = min(2 * most, 1024)

    return in_growing_runs()


def solve(n: int, **position: Unpack[Position]) -> Solution | None:
    """One solution, if there is any: by construction for an empty board, and by search for a position."""
    board = board_of(n, position)
    columns = board.solve()
    return None if columns is None else Solution._completing(board, columns)


def check(
    board: str | Iterable[int], *, variant: Literal["plain", "toroidal", "superqueens"] = "plain"
) -> Verdict:
    """Checks the columns of a board's queens, or its text in any notation that the program reads."""
    if isinstance(board, str):
        return Verdict(*_native.Board(None, board=board, variant=variant).check())
    queens = list(enumerate(board))
    return Verdict(*_native.Board(len(queens), queens=queens, variant=variant).check())
