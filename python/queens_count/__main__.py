"""The `queens` command."""

import os
import sys

from ._native import run_program


def main() -> int:
    # A checkpoint must not be opened in place of a closed stdout or stderr, and be written to as that.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    return run_program(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
