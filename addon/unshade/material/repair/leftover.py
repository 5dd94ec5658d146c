"""What a shadow left behind in the maps: a step at its outline, a halo along it, weaker grain, and a broad stain."""

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ...imaging.encoding import Region
from . import matte
from .matte import Matte

STEP_REACH = 7.0  # pixels along the outline over which its step is measured
STEP_SWING = 0.8  # how far the step may differ from its mean, as a share of that
HALO_WIDTH = 3.0
HALO_STEPS, HALO_STRIDE = 6, 1.5  # how far the outline is followed, each way
HALO_LIMIT = 0.25  # a stronger line along the outline is taken for a joint
STAINS = ((1 / 3, 1), (1 / 8, 3))  # a size, in half widths of the stroke, and the variance to excuse, in usual ones
GRAIN_SIZE = 5.0
GRAIN_GAINS = (0.8, 1.5)


def correction(
    planes: Planes, colours: int, log_light: Planes, stroke: Region, around: Region, periodic: bool
) -> tuple[Planes, Planes]:
    """The gain and the offset that make `planes` under the stroke like those around it.

    The first `colours` planes are the log albedo, and the others are data.
    """
    reach = _half_width(stroke)
    weights = around.astype(np.float32)
    fixed, shade = planes, np.zeros_like(weights)
    if seen := matte.of_light(log_light, stroke, around, periodic):
        fixed, shade = _without(seen, fixed, stroke, periodic), seen.shade
    usual = filters.spread(planes * weights, weights, max(reach / 2, 8), periodic)
    if missed := matte.of_albedo((fixed - usual)[:colours], stroke, around, periodic):
        fixed, shade = _without(missed, fixed, stroke, periodic), np.maximum(shade, missed.shade)
    for size, excused in STAINS:
        fixed = fixed - _stain(fixed - usual, stroke, around, max(size * reach, 3), excused, periodic)

    broad = filters.blur(fixed, GRAIN_SIZE, periodic)
    gain: Planes = np.float32(1) + (_grain_gain(fixed - broad, colours, stroke & (shade > 0.9), around) - 1) * shade
    return gain, broad + gain * (fixed - broad - planes)


def _half_width(stroke: Region) -> float:
    """Area ÷ perimeter, times two: a disc's radius."""
    edges = np.count_nonzero(np.diff(stroke, axis=0)) + np.count_nonzero(np.diff(stroke, axis=1))
    return 2.5 * np.count_nonzero(stroke) / max(edges, 1)


def _without(shadow: Matte, planes: Planes, stroke: Region, periodic: bool) -> Planes:
    step = _step(shadow, planes, stroke, periodic)
    left = step * shadow.shade
    left += _halo(shadow, planes - left, HALO_LIMIT + np.abs(step) / 6, stroke, periodic)
    # Where the shadow runs on past the stroke, the change must die away, or the stroke's own outline would show.
    rim = ((filters.blur(stroke.astype(np.float32), 1.5, periodic) > 0.02) & ~stroke).astype(np.float32)
    return planes - (left - filters.spread(left * rim, rim, 2.1, periodic)) * stroke


def _step(shadow: Matte, planes: Planes, stroke: Region, periodic: bool) -> Planes:
    """How much each plane changes across the outline, carried smoothly inwards.

    It is the regression of the planes' gradients on the matte's, so a joint that crosses the outline does not count.
    """
    sigma, reach = 2 + shadow.penumbra / 2, STEP_REACH + 2 * shadow.penumbra
    shade = filters.blur(shadow.shade, sigma, periodic)
    (down, across), (rises, runs) = np.gradient(shade), np.gradient(filters.blur(planes, sigma, periodic), axis=(1, 2))
    steepness, agreement = down**2 + across**2, rises * down + runs * across
    trusted = stroke.astype(np.float32)
    for _ in range(2):
        # A joint that runs along the outline is no step, and would be taken for one.
        overall = _mean(agreement * trusted, steepness * trusted)
        other = np.square(rises - overall * down) + np.square(runs - overall * across)
        other = filters.blur(other[:1], sigma, periodic)[0]
        typical = np.median(other[stroke & (steepness >= 0.2 * steepness[stroke].max())])
        trusted = stroke / (1 + (other / (4 * typical + np.float32(1e-10))) ** 2)
    energy = steepness * trusted
    overall = _mean(agreement * trusted, energy)
    local = filters.spread(agreement * trusted - overall * energy, energy, reach, periodic)

    # The same measure beside the outline tells how much of its variation is the material's own.
    shift = round(4 * sigma), round(-3 * sigma)
    rises, runs = (np.roll(slope - overall * own, shift, (1, 2)) for slope, own in ((rises, down), (runs, across)))
    chance = filters.spread((rises * down + runs * across) * trusted, energy, reach, periodic)
    trust = 1 - _mean(chance**2 * energy, energy) / (_mean(local**2 * energy, energy) + 1e-12)
    limit = STEP_SWING * (np.abs(overall) + 0.05)
    return overall + (trust.clip(0, 1) * local).clip(-limit, limit)


