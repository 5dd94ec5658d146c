"""Telling whether two paths are one file, and whether a file or a model has changed."""

import zlib
from functools import cache
from pathlib import Path

from ..pipeline.runtime import WEIGHTS


def identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def version(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns


@cache
def model_digest(model: str) -> list[int]:
    return [zlib.crc32(path.read_bytes()) for path in sorted(WEIGHTS.glob(f"{model}*.onnx"))]
