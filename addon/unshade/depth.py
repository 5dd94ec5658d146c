"""From a depth map as users save it to inverse depth that normals can be taken from.

A plane's inverse depth is linear in the picture, so resampling, filling and smoothing it all keep planes flat.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .encoding import FLOAT, Pixels
from .hidden import Region, painted
from .resample import interpolate, resize

Nearness: TypeAlias = NDArray[np.float32]
"""Height × width, top row first: 1 ÷ the distance along the camera's axis. Its median is 1, and the sky is 0."""

SIDES = (384, 768)  # the longer side is brought into this range
SHORTEST = 16
STRETCH = 0.06
HORIZON = 1000  # times as far as the nearest tenth is sky; and nothing is so many times nearer than the median
SPANS = (1, 2, 4, 8, 16, 3, 1)  # of the smoothing's passes, in pixels


def nearness(depth: Pixels, inverse: bool = False) -> Nearness:
    """`depth` is height × width, in any unit. With `inverse`, it is 1 ÷ that, as disparity is."""
    if depth.ndim != 2 or depth.dtype.kind not in "uif" or min(depth.shape) < 2:
        raise ValueError(f"the depth map is {depth.dtype} of shape {depth.shape}; pass height × width numbers")
    longer = max(depth.shape)
    shape = [max(SHORTEST, round(side * np.clip(longer, *SIDES) / longer)) for side in depth.shape]
    with np.errstate(all="ignore"):
        values = depth.astype(np.float32)
        is_known = values >= 0 if inverse else values > 0
        near = values if inverse else 1 / values
        if not inverse and depth.dtype.kind != "f":  # white is where the format ran out
            near[depth == np.iinfo(depth.dtype).max] = 0
        is_known &= np.isfinite(near)
        sample = np.s_[:: 1 + longer // SIDES[1], :: 1 + longer // SIDES[1]]
        is_surface = is_known[sample] & (near[sample] > 0)
        if is_surface.any():
            is_surface &= near[sample] > np.quantile(near[sample][is_surface], 0.9) / HORIZON
        levels = np.unique(values[sample][is_surface])
        if len(levels) < 2:
            raise ValueError("the depth map shows no shape: it is empty or all one value, or only sky")
        unit, horizon = np.median(near[sample][is_surface]), near[sample][is_surface].min()
        near = np.where(is_known & (near > horizon / 2), np.minimum(near / unit, HORIZON), 0)

    near, weight = near[..., None], is_known[..., None].astype(np.float32)
    if longer > SIDES[1]:  # through the narrowest filter, which leaves the fewest points between near and far things
        y, x = ((np.arange(count) + 0.5) * side / count for count, side in zip(shape, depth.shape, strict=True))
        near, weight = (interpolate(layer, y, x, False) for layer in (near, weight))
        near /= np.maximum(weight, 1e-9)
    is_hole = weight[..., 0] == 0
    near = painted(near, FLOAT, ~is_hole | _sky_among(is_hole))[..., 0]

    step = np.diff(levels).min() * (1 / unit if inverse else unit * near**2)
    rounding = np.finfo(depth.dtype).eps * near if depth.dtype.kind == "f" else 0
    near = _smoothed(near, np.maximum(step, rounding))
    return resize(near[..., None], shape, False)[..., 0] if near.shape != tuple(shape) else near


def check_proportions(depth: tuple[int, ...], photo: tuple[int, ...]) -> None:
    """Estimators round their sizes to 14 or 32 pixels, so a little stretch is let through."""
    if abs(np.log(depth[0] * photo[1] / (depth[1] * photo[0]))) > STRETCH:
        raise ValueError(
            f"the depth map is {depth[1]}×{depth[0]}, but the photo is {photo[1]}×{photo[0]}; "
            "give it the photo's proportions"
        )


def seems_inverted(near: Nearness) -> bool:
    """In a street, what is at the bottom of the picture is nearer than most of it."""
    bottom = near[-len(near) // 10 :]
    return bool(np.median(bottom) < 0.7 * np.median(near[near > 0]))


def _sky_among(is_hole: Region) -> Region:
    """Many programs store the sky as a hole: one that is in the upper half or hangs from it, and is no speck."""

    def around(region: Region) -> list[Region]:
        padded = np.pad(region, 1, "edge")
        return [padded[top:, left:][: len(region), : region.shape[1]] for top in range(3) for left in range(3)]

    is_sky = np.any(around(np.all(around(is_hole), axis=0)), axis=0)
    lower = is_sky[len(is_sky) // 2 :]
    lower[:] = np.logical_and.accumulate(lower)
    return is_sky


def _smoothed(near: Nearness, step: NDArray[np.float32]) -> Nearness:
    """Straighten the bends that noise or rounding to `step` can explain, and leave edges and corners."""
    bends = np.abs(np.diff(near, 2, axis=1)) / np.maximum(near[:, 1:-1], 1e-9)
    bends = bends[near[:, 1:-1] > 0]
    noise = np.quantile(bends, 0.25) * near if bends.size else 0
    tolerance = (0.8 * step + 4 * noise + 1e-9).astype(np.float32)
    height, width = near.shape
    for span in SPANS:
        for down, across in ((0, span), (span, 0), (span, span), (span, -span)):
            padded = np.pad(near, span, "reflect", reflect_type="odd")
            before, after = (padded[span + way * down :, span + way * across :][:height, :width] for way in (-1, 1))
            bend = (before + after) / 2 - near
            near = near + 0.6 * bend * (near > 0) * (np.abs(bend) < tolerance)
    return np.maximum(near, 0)
