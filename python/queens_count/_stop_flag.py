"""Tells the batches that are running on the caller's own machine to stop.

An executor cannot take back a call that has begun, and a pool waits for its calls before it closes. So the
caller makes a file, and each batch looks for that file. A worker on another machine never finds it, and ends
its batch.
"""

import atexit
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class StopFlag:
    """A flag that any process on this machine can see. It leaves no file unless it is raised."""

    path: str | None
    """None if there is no folder for temporary files, so that batches cannot be stopped."""

    @classmethod
    def new(cls) -> Self:
        try:
            return cls(os.path.join(tempfile.gettempdir(), f"queens-stop-{secrets.token_hex(16)}"))
        except FileNotFoundError:
            return cls(None)

    def is_raised(self) -> bool:
        return self.path is not None and os.path.exists(self.path)

    def set(self) -> None:
        """Raises the flag until this process ends, since a pool may start a queued batch at any time before
        that.
        """
        if self.path is not None:
            # The count is ending in any case, and at worst its batches run to their ends.
            with suppress(OSError):
                Path(self.path).touch()
                atexit.register(Path(self.path).unlink, missing_ok=True)
