"""Fits a sun and a sky to a scan's colours.

    light = sun × exposure to it + Σ patch of sky × exposure to it + bounce + flat

The flat term is light that casts no shade. It is all there is on a scan that has been de-lit already.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import numpy as np

from ..imaging import parallel
from .ambient import PATCHES
from .pairs import Pairs, inliers, loss, metric
from .scan import Flags, Floats, Indices, directions, grey, perpendiculars, unit
from .surface import Surface

CANDIDATES, STARTS, APART = 120, 3, np.cos(np.radians(30))
STEPS, MOST_MOVES = ((8, 4, 2), (2, 1, 0.5, 0.25)), 5  # in degrees, between fits of the strengths
WIDE_TOLERANCE = 50
WIDTHS = (0, 1.5, 4, 9, 18, 36)
EVIDENCE = 3000  # independent observations that the pairs count as, against the priors
SUN, SKY, FLAT = 0, slice(1, -1), -1  # the rows of the strengths
TERMS = len(PATCHES) + 2
FIRST_GUESS = np.array([[0.7] * 3, *[[0.25] * 3] * len(PATCHES), [0.1] * 3], np.float32)
AXES = np.array([[0, 0, 1], [0, 0, -1], [0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0]], np.float32)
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
        if not self.width:
            return surface.exposed(nodes, self.direction)
        count = int(min(1 + 3 * self.width, 24))
        disc = directions(2 * count)[:count]  # a hemisphere, which is flattened below to a disc of even density
        disc = unit(disc[:, :2]) * np.sqrt(1 - disc[:, 2:]) * np.float32(np.tan(np.radians(self.width / 2)))
        towards = unit(self.direction + disc @ perpendiculars(self.direction))
        return reduce(np.add, parallel.results(partial(surface.exposed, nodes), towards)) / np.float32(count)

    def moved(self, degrees: float) -> list["Daylight"]:
        across = perpendiculars(self.direction) * np.float32(np.radians(degrees))
        return [replace(self, direction=unit(self.direction + step)) for step in (*across, *-across)]

    def on_card(self, typical: float) -> Floats:
        """The light on a level card. Where that is less than `typical`, the scan is tipped: take the best side."""
        facing = np.maximum(AXES @ PATCHES.T, 0).astype(np.float32)
        cards = self.ambient(
            facing / facing.sum(1, keepdims=True), np.maximum(AXES @ self.direction, 0)[:, None] * self.sun
        )
        return cards[0 if grey(cards[0]) > 0.7 * typical else grey(cards).argmax()]  # type: ignore[no-any-return]

    def ambient(self, sky: Floats, bounce: Floats) -> Floats:
        """All but the direct sun."""
        return sky @ self.strengths[SKY] + bounce + self.strengths[FLAT]


def fit(surface: Surface, pairs: Pairs, sky: Floats, bounce: Floats, is_open: Flags) -> Daylight:
    """The arrays are for the pairs' nodes. `is_open` is false where something that was not scanned hides the sun."""

    def exposure(daylight: Daylight) -> Floats:
        return daylight.exposure(surface, pairs.nodes) * is_open

    def best(choices: list[Daylight]) -> Daylight:
        residuals = [
            pairs.residuals(each.ambient(sky, bounce) + exposure(each)[:, None] * each.sun) for each in choices
        ]
        matrix = metric(residuals[0])
        return choices[int(np.argmin([loss(each, matrix) for each in residuals]))]

    def with_strengths(daylight: Daylight, tolerance: float = 1) -> Daylight:
        exposures = np.column_stack([exposure(daylight), sky, np.ones(len(sky), np.float32)])
        return replace(daylight, strengths=_strengths(pairs, exposures, bounce, daylight.strengths, tolerance))

    # Only the few pairs across an unscanned shadow's edge tell its depth, and they start as outliers.
    tolerance = 1 if is_open.all() else WIDE_TOLERANCE
    daylight = best([with_strengths(each, tolerance) for each in _likely_suns(pairs, sky, exposure)])
    for steps in STEPS:  # a compass search: shadows' edges give no gradient
        daylight = with_strengths(daylight)
        for step in steps:
            for _ in range(MOST_MOVES):
                before, daylight = daylight, best([daylight, *daylight.moved(step)])
                if daylight is before:
                    break
    return with_strengths(best([replace(daylight, width=width) for width in WIDTHS]))


def _likely_suns(pairs: Pairs, sky: Floats, exposure: Callable[[Daylight], Floats]) -> Iterator[Daylight]:
    """Those, well apart, whose shading is best correlated with the brightness beyond what occlusion explains."""
    brightness, occlusion = grey(pairs.ratios), 0.1 + 0.3 * sky.sum(1)
    usual = 3 * np.median(np.abs(brightness)) + 0.01  # steps saturate here, so that an edge of paint has little say

    def steps(light: Floats) -> Floats:
        return np.tanh(pairs.across(np.log(light)) / usual)  # type: ignore[no-any-return]

    def correlation(daylight: Daylight) -> float:
        shading = steps(occlusion + exposure(daylight))
        shading -= occluded * (shading @ occluded)
        return float(shading @ brightness / (np.linalg.norm(shading) + 1))

    brightness, occluded = np.tanh(brightness / usual), unit(steps(occlusion))
    suns = sorted((Daylight(direction, 0, FIRST_GUESS) for direction in directions(CANDIDATES)), key=correlation)
    for _ in range(STARTS):
        yield (sun := suns[-1])
        suns = [other for other in suns if other.direction @ sun.direction < APART]


def _strengths(pairs: Pairs, exposures: Floats, bounce: Floats, strengths: Floats, tolerance: float) -> Floats:
    """Reweighted Gauss-Newton on their logarithms, which keeps them positive."""
    precision, expected = _prior()
    for _ in range(6):
        light = exposures @ strengths + bounce
        residuals = pairs.residuals(light)
        matrix = metric(residuals)
        weights = EVIDENCE / len(residuals) * inliers(residuals, matrix / tolerance) ** 2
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
