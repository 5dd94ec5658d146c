"""What a shadow left behind in the maps: a step at its outline, a halo along it, weaker grain, and a broad stain."""

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from ...imaging.encoding import Region
from . import matte, outline

EXPLAINED = 0.2  # a shadow that fills this much of a stroke is what the stroke is about
STAINS = ((1 / 3, 1), (1 / 8, 3))  # a size, in half widths of the stroke, and the variance to excuse, in usual ones
MATERIAL_AXES = np.array([0.6, 2, 3], np.float32)  # light changes the brightness more than the hue
OTHER_MATERIAL = 0.4  # the least distance on those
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
        fixed, shade = outline.without(seen, fixed, stroke, periodic), seen.shade
    is_explained = shade[stroke].mean() > EXPLAINED
    usual = filters.spread(planes[:colours] * weights, weights, max(reach / 2, 8), periodic)
    missed = matte.of_albedo(fixed[:colours], usual, stroke, around, periodic)
    # Once the shadow itself is gone, what has no edge to speak of is the material's own colour, or a stain.
    if missed and not (is_explained and missed.penumbra == matte.PENUMBRAS[-1]):
        fixed, shade = outline.without(missed, fixed, stroke, periodic), np.maximum(shade, missed.shade)
    stained, vicinity = stroke, reach / 2
    if seen and is_explained:
        # The lit ground that the stroke also covers is sound, and a nearer guide than what lies around it.
        stained, vicinity = stroke & (filters.blur(shade, 4 + seen.penumbra, periodic) > 0.05), reach / 6
    sound = (around | stroke) & ~stained
    alike = _likeness(fixed[:colours], stained, sound, periodic)
    fixed = _without_stains(fixed, stained * alike, sound * alike, reach, vicinity, periodic)

    broad = filters.blur(fixed, GRAIN_SIZE, periodic)
    gain: Planes = (
        np.float32(1)
        + (_grain_gain(fixed - broad, stroke & (shade > 0.9) & (alike > 0.5), around & (alike > 0.5)) - 1)
        * shade
        * alike
    )
    return gain, broad + gain * (fixed - broad - planes)


def _half_width(stroke: Region) -> float:
    """From its area and its perimeter; for a disc, the radius."""
    edges = np.count_nonzero(np.diff(stroke, axis=0)) + np.count_nonzero(np.diff(stroke, axis=1))
    return 2.5 * np.count_nonzero(stroke) / max(edges, 1)


def _likeness(colour: Planes, stained: Region, sound: Region, periodic: bool) -> Planes:
    """1 on the stroke's main material and 0 on another, so that the grass beside a path does not turn it green."""
    colour = filters.blur(colour, 6, periodic) * MATERIAL_AXES[: len(colour), None, None]
    distance = np.linalg.norm(colour - np.median(colour[:, stained], 1)[:, None, None], axis=0)
    return 1 / (1 + (distance / np.float32(max(OTHER_MATERIAL, 3 * np.quantile(distance[sound], 0.25)))) ** 8)


def _without_stains(
    planes: Planes, stained: Planes, sound: Planes, reach: float, vicinity: float, periodic: bool
) -> Planes:
    """Broad deviations from the sound ground within `vicinity` go, as far as they exceed that ground's own."""
    usual, level = (filters.spread(planes * sound, sound, max(sigma, 8), periodic) for sigma in (vicinity, 2 * reach))
    natural, both = (planes - level) * sound, stained + sound
    for size, excused in STAINS:
        sigma = max(size * reach, 3)
        stain = filters.blur((planes - usual) * both, sigma, periodic)
        variance = excused * filters.mean(filters.blur(natural, sigma, periodic) ** 2 * sound, sound) + np.float32(
            1e-12
        )
        overall = 1 - variance / (filters.mean(stain**2 * stained, stained) + np.float32(1e-12))
        taper = (1.2 - 2.5 * filters.blur(1 - stained, sigma / 2, periodic)).clip(0, 1) * stained
        planes = planes - stain * np.maximum(overall, stain**2 / (stain**2 + 3 * variance)) * taper
    return planes


def _grain_gain(grain: Planes, shaded: Region, around: Region) -> Planes:
    """For each plane: a shadow flattens the contrast, and the relief that the network reads from it."""
    if min(shaded.sum(), around.sum()) < (4 * GRAIN_SIZE) ** 2:
        return np.ones((len(grain), 1, 1), np.float32)
    wanted, found = (np.abs(grain[:, region]).mean(1) + 1e-4 for region in (around, shaded))
    return (wanted / found).clip(*GRAIN_GAINS)[:, None, None]
