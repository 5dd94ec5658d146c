"""The width to cut a picture to: a whole number of its pattern's repeats, or else what gives the best seam."""

import numpy as np
from numpy.typing import NDArray

from ...imaging import filters
from ...imaging.colour import Planes
from . import seams
from .guide import BRIGHTNESS, HEIGHT, SLOPE_ACROSS, SLOPE_DOWN

CANDIDATES = 12  # widths whose seams are tried, besides half as many evenly spaced ones
BLUR = 1.5  # pixels, by which a joint may miss its repeat
EDGES = (1.5, 2.0)  # the weights of where edges are, against which way they step
TRUSTED = 0.06  # of the width: a match over an overlap this narrow counts half
CHANCE = (0.04, 0.12)  # the best match of a picture without a pattern, and that of one with a faint pattern
REGULAR = 0.25  # and that of a clear one
ROOM = 0.1  # of the width: the least overlap in which a seam can wind about stones
NEAR_MISS = 0.6  # how well a pattern goes on if it is cut a little off its repeat
PATTERN, SIZE = 3.0, 0.22  # the weights of a pattern that goes on and of keeping more, against the seam's relative cost


def period(guide: Planes, shortest: int, longest: int) -> tuple[float, int]:
    """The width to cut to, in the guide's columns, and that of one repeat, which is 0 if nothing repeats."""
    width, matches = guide.shape[2], _matches(structure(guide))
    lags, overlaps = np.arange(shortest, longest + 1), 1 - np.arange(width) / width
    trusted = matches * overlaps / (overlaps + TRUSTED)
    match = trusted.sum(0)
    fit = _within(match + _continuation(trusted), shortest, longest)
    # Without a pattern, a narrow overlap matches by chance, and the seam is all that counts.
    regularity = np.interp((match * np.sqrt(overlaps))[_peaks(match)[1:]].max(initial=0), CHANCE, (0, 1))
    merit = regularity * PATTERN * fit + (1 + regularity) * SIZE * lags / width
    merit -= (1 - regularity) * (overlaps[lags] < ROOM)

    peaks, spaced = _peaks(fit), np.linspace(0, len(lags) - 1, CANDIDATES // 2).astype(np.intp)
    tried = np.union1d(peaks[np.argsort(-fit[peaks], kind="stable")[:CANDIDATES]], spaced)
    costs = seams.cheapest([seams.cost(guide, lag) for lag in lags[tried]])
    best = int(lags[tried][(merit[tried] - costs / np.median(costs)).argmax()])
    return float(np.clip(best + vertex(matches.sum(0)[best - 1 : best + 2]), shortest, longest)), _repeat(match)


def _within(fit: NDArray[np.float64], shortest: int, longest: int) -> NDArray[np.float64]:
    """The fit of each allowed width. Where no whole number of repeats is allowed, the nearest does least harm."""
    allowed, slack = fit[shortest : longest + 1].copy(), len(fit) // 12
    allowed[0] = max(allowed[0], NEAR_MISS * fit[shortest - slack : shortest + 1].max())
    allowed[-1] = max(allowed[-1], NEAR_MISS * fit[longest : longest + slack + 1].max())
    return allowed


def structure(guide: Planes) -> list[Planes]:
    """The picture's edges, which repeat even where each brick has a colour of its own.

    First those that cross the rows, with their sign. Then the strength of those, and of the ones along the rows, which
    tell a running bond's two courses apart.
    """
    brightness, height, down, across = filters.blur(guide[[BRIGHTNESS, HEIGHT, SLOPE_DOWN, SLOPE_ACROSS]], BLUR)
    crossing, along = (
        _standardised(np.stack([np.gradient(brightness, axis=axis), np.gradient(height, axis=axis), slope]))
        for axis, slope in ((1, across), (0, down))
    )
    strength = np.stack([np.linalg.norm(crossing, axis=0), filters.blur(np.linalg.norm(along, axis=0), 2 * BLUR)])
    strength -= filters.blur(strength, max(guide.shape) / 12)
    return [part.clip(-4, 4) for part in (crossing, strength * np.array(EDGES, np.float32)[:, None, None])]


def _peaks(scores: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.flatnonzero((scores >= np.r_[-np.inf, scores[:-1]]) & (scores >= np.r_[scores[1:], -np.inf]))


def _repeat(match: NDArray[np.float64]) -> int:
    """The least shift that matches about as well as any."""
    peaks = _peaks(match)[1:]
    strong = peaks[match[peaks] > max(REGULAR, 0.7 * match[peaks].max(initial=0))]
    return int(strong[0]) if len(strong) else 0


def _standardised(planes: Planes) -> Planes:
    return planes / (planes.std((1, 2), keepdims=True) + np.float32(0.02))


def vertex(scores: NDArray[np.floating]) -> float:
    """Where the parabola through three scores peaks, from the middle one; 0 if that is no peak."""
    before, middle, after = scores
    return float((after - before) / (4 * middle - 2 * before - 2 * after)) if middle > max(before, after) else 0.0


def _matches(parts: list[Planes]) -> NDArray[np.float64]:
    """Part × shift: each part's share in the correlation of the picture with itself, shifted along its rows.

    What is constant along a row is left out, since it matches at any shift.
    """
    width = parts[0].shape[2]
    varying = [(part - part.mean(2, keepdims=True)).reshape(-1, width) for part in parts]
    products = np.array([lines.T @ lines for lines in varying], np.float64)
    faint = 0.02 * sum(float(np.square(part).sum()) for part in parts) / width + 1e-6
    energy = products.diagonal(0, 1, 2).sum(0) + faint
    sums = np.array([products.trace(lag, 1, 2) for lag in range(width)]).T
    return sums / np.sqrt(energy.cumsum()[::-1] * energy[::-1].cumsum()[::-1])


def _continuation(matches: NDArray[np.float64]) -> NDArray[np.float64]:
    """How well the pattern's rhythm goes on across the wrap, for a tile of each width.

    Pixels that are d apart across the wrap were width - d apart in the photo, and should match as others d apart do.
    This reads the whole picture, so it tells one course from two where an overlap is too narrow to.
    """
    rhythms = matches * (np.arange(matches.shape[1]) > 3 * BLUR)
    agreement = np.sum([np.convolve(rhythm, rhythm)[: len(rhythm)] for rhythm in rhythms], 0)
    return agreement / np.sqrt(np.square(rhythms).sum() * np.square(matches).sum() + 1e-9)
