"""Taking a shadow's outline out of the maps: the step across it, and the halo along it."""

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ...imaging.encoding import Region
from .matte import Matte

STEP_REACH = 7.0  # pixels along the outline over which its step is measured
STEP_SWING = 0.8  # how far the step may differ from its mean, as a share of that
HALO_WIDTH = 3.0
HALO_STEPS, HALO_STRIDE = 6, 1.5  # how far the outline is followed, each way
HALO_LIMIT = 0.25  # a stronger line along the outline is taken for a joint


def without(shadow: Matte, planes: Planes, stroke: Region, periodic: bool) -> Planes:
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
        overall = filters.mean(agreement * trusted, steepness * trusted)
        other = np.square(rises - overall * down) + np.square(runs - overall * across)
        other = filters.blur(other[:1], sigma, periodic)[0]
        typical = np.median(other[stroke & (steepness >= 0.2 * steepness[stroke].max())])
        trusted = stroke / (1 + (other / (4 * typical + np.float32(1e-10))) ** 2)
    energy = steepness * trusted
    overall = filters.mean(agreement * trusted, energy)
    local = filters.spread(agreement * trusted - overall * energy, energy, reach, periodic)

    # The same measure beside the outline tells how much of its variation is the material's own.
    shift = round(4 * sigma), round(-3 * sigma)
    rises, runs = (np.roll(slope - overall * own, shift, (1, 2)) for slope, own in ((rises, down), (runs, across)))
    chance = filters.spread((rises * down + runs * across) * trusted, energy, reach, periodic)
    trust = 1 - filters.mean(chance**2 * energy, energy) / (filters.mean(local**2 * energy, energy) + 1e-12)
    limit = STEP_SWING * (np.abs(overall) + 0.05)
    return overall + (trust.clip(0, 1) * local).clip(-limit, limit)


def _halo(shadow: Matte, planes: Planes, limit: Planes, stroke: Region, periodic: bool) -> Planes:
    """What follows the outline: the median along it, less the median along the lines on either side."""
    slopes = np.stack(np.gradient(filters.blur(shadow.shade, HALO_WIDTH, periodic)))
    steepness = filters.blur(np.hypot(slopes[0], slopes[1]), 1.5, periodic) * (HALO_WIDTH * np.sqrt(2 * np.pi))
    weight, band = (3 * steepness - 0.6).clip(0, 1) * stroke, (steepness > 0.08) & stroke
    along, scatter = np.zeros_like(planes), np.zeros_like(planes)
    low, along[:, band], high = _quartiles_along(planes, slopes, band)
    scatter[:, band] = high - low
    beside = band * (1.02 - weight) ** 2
    halo = along - filters.spread(along * beside, beside, HALO_WIDTH, periodic)
    joint = filters.blur(np.square(halo / limit).max(0) * band, 2, periodic)
    halo = halo**3 / (halo**2 + scatter**2 / 12 + np.float32(1e-12))  # grain has a median too, by chance
    halo *= weight / (1 + (2 * joint) ** 2)
    return halo + _ripple(planes - halo, weight, stroke, periodic)


def _quartiles_along(planes: Planes, slopes: Planes, band: Region) -> Planes:
    """3 × planes × the band's pixels: of the values on the level line of `slopes` through each."""
    samples = [planes[:, band]]
    for stride in (HALO_STRIDE, -HALO_STRIDE):
        y, x = np.array(np.nonzero(band), np.float32)
        for _ in range(HALO_STEPS):
            down, across = filters.sample(slopes, x, y)
            scale = stride / (np.hypot(down, across) + 1e-6)
            y, x = y + across * scale, x - down * scale
            samples.append(filters.sample(planes, x, y))
    return np.moveaxis(np.sort(np.stack(samples, -1))[..., np.arange(1, 4) * HALO_STEPS // 2], -1, 0)


def _ripple(planes: Planes, weight: Planes, stroke: Region, periodic: bool) -> Planes:
    """The finest detail on the outline, as far as it exceeds that beside it. JPEG and sharpening leave it there."""
    fine, is_on, is_beside = planes - filters.blur(planes, 1, periodic), weight > 0.7, stroke & (weight == 0)
    if not (is_on.any() and is_beside.any()):
        return np.zeros_like(planes)
    found, usual = (
        np.quantile(np.abs(fine[:, region]), 0.75, 1)[:, None, None] + 1e-6 for region in (is_on, is_beside)
    )
    return (fine.clip(-3 * found, 3 * found) * (1 - usual / found).clip(0) * weight).astype(np.float32)
