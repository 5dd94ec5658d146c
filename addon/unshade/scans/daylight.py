"""Fits a sun and a sky to a scan's colours.

    light = sun × exposure to it + Σ patch of sky × exposure to it + bounce + flat

The flat term is light that casts no shade. It is all there is on a scan that has been de-lit already.
"""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ..imaging import parallel
from .ambient import PATCHES
from .pairs import Pairs, inliers, loss, metric
from .scan import Floats, Indices, directions, grey, perpendiculars, unit
from .surface import Surface

CANDIDATES = 160
WIDTHS = (0, 1.5, 4, 9, 18, 36)
EVIDENCE = 3000  # independent observations that the pairs count as, against the priors
SUN, SKY, FLAT = 0, slice(1, -1), -1  # the rows of the strengths
TERMS = len(PATCHES) + 2
WARM = np.array([0.55, 0.1, -0.65]) / np.linalg.norm([0.55, 0.1, -0.65])  # how a sun's colour differs from a sky's
# The priors' deviations, in logarithms.
SKY_UNEVENNESS, SKY_TINT, SUN_WARMTH, SUN_TINT, LEVEL = 1.5, 0.2, 0.5, 0.03, 0.7


@dataclass(frozen=True)
class Daylight:
    direction: Floats
    """Towards the sun."""
    width: float
    """Of the sun, in degrees. Haze widens it, and so does its movement while the photos were taken."""
    strengths: Floats
    """Terms × RGB, in units in which the scan's colours ÷ the light are its albedo."""

    @property
    def sun(self) -> Floats:
        return self.strengths[SUN]

    def exposure(self, surface: Surface, nodes: Indices | slice) -> Floats:
        """The cosine towards the sun, times the share of its disc that is in sight."""
        count = int(min(1 + 3 * self.width, 32))
        disc = directions(2 * count)[:count]  # a hemisphere, which is flattened below to a disc of even density
        disc = unit(disc[:, :2]) * np.sqrt(1 - disc[:, 2:]) * np.float32(np.tan(np.radians(self.width / 2)))
        towards = unit(self.direction + disc @ perpendiculars(self.direction))
        return sum(parallel.results(partial(surface.exposed, nodes), towards)) / np.float32(count)

    def ambient(self, sky: Floats, bounce: Floats) -> Floats:
        """All but the direct sun."""
        return sky @ self.strengths[SKY] + bounce + self.strengths[FLAT]


def fit(surface: Surface, pairs: Pairs, sky: Floats, bounce: Floats) -> Daylight:
    """`sky` and `bounce` are those of the pairs' nodes."""
    direction = _rough_direction(surface, pairs, sky)
    daylight = Daylight(direction, 0, np.float32([[0.7] * 3, *[[0.25] * 3] * len(PATCHES), [0.1] * 3]))
    for steps in ((8, 4, 2), (2, 1, 0.5, 0.25), ()):
        if not steps:
            daylight = _widened(surface, pairs, daylight, daylight.ambient(sky, bounce))
        exposures = np.column_stack([daylight.exposure(surface, pairs.nodes), sky, np.ones_like(sky[:, 0])])
        daylight = replace(daylight, strengths=_strengths(pairs, exposures, bounce, daylight.strengths))
        daylight = _aimed(surface, pairs, daylight, daylight.ambient(sky, bounce), steps)
    return daylight


def _rough_direction(surface: Surface, pairs: Pairs, sky: Floats) -> Floats:
    """The candidate whose shading is best correlated with the brightness, beyond what the sky's occlusion explains."""
    occlusion = 0.1 + 0.3 * sky.sum(1)
    ratios, candidates = np.tanh(grey(pairs.ratios)), directions(CANDIDATES)

    def score(direction: Floats) -> float:
        shading = np.tanh(pairs.across(np.log(occlusion + surface.exposed(pairs.nodes, direction))))
        return float(shading @ ratios / (np.linalg.norm(shading) + 1e-9))

    return max(candidates, key=score)


