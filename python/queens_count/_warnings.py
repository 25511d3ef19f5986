"""Turns what the program would note or warn of into Python warnings."""

import sys
import warnings
from contextlib import suppress
from types import FrameType


def warn(text: str) -> None:
    """Gives a `RuntimeWarning` that points at the user's own call."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    # Showing a warning on a closed stderr is a ValueError, and then there is no one to tell.
    with suppress(ValueError):
        warnings.warn(text, RuntimeWarning, stacklevel=level)
