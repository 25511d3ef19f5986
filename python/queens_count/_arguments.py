"""Reads the containers and paths that users pass.

Each kind is read on purpose, and any other is a `TypeError`.
"""

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

from . import _native
from ._options import File, Queens, Square, Squares, Variant
from ._warnings import warn

BINARY = (bytes, bytearray, memoryview)


def path_of(file: File) -> Path:
    """The path from the root, which does not follow a later `os.chdir`. ~ is the home folder."""
    return Path(os.path.expanduser(file)).absolute()


def board_of(
    n: int | None,
    *,
    board: str | None = None,
    queens: Queens = (),
    blocked: Squares = (),
    variant: Variant = "plain",
) -> _native.Board:
    """The board with these squares.

    Without `n`, the text of `board` is a finished board and shows its size.
    """
    if not isinstance(board, str | None):
        raise TypeError(f"board must be the text of a board, not {_kind(board)}")
    if isinstance(queens, Mapping):
        queens = [(_whole(row, "a row"), _whole(column, "a column")) for row, column in queens.items()]
    read = _native.Board(
        n,
        board=board,
        queens=_squares(queens, "queens"),
        blocked=_squares(blocked, "blocked"),
        variant=variant,
    )
    for note in read.notes:
        warn(note)
    return read


def columns_of(board: object) -> list[int]:
    """The column of each row's queen, from the top row down."""
    if isinstance(board, Mapping):
        by_row = {_whole(row, "a row"): column for row, column in board.items()}
        if absent := set(range(len(by_row))) - by_row.keys():
            raise ValueError(
                f"a mapping must have each row from 0 to {len(by_row) - 1} as a key, "
                f"and row {min(absent)} is missing"
            )
        columns: Iterable[Any] = [by_row[row] for row in range(len(by_row))]
    elif isinstance(board, BINARY):
        raise TypeError(f"{_kind(board)} may be text or columns; pass board.decode() or list(board)")
    elif isinstance(board, Set):
        raise TypeError(
            f"{_kind(board)} has no order of rows; pass a list of columns, or a dict of rows to columns"
        )
    elif isinstance(board, Sequence | Iterator):
        columns = board
    elif (from_array := _array_as_list(board)) is not None:
        columns = from_array
    else:
        raise TypeError(
            "a board must be text, a mapping of rows to columns, or its columns as a sequence, an iterator "
            f"or an array of one dimension; not {_kind(board)}"
        )
    return [_whole(column, "a column") for column in columns]


def _squares(given: object, keyword: str) -> list[Square]:
    """The order of squares does not matter, so any iterable of them will do, except one that hides half its
    data.
    """
    if isinstance(given, str):
        return list(given.replace(",", " ").split())
    if isinstance(given, (*BINARY, Mapping)) or not isinstance(given, Iterable):
        raise TypeError(f"{keyword} must be squares, such as ['a1', (0, 3)], not {_kind(given)}")
    return [_square(square, keyword) for square in given]


def _square(given: object, keyword: str) -> Square:
    if isinstance(given, str):
        return given
    is_ordered = isinstance(given, Sequence) and not isinstance(given, BINARY)
    pair: Any = given if is_ordered else _array_as_list(given)
    if pair is None:
        raise TypeError(
            f"each of {keyword} must be a name such as 'a1' or a pair such as (0, 3), not {given!r}"
        )
    if len(pair) != 2:
        raise ValueError(f"a square in {keyword} is a row and a column, not {len(pair)} values")
    return _whole(pair[0], "a row"), _whole(pair[1], "a column")


def _array_as_list(given: Any) -> list[Any] | None:
    """The items of a flat array such as NumPy's. A pandas Series is none: its keys may be other rows."""
    is_array = getattr(given, "ndim", None) == 1 and hasattr(given, "tolist")
    return list(given.tolist()) if is_array and not hasattr(given, "keys") else None


def _whole(given: Any, what: str) -> int:
    # True and False are whole numbers to Python, but here they would be the cells of a drawn board.
    if isinstance(given, bool) or not hasattr(given, "__index__"):
        raise TypeError(f"{what} must be a whole number, not {_kind(given)}")
    return operator.index(given)


def _kind(given: object) -> str:
    return f"a value of type {type(given).__name__}"
