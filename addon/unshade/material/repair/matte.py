"""Finding the outline of a shadow, or of what is left of one, under a rough stroke."""

from dataclasses import dataclass

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ...imaging.encoding import Region

MEDIAN_RADII = (2, 4, 8, 14)  # the least one that hides the joints and crevices around the stroke is used
PENUMBRAS = (0.8, 1.5, 3.0, 6.0, 12.0)  # standard deviations, in pixels
FAINTEST_SHADOW = 0.2  # in log light
FAINTEST_TINT = 2.5  # in standard deviations of the surroundings
COMMON = 0.08  # of the surroundings
LEAST_SHARE = 0.04  # of the stroke that a shadow covers


@dataclass(frozen=True)
class Matte:
    shade: Planes
    """Height × width: 0 in the light, and 1 in the shadow."""
    penumbra: float
    """How soft its edge is, as the standard deviation of a blur."""


def of_light(log_light: Planes, stroke: Region, around: Region, periodic: bool) -> Matte | None:
    """The shadow that the network saw. Its outline shows far more clearly in the light than in the albedo."""
    darkness = np.float32(np.quantile(log_light[stroke | around], 0.8)) - log_light
    return _matte(darkness, stroke, around, periodic, FAINTEST_SHADOW)


def of_albedo(colour: Planes, usual: Planes, stroke: Region, around: Region, periodic: bool) -> Matte | None:
    """The shadow or tint that it missed, from the log albedo and what the surroundings suggest.

    The colours are weighed by Fisher's discriminant, which is blind to the ways in which the material itself varies.
    """
    smooth = filters.blur(colour, 1.5, periodic)
    deviation = smooth - usual
    scatter = deviation[:, around] @ deviation[:, around].T / around.sum()
    scatter += (0.003 * np.trace(scatter) + 1e-6) * np.eye(len(scatter))
    weights = np.linalg.solve(scatter, deviation[:, stroke].mean(1))
    weights = (weights / (np.sqrt(weights @ scatter @ weights) + 1e-20)).astype(np.float32)
    found = _matte(np.tensordot(weights, colour - usual, 1), stroke, around, periodic, FAINTEST_TINT)
    if found is None or not (inside := stroke & (found.shade > 0.5)).any():
        return None
    # A colour that is common outside the stroke is a second material, and no flaw.
    distances = np.abs(weights @ smooth[:, around] - np.median(weights @ smooth[:, inside]))
    return found if np.mean(distances < np.median(weights @ deviation[:, inside]) / 4) < COMMON else None


def _matte(score: Planes, stroke: Region, around: Region, periodic: bool, faintest: float) -> Matte | None:
    """From a score that is about 0 in the light, and at least `faintest` in the shadow."""
    painted = filters.blur(score, 2, periodic)[stroke]
    depth = np.quantile(painted, 0.9)
    if depth < faintest:
        return None
    for _ in range(4):
        depth = np.median(painted[painted > depth / 2])
    if depth < faintest:
        return None
    score = score / np.float32(depth)

    # The median's range is a little wider than 0 to 1, so that noise is not clipped on one side only.
    outlines: list[Region] = []
    for radius in MEDIAN_RADII:
        outlines.append(filters.median(score / 2 + 0.25, radius) > 0.5)
        if outlines[-1][around].mean() < 0.005:
            break
    false_alarms = np.array([outline[around].mean() for outline in outlines])
    choice = int(np.argmax(false_alarms < false_alarms.min() + 0.01))
    inside = outlines[choice]
    if inside[stroke].mean() < LEAST_SHARE + 2 * false_alarms[choice]:
        return None

    clipped = score.clip(-0.5, 1.5)
    shades = [filters.blur(inside.astype(np.float32), penumbra, periodic) for penumbra in PENUMBRAS]
    best = int(np.argmin([np.square(shade - clipped)[stroke].mean() for shade in shades]))
    shade = shades[best]
    # Where the ground is plain, the score itself is the better account of the penumbra.
    noise = np.median(np.abs(score - shade)[stroke])
    near = filters.blur(shade, PENUMBRAS[best] + 1, periodic)
    trust = np.minimum(12 * near * (1 - near), 1) / np.float32(1 + (noise / 0.08) ** 2)
    return Matte(shade + trust * (filters.median(score, 1) - shade), PENUMBRAS[best])
