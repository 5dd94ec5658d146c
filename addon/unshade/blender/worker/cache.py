"""What the worker remembers between calls, so that a change redoes only the steps after it."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...io.failures import reporting
from . import image_io
from .protocol import Reading

MOST_BYTES = 768 << 20  # a 48-megapixel photo with what the networks made of it, or four of 12 megapixels

Value = TypeVar("Value")

_entries: dict[Hashable, Any] = {}
"""The least recently used comes first."""


def remembered(key: Hashable, make: Callable[[], Value]) -> Value:
    """`key` must hold all that the value depends on, and nobody may change the value."""
    value: Value = _entries.pop(key) if key in _entries else make()
    if _size(value) <= MOST_BYTES:
        _entries[key] = value
    while _size(_entries) > MOST_BYTES:
        del _entries[next(iter(_entries))]
    return value


def photo(path: str, how: Reading) -> tuple[Hashable, image_io.Loaded]:
    """The decoded file, and its key. That goes by content: a file's name and date can outlive its pixels."""
    with reporting(Path(path)), Path(path).open("rb") as file:
        content = hashlib.file_digest(file, "sha1").digest(), Path(path).suffix
    loaded = remembered((content, how), lambda: image_io.load(Path(path), how))
    if how.upright and not loaded.is_unlike_blenders:  # from now on it is asked for as any other texture is
        _entries.pop((content, how), None)
        how = replace(how, upright=False)
    return (content, how), remembered((content, how), lambda: loaded)


def _size(value: object) -> int:
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    if is_dataclass(value):
        return sum(_size(getattr(value, field.name)) for field in fields(value))
    return value.nbytes if isinstance(value, np.ndarray) else 0
