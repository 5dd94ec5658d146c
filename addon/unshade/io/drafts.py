"""A file is written under a hidden name, and takes its own once it is whole."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

PATTERN = ".unshade-*.part"
LIFETIME = 600  # seconds; no living run holds a draft for so long
PAUSES = (0.02, 0.05, 0.1, 0.3, 0.6)  # seconds


class Draft:
    def __init__(self, target: Path) -> None:
        self.target, self.path = target, target.with_name(PATTERN.replace("*", os.urandom(8).hex()))
        self._file: BinaryIO | None = None

    def fill(self, data: bytearray) -> None:
        """It stays open and locked, which tells `sweep` that its writer is alive."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self.path.open("xb")
        _lock(self._file)
        self._file.write(data)
        self._file.flush()
        os.fsync(self._file.fileno())

    def publish(self) -> None:
        if self._file and sys.platform == "win32":  # it renames no open file
            self._file.close()
        for pause in PAUSES:  # on Windows, virus scanners and previews hold a file for a moment
            with suppress(PermissionError):
                self.path.replace(self.target)
                return
            time.sleep(pause)
        self.path.replace(self.target)

    def discard(self) -> None:
        """Whatever is left of it. A later `sweep` gets what cannot be removed now."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        with suppress(OSError):
            self.path.unlink()


def sweep(folder: Path) -> None:
    """Remove the drafts of runs that were killed."""
    with suppress(OSError):
        for path in folder.glob(PATTERN):
            with suppress(OSError):
                status = path.stat()
                with path.open("rb") as file:  # an empty one may be about to be locked
                    is_dead = time.time() - status.st_mtime > LIFETIME or (status.st_size and _lock(file))
                if is_dead:
                    path.unlink()


def _lock(file: BinaryIO) -> bool:
    """Whether it was free. The lock ends with its process. On Windows, drafts are told by their age alone."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False
