"""The `queens` command."""

import os
import sys

from ._native import run_program


def main() -> int:
    # A checkpoint must not be opened in place of a closed stdout or stderr, and be written to as that.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    # With -P, no file in the working folder can pass for a module.
    return run_program([sys.executable, "-P", "-m", "queens_count"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
