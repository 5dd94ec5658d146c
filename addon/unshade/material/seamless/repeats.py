"""The width to cut a picture to: a whole number of its pattern's repeats, or else what gives the best seam."""

import numpy as np
from numpy.typing import NDArray

from ...imaging.colour import Planes
from . import seams
from .guide import BRIGHTNESS, SLOPES

CANDIDATES = 12
PATTERN, SIZE = 2.0, 0.35  # the weights of a pattern that goes on and of keeping more, against the seam's relative cost
TRUSTED = 0.06  # of the width: a match over an overlap this narrow counts half


def period(guide: Planes, shortest: int, longest: int) -> float:
    """In the guide's columns, and to a fraction of one where a pattern repeats."""
    width = guide.shape[2]
    match = _match(structure(guide))
    lags = np.arange(shortest, longest + 1)
    overlaps = (width - lags) / width
    fit = match[lags] * overlaps / (overlaps + TRUSTED) + _continuation(match, lags)
    merit = PATTERN * fit + SIZE * lags / width
    peaks = np.flatnonzero((fit >= np.r_[-np.inf, fit[:-1]]) & (fit >= np.r_[fit[1:], -np.inf]))
    spread = np.linspace(0, len(lags) - 1, CANDIDATES // 2).astype(np.intp)
    tried = np.union1d(peaks[np.argsort(-merit[peaks], kind="stable")[:CANDIDATES]], spread)
    costs = seams.cheapest([seams.cost(guide, lag) for lag in lags[tried]])
    best = int(lags[tried][(merit[tried] - costs / np.median(costs)).argmax()])
    return float(np.clip(best + vertex(match[best - 1 : best + 2]), shortest, longest))


def structure(guide: Planes) -> Planes:
    """The guide with its edges, which repeat even where each brick has a colour of its own."""
    edges = np.stack([np.hypot(*np.gradient(guide[BRIGHTNESS])), np.hypot(*guide[SLOPES])])
    edges = np.sqrt(edges)
    edges -= edges.mean((1, 2), keepdims=True)
    return np.concatenate([guide, edges / (edges.std((1, 2), keepdims=True) + np.float32(0.1))])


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


def _continuation(match: NDArray[np.float64], lags: NDArray[np.intp]) -> NDArray[np.float64]:
    """How well the pattern's rhythm goes on across the wrap, for a tile of each width.

    Pixels that are d apart across the wrap were width - d apart in the photo, and should match as others d apart do.
    This reads the whole picture, so it tells one course from two where an overlap is too narrow to.
    """
    near = np.arange(1, len(match) // 3)
    wanted, found = match[near], match[lags[:, None] - near]
    agreement = found @ wanted / np.sqrt((np.square(found).sum(1) + 1e-9) * (wanted @ wanted + 1e-9))
    return agreement * np.sqrt(np.square(found).mean(1))
