"""The array conventions of the core, and the sRGB transfer curve."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Linear: TypeAlias = NDArray[np.float32]
"""Height × width × 3, top row first; linear light with sRGB primaries; finite, 0 or more, 1 is white."""

Planes: TypeAlias = NDArray[np.float32]
"""Channels × height × width, as the networks take them. numpy is also several times faster on this layout."""

BLACK = 1e-9
"""What a gain multiplies in place of 0, so that it can fill a crushed black. It is far below one 16-bit step."""


def to_linear(encoded: NDArray[np.float32]) -> NDArray[np.float32]:
    curve = ((np.maximum(encoded, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(encoded <= 0.04045, encoded / 12.92, curve).astype(np.float32, copy=False)


def to_srgb(linear: NDArray[np.float32]) -> NDArray[np.float32]:
    curve = 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curve).astype(np.float32, copy=False)