def _halo(shadow: Matte, planes: Planes, limit: Planes, stroke: Region, periodic: bool) -> Planes:
    """The detail that follows the outline: its median along each level line of the matte."""
    near = filters.blur(shadow.shade, HALO_WIDTH, periodic)
    steepness = filters.blur(np.hypot(*np.gradient(near)), 1.5, periodic) * (HALO_WIDTH * np.sqrt(2 * np.pi))
    weight = (3 * steepness - 0.6).clip(0, 1) * stroke
    rows, columns = np.nonzero(weight)
    detail = planes - filters.spread(planes * (1.02 - weight), 1.02 - weight, HALO_WIDTH, periodic)
    slopes = np.stack(np.gradient(filters.blur(shadow.shade, 2, periodic)))
    samples = [detail[:, rows, columns]]
    for stride in (HALO_STRIDE, -HALO_STRIDE):
        y, x = rows.astype(np.float32), columns.astype(np.float32)
        for _ in range(HALO_STEPS):
            down, across = filters.sample(slopes, x, y)
            scale = stride / (np.hypot(down, across) + 1e-6)
            y, x = y + across * scale, x - down * scale
            samples.append(filters.sample(detail, x, y))
    halo = np.zeros_like(planes)
    low, middle, high = np.moveaxis(
        np.sort(np.stack(samples, -1))[..., HALO_STEPS // 2 :: HALO_STEPS // 2][..., :3], -1, 0
    )
    halo[:, rows, columns] = middle**3 / (
        middle**2 + (high - low) ** 2 / 12 + 1e-12
    )  # grain has a median too, by chance
    return halo * weight / (1 + np.square(halo / limit).max(0) ** 2)


def _stain(deviation: Planes, stroke: Region, around: Region, sigma: float, excused: float, periodic: bool) -> Planes:
    """The part of the deviation that is broader than `sigma`, as far as it exceeds what the surroundings show."""
    inside, outside = stroke.astype(np.float32), around.astype(np.float32)
    stain = filters.blur(deviation, sigma, periodic)
    usual = excused * _mean(stain**2 * outside, outside) + np.float32(1e-12)
    overall = 1 - usual / (_mean(stain**2 * inside, inside) + np.float32(1e-12))
    taper = (2.5 * filters.blur(inside, sigma / 2, periodic) - 1.3).clip(0, 1)
    return stain * np.maximum(overall, stain**2 / (stain**2 + 3 * usual)) * taper


def _grain_gain(grain: Planes, colours: int, shaded: Region, around: Region) -> Planes:
    """For each plane. The albedo's share one, or its hue would change."""
    if shaded.sum() < (4 * GRAIN_SIZE) ** 2:
        return np.ones((len(grain), 1, 1), np.float32)
    wanted, found = (np.abs(grain[:, region]).mean(1) + 1e-4 for region in (around, shaded))
    gains = wanted / found
    gains[:colours] = wanted[:colours].sum() / found[:colours].sum()
    return gains.clip(*GRAIN_GAINS)[:, None, None]


def _mean(weighted: Planes, weights: Planes) -> Planes:
    return weighted.sum((1, 2), keepdims=True) / (weights.sum() + np.float32(1e-12))
