"""Levelling courses that slope, fan out or sag a little, so that they meet again across the wrap."""

import numpy as np
from numpy.typing import NDArray

from ...imaging.colour import Planes
from .guide import BRIGHTNESS, SLOPE_DOWN
from .repeats import vertex

KNOTS = 9
STRIPS = 12
STEEPEST = 0.08  # the most that a course falls from one side to the other, as a share of the height
COHERENT = 0.12  # the correlation between strips from which lines are taken for courses
MATCHED = 0.3  # and that between the two sides of an overlap, from which a pattern is taken to go on
GAIN = 0.045  # the least gain in either that is worth resampling for
UNEVEN = 0.015  # the most that single courses are moved to meet, as a share of the height


def fall(guide: Planes) -> NDArray[np.float64]:
    """How far the courses at each knot fall across the picture, as a share of its height; 0 if there are none.

    They are taken to be straight, and to fan out evenly as in perspective. The profiles of upright strips add up best
    along them.
    """
    rows, columns = guide.shape[1:]
    edges = _level_edges(guide)
    starts = np.arange(STRIPS) * columns // STRIPS
    profiles = np.add.reduceat(edges, starts, 2).transpose(2, 1, 0)  # strip, row, plane
    profiles = profiles - profiles.mean(1, keepdims=True)
    falls = np.arange(-int(STEEPEST * rows), int(STEEPEST * rows) + 1)
    at = np.arange(rows) + np.multiply.outer(falls, (np.arange(STRIPS) + 0.5) / STRIPS - 0.5)[..., None]
    strip, row, part = np.arange(STRIPS)[:, None], np.floor(at).astype(np.intp), (at % 1).astype(np.float32)[..., None]
    padded = np.pad(profiles, [(0, 0), (0, rows), (0, 0)])  # zeros past both ends
    moved = padded[strip, row] * (1 - part) + padded[strip, row + 1] * part  # fall, strip, row, plane
    energy = np.einsum("fsrp,fsrp->fr", moved, moved) @ _windows(rows)
    together = np.square(moved.sum(1)).sum(2) @ _windows(rows)
    coherence = (together - energy) / ((STRIPS - 1) * (energy + 0.1 * energy.mean() + 1e-6))  # fall, knot
    at_top, at_bottom = np.indices((len(falls), len(falls)))
    lines = np.linspace(at_top, at_bottom, KNOTS, axis=-1).reshape(-1, KNOTS)
    scores = np.mean([np.interp(lines[:, k], np.arange(len(falls)), coherence[:, k]) for k in range(KNOTS)], 0)
    if scores.max() < max(COHERENT, coherence[len(falls) // 2].mean() + GAIN):
        return np.zeros(KNOTS)
    return (lines[scores.argmax()] + falls[0]) / rows


def unevenness(guide: Planes, period: int) -> NDArray[np.float64]:
    """How much lower, in rows, the pattern at each knot comes again after `period` columns; 0 if it does not."""
    rows, planes = guide.shape[1], _level_edges(guide)
    first, second = planes[..., :-period], planes[..., period:]
    reach, windows = max(2, int(UNEVEN * rows)), _windows(rows)
    shifts = np.arange(-reach, reach + 1)
    padded = np.pad(second, [(0, 0), (reach, reach), (0, 0)], "edge")
    products = np.array([np.einsum("prc,prc->r", first, padded[:, reach + shift :][:, :rows]) for shift in shifts])
    energies = [np.einsum("prc,prc->r", side, side) @ windows for side in (first, second)]
    match = (products @ windows / (np.sqrt(energies[0] * energies[1]) + 1e-6)).T  # knot, shift
    bends = 0.3 * np.square((shifts[:, None] - shifts) / reach)
    totals = match - 0.02 * np.abs(shifts) / reach
    for knot in range(1, KNOTS):
        totals[knot] += (totals[knot - 1] - bends).max(1)
    path = np.full(KNOTS, totals[-1].argmax())
    for knot in range(KNOTS - 1, 0, -1):
        path[knot - 1] = (totals[knot - 1] - bends[path[knot]]).argmax()
    if match[np.arange(KNOTS), path].mean() < max(MATCHED, match[:, reach].mean() + GAIN):
        return np.zeros(KNOTS)
    padded = np.pad(match, [(0, 0), (1, 1)], "edge")
    return shifts[path] + np.array([vertex(scores[at : at + 3]) for scores, at in zip(padded, path, strict=True)])


def _level_edges(guide: Planes) -> Planes:
    """The edges that run along the rows, with their sign and without."""
    edges = np.gradient(guide[[BRIGHTNESS, SLOPE_DOWN]], axis=1)
    edges = (edges[..., 1:-1, :] * 2 + edges[..., 2:, :] + edges[..., :-2, :]) / 4
    edges = np.pad(edges, [(0, 0), (1, 1), (0, 0)])
    return np.concatenate([edges, np.abs(edges) - np.abs(edges).mean((1, 2), keepdims=True)])


def _windows(rows: int) -> NDArray[np.float32]:
    """Row × knot: how much each row belongs to each knot."""
    distances = np.linspace(0, KNOTS - 1, rows)[:, None] - np.arange(KNOTS)
    return np.maximum(1 - np.abs(distances), 0).astype(np.float32)
