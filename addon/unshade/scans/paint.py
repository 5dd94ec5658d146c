"""Checking the network against the mesh. In a picture, black shorts can pass for a shadow."""

import numpy as np

from .daylight import WARM
from .pairs import Pairs
from .regions import connected
from .scan import Flags, Floats, Indices
from .surface import Surface

DARK, FAINT = 0.3, 0.12  # log gains from which a node belongs to a dark region
ROUGH = 0.015  # the log gain's usual step between a pair, from which the mesh is missing relief or lamps
SLIGHT, VERY_ROUGH = 0.25, (0.045, 0.09)  # a log gain that is ignored, and the steps over which that ends
UNEXPLAINED = 0.3  # the share of a region's log gain that no shadow could account for, if it is paint
PLATEAU = 0.45  # the most by which the log gain varies over paint, as its deviation ÷ its mean
GREEN = np.cross(WARM, np.full(3, 3**-0.5))  # the way in which daylight does not vary, as a unit of log chroma
TINTED = 0.15  # a step of this much along it is no shadow's
FEW_TRIANGLES = 40
LEAST_SHARE_IF_ROUGH = 0.015
LEAST_SHARES = (0.001, 0.03)
"""Of the nodes, on many triangles and on few. A smaller region may be the shade of relief that the mesh lacks."""


def is_rough(pairs: Pairs, log_gain: Floats) -> bool:
    """Whether the network finds light nearly everywhere, and not just in a few regions."""
    return _roughness(pairs, log_gain) > ROUGH


def credibility(pairs: Pairs, log_gain: Floats) -> Floats:
    """From 0 to 1. Where the fitted light leaves little, a slight gain is more often a pale top than light."""
    slight = np.float32(np.interp(_roughness(pairs, log_gain), VERY_ROUGH, (SLIGHT, 1e-6)))
    return np.clip(np.abs(log_gain) / slight - 1, 0, 1)


def _roughness(pairs: Pairs, log_gain: Floats) -> float:
    return float(np.median(np.abs(pairs.across(log_gain[pairs.nodes]))))


def is_paint(
    surface: Surface, pairs: Pairs, log_gain: Floats, light: Floats, ambient: Floats, least: float, rough: bool
) -> Flags:
    """The dark regions that go on where there was no sun to block, that are darker than its shadow, or greener.

    `log_gain` is the network's for the scan ÷ `light`. All three are grey. A region has more gain than `least`.
    """
    is_dark = log_gain > least
    if not is_dark.any():
        return is_dark
    region = np.zeros(surface.count, np.int64)  # 0 is all that is not dark
    region[is_dark] = connected(surface, is_dark) + 1
    excess = np.maximum(log_gain - np.log(light / ambient), 0)
    is_unexplained = np.bincount(region, excess) > UNEXPLAINED * np.bincount(region, log_gain)
    share = np.bincount(region) / surface.count
    is_large = share > np.where(_triangle_counts(surface, region) > FEW_TRIANGLES, *LEAST_SHARES)
    if rough:  # then shade can be anywhere. It deepens towards its middle, where paint is a plateau
        count, total, squares = (np.bincount(region, log_gain**power) for power in (0, 1, 2))
        is_large &= share > LEAST_SHARE_IF_ROUGH
        is_unexplained &= squares * count < (1 + PLATEAU**2) * total**2
    is_tinted = np.abs(_fall(pairs, region, pairs.ratios @ GREEN)) > TINTED
    return is_dark & (is_large & (is_unexplained | is_tinted))[region]


def _triangle_counts(surface: Surface, region: Indices) -> Indices:
    """Of the scan's own triangles, in each region."""
    triangle = np.zeros(surface.count, np.int64)
    triangle[surface.faces.nodes] = surface.faces.origin[:, None]
    return np.bincount(np.unique(region << 32 | triangle) >> 32)


def _fall(pairs: Pairs, region: Indices, steps: Floats) -> Floats:
    """For each region, the mean of the pairs' steps from just inside it to just outside."""
    first, second = region[pairs.nodes][pairs.first], region[pairs.nodes][pairs.second]
    crosses = (first == 0) != (second == 0)
    falls = (steps * np.where(first == 0, 1, -1))[crosses]
    inside, count = (first + second)[crosses], region.max() + 1
    return np.bincount(inside, falls, count) / np.maximum(np.bincount(inside, minlength=count), 1)
