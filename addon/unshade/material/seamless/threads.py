"""Keeping in step a pattern too fine for the guide to show, such as the threads of a cloth."""

import numpy as np

from ...pipeline.map_set import MapSet
from ..resizing import Shape, decode_finite, shape_of
from .warp import Shares, Warp

LINES = 48  # that are read at full size
LEEWAY = 1.5  # pixels of the guide
MATCHED = 0.4  # the correlation from which the pattern is taken to go on
LEAST = 0.601  # of a side


def in_step(maps: MapSet, warp: Warp, kept: tuple[float, float], guide: Shape) -> tuple[float, float]:
    """The shares of the height and the width that are kept, moved by a few pixels if such a pattern then matches."""
    (rows, columns), lines = shape_of(maps), (np.arange(LINES)[:, None] + 0.5) / LINES
    down = _read(maps, *warp.source(lines, (np.arange(rows) + 0.5) / rows))
    across = _read(maps, *warp.source((np.arange(columns) + 0.5) / columns, lines))
    return _matched(down, kept[0], guide[0]), _matched(across, kept[1], guide[1])


def _read(maps: MapSet, x: Shares, y: Shares) -> Shares:
    albedo = maps.pixels["albedo"]
    at = ((shares * side).astype(np.intp).clip(0, side - 1) for shares, side in zip((y, x), albedo.shape, strict=False))
    return decode_finite(albedo[*at, 0], maps.encodings["albedo"]).astype(np.float64)


def _matched(lines: Shares, kept: float, guide_side: int) -> float:
    side = lines.shape[1]
    if side < 2 * guide_side:
        return kept
    steps, leeway = np.diff(lines), round(LEEWAY * side / guide_side)
    lags = np.arange(max(round(kept * side) - leeway, int(LEAST * side) + 1), round(kept * side) + leeway + 1)
    pairs = [(steps[:, :-lag], steps[:, lag:]) for lag in lags]
    match = np.array([(a * b).sum() / np.sqrt(np.square(a).sum() * np.square(b).sum() + 1e-30) for a, b in pairs])
    best = (match - 0.05 * np.abs(lags - kept * side) / leeway).argmax()
    return float(lags[best] / side) if match[best] > MATCHED else kept