def _aimed(surface: Surface, pairs: Pairs, daylight: Daylight, ambient: Floats, steps: tuple[float, ...]) -> Daylight:
    """A compass search, by steps in degrees. Shadows' edges give no gradient."""

    def residuals(direction: Floats) -> Floats:
        return pairs.residuals(ambient + surface.exposed(pairs.nodes, direction)[:, None] * daylight.sun)

    best = daylight.direction
    matrix = metric(residuals(best))
    least = loss(residuals(best), matrix)
    for step in steps:
        for _ in range(6):
            across = perpendiculars(best) * np.float32(np.radians(step))
            around = unit(best + np.concatenate([across, -across]))
            losses = [loss(residuals(direction), matrix) for direction in around]
            if min(losses) >= least:
                break
            best, least = around[np.argmin(losses)], min(losses)
    return replace(daylight, direction=best)


def _widened(surface: Surface, pairs: Pairs, daylight: Daylight, ambient: Floats) -> Daylight:
    suns = [replace(daylight, width=width) for width in WIDTHS]
    residuals = [pairs.residuals(ambient + sun.exposure(surface, pairs.nodes)[:, None] * sun.sun) for sun in suns]
    matrix = metric(residuals[0])
    return suns[int(np.argmin([loss(each, matrix) for each in residuals]))]


def _strengths(pairs: Pairs, exposures: Floats, bounce: Floats, strengths: Floats) -> Floats:
    """Reweighted Gauss-Newton on their logarithms, which keeps them positive."""
    precision, expected = _prior()
    for _ in range(6):
        light = exposures @ strengths + bounce
        residuals = pairs.residuals(light)
        matrix = metric(residuals)
        weights = EVIDENCE / len(residuals) * inliers(residuals, matrix) ** 2
        shares = np.hstack([exposures * strengths[:, channel] / light[:, channel, None] for channel in range(3)])
        jacobian = pairs.across(shares) * np.sqrt(weights)[:, None]  # pairs × (channel, term)
        hessian = (jacobian.T @ jacobian) * np.kron(matrix, np.ones((TERMS, TERMS)))
        pull = (residuals @ matrix) * np.sqrt(weights)[:, None]
        gradient = (pull.T @ jacobian).reshape(3, 3, TERMS)[range(3), range(3)].ravel()
        logarithm = np.log(strengths).T.ravel()
        step = np.linalg.solve(hessian + precision, gradient - precision @ (logarithm - expected))
        step /= max(1, np.abs(step).max() / 1.5)
        strengths = np.exp(logarithm + step).reshape(3, TERMS).T.astype(np.float32)
    return strengths


@cache
def _prior() -> tuple[Floats, Floats]:
    """A Gaussian over the log strengths, as its precision and mean.

    The sky is smooth, and differs from the sun along daylight's line of colours. So moss is not taken for green light.
    """
    alike = np.exp(2 * (PATCHES @ PATCHES.T - 1)) + 0.1 * np.eye(len(PATCHES))
    sky, sun, flat = np.zeros((3, TERMS, TERMS))
    sky[SKY, SKY], sun[SUN, SUN], flat[FLAT, FLAT] = alike, 1, 1
    everything, white, warm = np.ones((TERMS, TERMS)), np.ones((3, 3)), np.outer(WARM, WARM)
    covariance = (
        np.kron(white, SKY_UNEVENNESS**2 * sky + 2.0**2 * sun + 4.0**2 * flat + LEVEL**2 * everything)
        + np.kron(warm, SKY_TINT**2 * sky + SUN_WARMTH**2 * sun)
        + np.kron(np.eye(3), SUN_TINT**2 * (sky + sun + everything) + 1e-4 * flat)
    )
    expected = np.tile(np.log([0.5, *[0.25] * len(PATCHES), 0.05]), 3)
    return np.linalg.inv(covariance), expected
