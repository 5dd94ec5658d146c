"""Standard error, which the command's messages share with noisy decoders."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

_turn = threading.RLock()


def say(line: str) -> None:
    """One line, whatever is in a file's name. Python escapes what standard error's encoding lacks."""
    with _turn:
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line), file=sys.stderr, flush=True)


@contextmanager
def silenced() -> Iterator[None]:
    """OpenEXR, LibRaw and libtiff print a page about a damaged file, straight to the process's standard error."""
    with _turn, Path(os.devnull).open("w") as sink, redirect_stdout(sink):
        sys.stderr.flush()
        stderr = os.dup(2)
        try:
            os.dup2(sink.fileno(), 2)
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
