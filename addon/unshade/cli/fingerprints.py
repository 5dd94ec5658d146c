"""Telling whether two paths are one file, and whether a file or a model has changed."""

import os
from functools import cache
from pathlib import Path

from ..pipeline.runtime import WEIGHTS, checksum


def identity(path: Path) -> tuple[int, int | str] | None:
    """The same for every name and link of one file; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network and cloud drives on Windows number every file 0.
    return status.st_dev, status.st_ino or os.path.realpath(path).casefold()


def version(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns


@cache
def model_digest(model: str) -> list[str]:
    return [checksum(path) for path in sorted(WEIGHTS.glob(f"{model}*.onnx"))]
