"""Telling a photo that was edited in place from another photo that took its name."""

import hashlib
from typing import NamedTuple

import numpy as np

from ..imaging import resample
from ..imaging.encoding import Pixels, colour_channels

CELLS, SAMPLES = 16, 12  # along a side of the picture, and of each cell
MOST_CHANGED = 0.2  # of the pattern's bits. Between unrelated pictures about half differ


class Likeness(NamedTuple):
    shot: int = 0
    """16 bits of a digest of when it was taken, which are too few to give the time away; 0 if that is unknown."""
    pattern: int = 0
    """For each cell, whether it is brighter than the mean of the two beside it. Curves and small retouches leave that
    be. A plain difference hash would take two walls for one if the light fades across them alike."""

    @classmethod
    def of(cls, pixels: Pixels, taken: str) -> "Likeness":
        plane = pixels[..., colour_channels(pixels) // 2]
        samples = resample.nearest(plane, (CELLS * SAMPLES, (CELLS + 2) * SAMPLES)).astype(np.float32)
        cells = np.nan_to_num(samples, posinf=0, neginf=0).reshape(CELLS, SAMPLES, -1, SAMPLES).mean(axis=(1, 3))
        pattern = int.from_bytes(np.packbits(np.diff(cells, 2) < 0).tobytes())
        return cls(int.from_bytes(hashlib.sha256(taken.encode()).digest()[:2]) if taken else 0, pattern)

    def matches(self, other: "Likeness") -> bool:
        """The time decides where both have one, since it outlives a crop and parts two shots from one tripod."""
        if self.shot and other.shot:
            return self.shot == other.shot
        return (self.pattern ^ other.pattern).bit_count() <= MOST_CHANGED * CELLS**2
