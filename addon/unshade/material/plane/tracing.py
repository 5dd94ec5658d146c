"""Following long straight lines, which fix a vanishing point far better than edgelets do.

A probe averages two strips, end to end along the supposed lines, and finds the shift at which they match.
"""

from dataclasses import replace

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ..perspective import Points
from .edgelets import Edgelets, Vector, centred, half_diagonal
from .vanishing import Family, fitted, is_far, towards, unit

PROBES = 130
STRIP, STRIP_SAMPLES, WINDOW = 44, 15, 40  # a strip's length in pixels and in samples, and its width
MOST_SHIFT = 4  # of a line from one strip to the next
LEAST_MATCH = 0.6  # the correlation between the two
CHANCE = 0.35  # probes that fit by accident, for each that matches and does not fit

OFFSETS = np.arange(WINDOW + 2 * MOST_SHIFT + 2) - (WINDOW + 1) / 2 - MOST_SHIFT
STEPS = ((np.arange(2 * STRIP_SAMPLES, dtype=np.float32) + 0.5) / STRIP_SAMPLES - 1) * STRIP
TAPER = np.hanning(WINDOW + 2)[1:-1] ** 0.5


def traced(grey: Planes, point: Vector) -> Family | None:
    """The long straight lines that run to about this point."""
    for tolerance in np.radians([3, 1.2]):
        if len((probes := _probe(grey, point)).weights) < 8:
            return None
        family = fitted(probes, fitted(probes, point, 2 * tolerance).point, tolerance)
        if not is_far(point := family.point):
            return None
    members = len(family.members.weights)
    return replace(family, purity=max(0, 1 - CHANCE * (len(probes.weights) - members) / max(members, 1)))


def _probe(grey: Planes, point: Vector) -> Edgelets:
    """All over the picture. Those whose strips match are returned, with the direction that they measured."""
    radius, spacing = half_diagonal(grey.shape), np.sqrt(grey.size / PROBES)
    y, x = (np.linspace(0.6 * WINDOW, side - 0.6 * WINDOW, max(2, round(side / spacing))) for side in grey.shape)
    centres = centred(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2), grey.shape)
    normals = unit(towards(point, centres)) @ [[0, 1], [-1, 0]]
    slopes, inside = _slopes(grey, point, centres[:, None] + normals[:, None] * OFFSETS[:, None] / radius)

    profile = slopes.mean(2)
    levels = (profile.cumsum(1) / 2).reshape(len(profile), -1, 8).mean(2)
    is_step = (np.abs(profile.sum(1)) > 0.55 * np.abs(profile).sum(1)) | (np.ptp(levels, axis=1) > 0.7)
    limit = 2 * np.sqrt(np.square(slopes).mean((1, 2), keepdims=True))  # so that one shadow's edge does not rule
    behind, ahead = np.moveaxis(slopes.clip(-limit, limit).reshape(*profile.shape, 2, -1).mean(3), 2, 0)
    match, shift, offset = _match(behind, ahead)

    # A strip that the frame cuts short has its middle nearer.
    middles = (inside * STEPS.reshape(2, -1)).sum(2) / (inside.sum(2) + 1e-9)
    places = centres + normals * offset[:, None] / radius
    directions = unit(unit(towards(point, places)) + normals * shift[:, None] / (np.diff(middles) + 1e-9))
    return Edgelets(places, directions, match**2, is_step)[(match > LEAST_MATCH) & (inside.mean(2).min(1) > 0.3)]


def _slopes(grey: Planes, point: Vector, starts: Points) -> tuple[Planes, Vector]:
    """The slope across the lines through `starts`, as probe × offset × step; and how much of each step is in view."""
    headings = unit(towards(point, starts)).astype(np.float32)
    pixels = (starts * half_diagonal(grey.shape) + np.array(grey.shape[::-1]) / 2 - 0.5).astype(np.float32)
    x, y = (pixels[..., axis, None] + headings[..., axis, None] * STEPS for axis in (0, 1))
    values = filters.sample(grey, x, y)
    is_inside = (x >= 0) & (x <= grey.shape[1] - 1) & (y >= 0) & (y <= grey.shape[0] - 1)
    slopes = (values[:, 2:] - values[:, :-2]) * (is_inside[:, 2:] & is_inside[:, :-2])
    return slopes, is_inside.mean(1).reshape(-1, 2, STRIP_SAMPLES)


def _match(behind: Planes, ahead: Planes) -> tuple[Vector, Vector, Vector]:
    """For each pair of profiles: their best correlation, its shift, and the offset at which most of their lines lie."""
    behind, ahead = behind[:, MOST_SHIFT:-MOST_SHIFT], np.lib.stride_tricks.sliding_window_view(ahead, WINDOW, 1)
    energy = behind**2 * TAPER
    matches = (ahead @ (behind * TAPER)[..., None])[..., 0]
    matches /= np.sqrt(energy.sum(1, keepdims=True) * (ahead**2 @ TAPER)) + WINDOW * 2e-5
    best = matches[:, 1:-1].argmax(1) + 1
    before, match, after = (matches[np.arange(len(best)), best + side] for side in (-1, 0, 1))
    shift = best - MOST_SHIFT + ((after - before) / (2 * (2 * match - before - after) + 1e-9)).clip(-1, 1)
    return match, shift, energy @ OFFSETS[MOST_SHIFT + 1 : -MOST_SHIFT - 1] / (energy.sum(1) + 1e-12)
