"""How the numbers in an array stand for light."""

from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .colour import to_linear, to_srgb

Pixels: TypeAlias = NDArray[Any]
"""Height × width, or × 1 to 4 channels (grey or RGB, then straight alpha); top row first; uint8, uint16 or float."""

Region: TypeAlias = NDArray[np.bool_]
"""Height × width."""

MAX_PIXELS = 16384**2
FINE_STEPS = 65535  # of linear light; the darkest step of 8-bit sRGB spans 20 of them


def check_size(width: int, height: int, error: type[Exception] = ValueError) -> None:
    if width * height > MAX_PIXELS:
        raise error(f"{width}×{height} pixels is past the limit of 16384×16384; scale it down")


def with_channels(array: Pixels) -> Pixels:
    """With a channel axis. Raises if the shape is no picture's."""
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise ValueError(f"the array's shape is {array.shape}; pass height × width, or height × width × 1 to 4")
    check_size(pixels.shape[1], pixels.shape[0])
    return pixels


def brightest_channel(image: Pixels) -> Pixels:
    # Many times faster than max(axis=2), which loops over three numbers at a time.
    return reduce(np.maximum, np.moveaxis(image, 2, 0))


def colour_channels(pixels: Pixels) -> int:
    return 3 if pixels.shape[2] >= 3 else 1


def premultiplied(pixels: Pixels) -> Pixels:
    """Scales the colours in place. Where alpha is 0 they stay, so that `straight` undoes this exactly."""
    colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
    if alpha.size:
        np.multiply(colour, alpha, out=colour, where=alpha > 0)
    return pixels


def straight(pixels: Pixels) -> Pixels:
    colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
    if alpha.size:
        with np.errstate(over="ignore", invalid="ignore"):
            np.divide(colour, alpha, out=colour, where=alpha > 0)
    return pixels


@dataclass(frozen=True)
class Encoding:
    """A sample type, and whether it holds linear light or the sRGB curve. Integers are white at their maximum."""

    dtype: np.dtype[Any]
    linear: bool

    @classmethod
    def of(cls, array: Pixels, linear: bool | None = None) -> "Encoding":
        """By default floats are linear, and integers are not."""
        if array.dtype.kind != "f" and array.dtype.name not in ("uint8", "uint16"):
            raise TypeError(f"the array is {array.dtype}; convert it to uint8, uint16 or float")
        return cls(array.dtype, array.dtype.kind == "f" if linear is None else linear)

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def plain(self) -> "Encoding":
        """The same type with no curve, as alpha and masks are stored."""
        return Encoding(self.dtype, linear=True)

    @property
    def darkest(self) -> float:
        """The least light that is not stored as 0."""
        return float(np.finfo(self.dtype).smallest_subnormal if self.is_float else _table(self)[1])

    def decode(self, samples: Pixels) -> NDArray[np.float32]:
        """A new array of linear light."""
        if self.dtype == np.float16 and self.linear:
            return _halves().take(samples.view(np.uint16), mode="wrap")  # three times as quick as numpy's cast
        if not self.is_float:
            return _table(self).take(samples, mode="wrap")  # the mode spares a check of each index
        with np.errstate(over="ignore", invalid="ignore"):
            values = samples.astype(np.float32, order="C")
            return values if self.linear else to_linear(values)

    def encode(self, light: NDArray[np.float32]) -> Pixels:
        if self.dtype == np.uint8 and not self.linear:
            return _srgb_bytes().take((light * FINE_STEPS + 0.5).astype(np.intp), mode="clip")
        values = light if self.linear else to_srgb(light)
        if self.is_float:
            return values.astype(self.dtype)
        return np.rint(np.clip(values, 0, 1) * np.iinfo(self.dtype).max).astype(self.dtype)


FLOAT = Encoding(np.dtype(np.float32), linear=True)


@cache
def _table(encoding: Encoding) -> NDArray[np.float32]:
    levels = np.linspace(0, 1, np.iinfo(encoding.dtype).max + 1, dtype=np.float32)
    return levels if encoding.linear else to_linear(levels)


@cache
def _halves() -> NDArray[np.float32]:
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


@cache
def _srgb_bytes() -> NDArray[np.uint8]:
    return np.rint(to_srgb(np.linspace(0, 1, FINE_STEPS + 1, dtype=np.float32)) * 255).astype(np.uint8)
