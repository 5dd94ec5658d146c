"""The width to cut a picture to: a whole number of its pattern's repeats, or else what gives the best seam."""

import numpy as np
from numpy.typing import NDArray

from ...imaging import filters
from ...imaging.colour import Planes
from . import seams
from .guide import BRIGHTNESS, HEIGHT, SLOPES

CANDIDATES = 12
BLUR = 1.5  # pixels, by which a joint may miss its repeat
EDGES = 1.5  # the weight of where edges are, against which way they step
PATTERN, SIZE = 3.0, 0.35  # the weights of a pattern that goes on and of keeping more, against the seam's relative cost
TRUSTED = 0.06  # of the width: a match over an overlap this narrow counts half


def period(guide: Planes, shortest: int, longest: int) -> float:
    """In the guide's columns, and to a fraction of one where a pattern repeats."""
    width = guide.shape[2]
    match = _match(structure(guide))
    lags, overlaps = np.arange(shortest, longest + 1), 1 - np.arange(width) / width
    trusted = match * overlaps / (overlaps + TRUSTED)
    fit = (trusted + _continuation(trusted))[lags]
    merit = PATTERN * fit + SIZE * lags / width
    peaks = np.flatnonzero((fit >= np.r_[-np.inf, fit[:-1]]) & (fit >= np.r_[fit[1:], -np.inf]))
    spread = np.linspace(0, len(lags) - 1, CANDIDATES // 2).astype(np.intp)
    tried = np.union1d(peaks[np.argsort(-merit[peaks], kind="stable")[:CANDIDATES]], spread)
    costs = seams.cheapest([seams.cost(guide, lag) for lag in lags[tried]])
    best = int(lags[tried][(merit[tried] - costs / np.median(costs)).argmax()])
    return float(np.clip(best + vertex(match[best - 1 : best + 2]), shortest, longest))


def structure(guide: Planes) -> Planes:
    """The edges that cross the rows, such as a wall's head joints. They repeat even where each brick has its own colour."""
    planes = filters.blur(guide[[BRIGHTNESS, HEIGHT, SLOPES.stop - 1]], BLUR)
    planes[:2] = np.gradient(planes[:2], axis=2)
    planes /= planes.std((1, 2), keepdims=True) + np.float32(0.02)
    strength = np.sqrt(np.square(planes).sum(0, keepdims=True))
    strength -= filters.blur(strength, len(strength[0]) / 16)
    return np.concatenate([planes, strength * np.float32(EDGES)]).clip(-4, 4)


def vertex(scores: NDArray[np.floating]) -> float:
    """Where the parabola through three scores peaks, from the middle one; 0 if that is no peak."""
    before, middle, after = scores
    return float((after - before) / (4 * middle - 2 * before - 2 * after)) if middle > max(before, after) else 0.0


def _match(planes: Planes) -> NDArray[np.float64]:
    """The correlation of the picture with itself, for each shift along its rows.

    What is constant along a row is left out, since it matches at any shift.
    """
    width = planes.shape[2]
    lines = planes.reshape(-1, width)
    total = np.square(lines).mean()
    lines = lines - lines.mean(1, keepdims=True)
    products = (lines.T @ lines).astype(np.float64) / len(lines)
    sums, energy = np.array([products.trace(lag) for lag in range(width)]), products.diagonal() + 0.02 * total + 1e-9
    return sums / np.sqrt(energy.cumsum()[::-1] * energy[::-1].cumsum()[::-1])


def _continuation(match: NDArray[np.float64]) -> NDArray[np.float64]:
    """How well the pattern's rhythm goes on across the wrap, for a tile of each width.

    Pixels that are d apart across the wrap were width - d apart in the photo, and should match as others d apart do.
    This reads the whole picture, so it tells one course from two where an overlap is too narrow to.
    """
    rhythm = match * (np.arange(len(match)) > 3 * BLUR)
    return np.convolve(rhythm, rhythm)[: len(match)] / np.sqrt((rhythm @ rhythm) * (match @ match) + 1e-9)
