"""From a depth map as users save it to inverse depth that normals can be taken from.

A plane's inverse depth is linear in the picture, so resampling, filling and smoothing it all keep planes flat.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..imaging.encoding import FLOAT, Pixels, Region
from ..imaging.inpaint import inpaint
from ..imaging.resample import interpolate, resize

InverseDepth: TypeAlias = NDArray[np.float32]
"""Height × width, top row first: 1 ÷ the distance along the camera's axis. Its median is 1, and the sky is 0."""

SIDES = (384, 768)  # the longer side is brought into this range
SHORTEST = 16
STRETCH = 0.06
HORIZON = 1000  # times as far as the nearest tenth is sky; and nothing is so many times nearer than the median
SPANS = (1, 2, 4, 8, 16, 3, 1)  # of the smoothing's passes, in pixels


def inverse_depth_of(depth: Pixels, inverse: bool = False) -> InverseDepth:
    """`depth` is height × width, in any unit. With `inverse`, it is 1 ÷ that, as disparity is."""
    if depth.ndim != 2 or depth.dtype.kind not in "uif" or min(depth.shape) < 2:
        raise ValueError(f"the depth map is {depth.dtype} of shape {depth.shape}; pass height × width numbers")
    longer = max(depth.shape)
    shape = [max(SHORTEST, round(side * np.clip(longer, *SIDES) / longer)) for side in depth.shape]
    with np.errstate(all="ignore"):
        values = depth.astype(np.float32)
        is_known = values >= 0 if inverse else values > 0
        inverse_depth = values if inverse else 1 / values
        if not inverse and depth.dtype.kind != "f":  # white is where the format ran out
            inverse_depth[depth == np.iinfo(depth.dtype).max] = 0
        is_known &= np.isfinite(inverse_depth)
        sample = np.s_[:: 1 + longer // SIDES[1], :: 1 + longer // SIDES[1]]
        is_surface = is_known[sample] & (inverse_depth[sample] > 0)
        if is_surface.any():
            is_surface &= inverse_depth[sample] > np.quantile(inverse_depth[sample][is_surface], 0.9) / HORIZON
        levels = np.unique(values[sample][is_surface])
        if len(levels) < 2:
            raise ValueError("the depth map shows no shape: it is empty or all one value, or only sky")
        unit, horizon = np.median(inverse_depth[sample][is_surface]), inverse_depth[sample][is_surface].min()
        inverse_depth = np.where(is_known & (inverse_depth > horizon / 2), np.minimum(inverse_depth / unit, HORIZON), 0)

    inverse_depth, weight = inverse_depth[..., None], is_known[..., None].astype(np.float32)
    if longer > SIDES[1]:  # through the narrowest filter, which leaves the fewest points between near and far things
        y, x = ((np.arange(count) + 0.5) * side / count for count, side in zip(shape, depth.shape, strict=True))
        inverse_depth, weight = (interpolate(layer, y, x, False) for layer in (inverse_depth, weight))
        inverse_depth /= np.maximum(weight, 1e-9)
    is_hole = weight[..., 0] == 0
    inverse_depth = inpaint(inverse_depth, FLOAT, ~is_hole | _sky_among(is_hole))[..., 0]

    step = np.diff(levels).min() * (1 / unit if inverse else unit * inverse_depth**2)
    rounding = np.finfo(depth.dtype).eps * inverse_depth if depth.dtype.kind == "f" else 0
    inverse_depth = _smoothed(inverse_depth, np.maximum(step, rounding))
    return (
        resize(inverse_depth[..., None], shape, False)[..., 0] if inverse_depth.shape != tuple(shape) else inverse_depth
    )


def check_proportions(depth: tuple[int, ...], photo: tuple[int, ...]) -> None:
    """Estimators round their sizes to 14 or 32 pixels, so a little stretch is let through."""
    if abs(np.log(depth[0] * photo[1] / (depth[1] * photo[0]))) > STRETCH:
        raise ValueError(
            f"the depth map is {depth[1]}×{depth[0]}, but the photo is {photo[1]}×{photo[0]}; "
            "give it the photo's proportions"
        )


def seems_inverted(inverse_depth: InverseDepth) -> bool:
    """In a street, what is at the bottom of the picture is nearer than most of it."""
    bottom = inverse_depth[-len(inverse_depth) // 10 :]
    return bool(np.median(bottom) < 0.7 * np.median(inverse_depth[inverse_depth > 0]))


def _sky_among(is_hole: Region) -> Region:
    """Many programs store the sky as a hole: one that is in the upper half or hangs from it, and is no speck."""

    def around(region: Region) -> list[Region]:
        padded = np.pad(region, 1, "edge")
        return [padded[top:, left:][: len(region), : region.shape[1]] for top in range(3) for left in range(3)]

    is_sky = np.any(around(np.all(around(is_hole), axis=0)), axis=0)
    lower = is_sky[len(is_sky) // 2 :]
    lower[:] = np.logical_and.accumulate(lower)
    return is_sky


def _smoothed(inverse_depth: InverseDepth, step: NDArray[np.float32]) -> InverseDepth:
    """Straighten the bends that noise or rounding to `step` can explain, and leave edges and corners."""
    bends = np.abs(np.diff(inverse_depth, 2, axis=1)) / np.maximum(inverse_depth[:, 1:-1], 1e-9)
    bends = bends[inverse_depth[:, 1:-1] > 0]
    noise = np.quantile(bends, 0.25) * inverse_depth if bends.size else 0
    tolerance = (0.8 * step + 4 * noise + 1e-9).astype(np.float32)
    height, width = inverse_depth.shape
    for span in SPANS:
        for down, across in ((0, span), (span, 0), (span, span), (span, -span)):
            padded = np.pad(inverse_depth, span, "reflect", reflect_type="odd")
            before, after = (padded[span + way * down :, span + way * across :][:height, :width] for way in (-1, 1))
            bend = (before + after) / 2 - inverse_depth
            inverse_depth = inverse_depth + 0.6 * bend * (inverse_depth > 0) * (np.abs(bend) < tolerance)
    return np.maximum(inverse_depth, 0)
