"""The texels around an atlas's islands, which texture filters and mipmaps read."""

import numpy as np

from ..imaging.encoding import Encoding, Pixels, Region, colour_channels
from .scan import Flags, Indices

RINGS = 4  # of texels that copy the nearest island: a blend would let a close neighbour's colour into its edge
FILTERED_RINGS = 2  # that bilinear filtering reaches at full size
LIKE, FLOOR = np.log(4), 0.004  # a margin's texel is within this log ratio of its island's, over this much light
BETTER_THAN_CHANCE = 0.85


def rings(is_covered: Region) -> tuple[Indices, Indices, Flags]:
    """The texels near the islands, the island's texel nearest to each, and which are filtered. Indices are flat."""
    width, grown = is_covered.shape[1], is_covered.copy()
    nearest = np.zeros(is_covered.size, np.int32)
    found: list[Indices] = []
    for _ in range(RINGS):
        before, ring = grown.copy(), []
        for source, target, step in (
            (np.s_[:, 1:], np.s_[:, :-1], 1),
            (np.s_[:, :-1], np.s_[:, 1:], -1),
            (np.s_[1:], np.s_[:-1], width),
            (np.s_[:-1], np.s_[1:], -width),
        ):
            is_new = np.zeros_like(grown)
            np.greater(before[source], grown[target], out=is_new[target])
            texels = np.flatnonzero(is_new)
            nearest[texels] = nearest[texels + step] if found else texels + step
            grown |= is_new
            ring.append(texels)
        found.append(np.concatenate(ring))
    texels = np.concatenate(found)
    return texels, nearest[texels], np.arange(len(texels)) < sum(map(len, found[:FILTERED_RINGS]))


def is_margin(texels: Pixels, nearest: Pixels, encoding: Encoding) -> Flags:
    """Which of these texels go on with the surface past its island's edge, as bakers make them do, and are no filler.

    They are what hides a seam, so they have to be de-lit and not replaced.
    """
    channels = colour_channels(texels[None])
    outer, inner = (np.log(np.nan_to_num(encoding.decode(each)).clip(0, 1e4) + FLOOR) for each in (texels, nearest))
    by_chance = np.random.default_rng(0).permutation(len(outer))
    steps, chance = (np.abs(each - inner) for each in (outer, outer[by_chance]))
    has_margin = len(steps) > 0 and steps[:, :channels].mean() < BETTER_THAN_CHANCE * chance[:, :channels].mean()
    return (steps < LIKE).all(1) & has_margin  # type: ignore[no-any-return]
