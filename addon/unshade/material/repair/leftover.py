"""What a shadow left behind in the maps: a step at its outline, a halo along it, weaker grain, and a broad stain."""

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ...imaging.encoding import Region
from . import matte
from .matte import Matte

EXPLAINED = 0.2  # a shadow that fills this much of a stroke is what the stroke is about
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

    The first `colours` planes are the log albedo, brightness first, and the others are data.
    """
    reach = _half_width(stroke)
    weights = around.astype(np.float32)
    fixed, shade = planes, np.zeros_like(weights)
    if seen := matte.of_light(log_light, stroke, around, periodic):
        fixed, shade = _without(seen, fixed, stroke, periodic), seen.shade
    is_explained = shade[stroke].mean() > EXPLAINED
    usual = filters.spread(planes * weights, weights, max(reach / 2, 8), periodic)
    missed = matte.of_albedo((fixed - usual)[:colours], stroke, around, periodic)
    # Once the shadow itself is gone, what has no edge to speak of is the material's own colour, or a stain.
    if missed and not (is_explained and missed.penumbra == matte.PENUMBRAS[-1]):
        fixed, shade = _without(missed, fixed, stroke, periodic), np.maximum(shade, missed.shade)
    natural = planes - filters.spread(planes * weights, weights, max(2 * reach, 16), periodic)
    stained = stroke
    if seen and is_explained:
        # The lit ground that the stroke also covers is sound, and a nearer guide than what lies around it.
        stained = stroke & (filters.blur(shade, 4 + seen.penumbra, periodic) > 0.05)
        sound = (around | stroke & ~stained).astype(np.float32)
        usual = filters.spread(fixed * sound, sound, max(reach / 6, 8), periodic)
    for size, excused in STAINS:
        fixed = fixed - _stain(fixed - usual, natural, stained, around, max(size * reach, 3), excused, periodic)

    broad = filters.blur(fixed, GRAIN_SIZE, periodic)
    gain: Planes = np.float32(1) + (_grain_gain(fixed - broad, stroke & (shade > 0.9), around) - 1) * shade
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
    halo *= weight / (1 + np.square(halo / limit).max(0) ** 2)
    return halo + _ripple(planes - halo, weight, stroke, periodic)


def _ripple(planes: Planes, weight: Planes, stroke: Region, periodic: bool) -> Planes:
    """The finest detail on the outline, as far as it exceeds that beside it. JPEG and sharpening leave it there."""
    fine, is_on, is_beside = planes - filters.blur(planes, 1, periodic), weight > 0.7, stroke & (weight == 0)
    if not (is_on.any() and is_beside.any()):
        return np.zeros_like(planes)
    found, usual = (
        np.quantile(np.abs(fine[:, region]), 0.75, 1)[:, None, None] + 1e-6 for region in (is_on, is_beside)
    )
    return (fine.clip(-3 * found, 3 * found) * (1 - usual / found).clip(0) * weight).astype(np.float32)


def _stain(
    deviation: Planes, natural: Planes, stroke: Region, around: Region, sigma: float, excused: float, periodic: bool
) -> Planes:
    """The part of the deviation that is broader than `sigma`, as far as it exceeds the surroundings' `natural` one."""
    inside, outside = stroke.astype(np.float32), around.astype(np.float32)
    stain = filters.blur(deviation, sigma, periodic)
    usual = excused * _mean(filters.blur(natural * outside, sigma, periodic) ** 2 * outside, outside) + np.float32(
        1e-12
    )
    overall = 1 - usual / (_mean(stain**2 * inside, inside) + np.float32(1e-12))
    taper = (2.5 * filters.blur(inside, sigma / 2, periodic) - 1.3).clip(0, 1)
    return stain * np.maximum(overall, stain**2 / (stain**2 + 3 * usual)) * taper


def _grain_gain(grain: Planes, shaded: Region, around: Region) -> Planes:
    """For each plane: a shadow flattens the contrast, and the relief that the network reads from it."""
    if shaded.sum() < (4 * GRAIN_SIZE) ** 2:
        return np.ones((len(grain), 1, 1), np.float32)
    wanted, found = (np.abs(grain[:, region]).mean(1) + 1e-4 for region in (around, shaded))
    return (wanted / found).clip(*GRAIN_GAINS)[:, None, None]


def _mean(weighted: Planes, weights: Planes) -> Planes:
    return weighted.sum((1, 2), keepdims=True) / (weights.sum() + np.float32(1e-12))
