"""Sharing work on arrays between the cores. numpy, zlib and ONNX Runtime all let go of Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BAND = 1 << 16  # pixels that are worked on at a time, so that temporaries stay in the cache

Item = TypeVar("Item")
Result = TypeVar("Result")


def results(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. What has not begun is dropped after an error or Ctrl-C."""
    with ThreadPoolExecutor(CORES) as pool:
        yield from pool.map(work, items)


def each(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(results(work, items))


def bands(height: int, width: int, pixels: int = BAND) -> list[slice]:
    """Runs of rows that hold about this many pixels."""
    step = max(1, pixels // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]
