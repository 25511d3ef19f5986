"""Shows how long work is going."""

import sys
import warnings
from typing import Self

DELAY_SECONDS = 1


class Progress:
    """A bar that appears after a delay, and is cleared at the end."""

    def __init__(self, label: str, wanted: bool | None) -> None:
        # The `queens` command imports this module too, and should start quickly.
        from tqdm import tqdm

        if wanted is None:
            wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        form = "{desc}: {percentage:5.1f}% |{bar:25}| {elapsed}, {remaining} left"
        self._bar = tqdm(
            desc=label,
            total=1,
            bar_format=form,
            delay=DELAY_SECONDS,
            smoothing=0,
            miniters=0,
            leave=False,
            disable=not wanted,
        )
        self._done: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def show(self, done: float) -> None:
        if self._done is None or done < self._done:
            # What earlier runs or stages did says nothing of this one's pace.
            self._bar.initial = done
        self._done = done
        self._bar.update(done - self._bar.n)

    def warn(self, text: str) -> None:
        warnings.warn(text, RuntimeWarning, stacklevel=1)
