"""Measure seamless tiling on the generator's materials, for docs/material.md: python -m scripts.score_tiling

Each photo is a sunlit crop of a material, and goes through the shipped weights.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import unshade
from numpy.typing import NDArray
from unshade.imaging import filters
from unshade.imaging.colour import to_srgb
from unshade.imaging.encoding import Pixels
from unshade.material import perspective, relief

from datagen.materials.families import FAMILIES
from datagen.materials.fields import Canvas

SIDE = 448
SUN = np.array([0.5, 0.45, 0.74], np.float32)
JOINT = 200  # the alpha that marks a wall's joints. Alpha is cut with the rest, and no decision looks at it.
TILED = ("albedo", "normal", "height", "roughness", "ao")


def photo_of(family: str, seed: int, askew: bool = False) -> Pixels:
    """An 8-bit crop that does not tile. Askew, it is turned by up to 2° and each corner is off by about 1%."""
    rng = np.random.default_rng(seed)
    material = FAMILIES[family](Canvas(SIDE, rng))
    slopes = np.stack([np.roll(material.height, -1, axis) - np.roll(material.height, 1, axis) for axis in (0, 1)])
    light = np.tensordot(SUN, relief.normals(slopes * SIDE / 2), 1).clip(0) + 0.3
    is_joint = np.broadcast_to(np.isclose(material.roughness, 0.9), light.shape)
    planes = np.stack([*np.moveaxis(material.albedo, 2, 0) * light, is_joint]).astype(np.float32)

    size = np.rint(rng.uniform(0.8, 0.97, 2) * SIDE).astype(int)
    corners, turn = perspective.UNIT_SQUARE * size, askew * rng.uniform(-0.035, 0.035)
    corners = corners @ [[1, turn], [-turn, 1]] + askew * rng.normal(0, 0.01 * SIDE, (4, 2))
    view = perspective.from_unit_square(corners + rng.integers(SIDE // 8, SIDE * 7 // 8, 2)) / [*size, 1]
    x, y = np.moveaxis(perspective.project(view, np.dstack(np.meshgrid(*map(np.arange, size)))), 2, 0)
    *colour, joints = filters.sample(np.tile(planes, (1, 2, 2)), x, y)
    alpha = np.where(joints > 0.5, JOINT, 255)
    return np.dstack([np.rint(to_srgb(np.dstack(colour).clip(0, 1)) * 255), alpha]).astype(np.uint8)


def gaps(is_joint: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The middle of each joint around a closed line, and the distance to the next."""
    start = int(is_joint.argmin())
    changes = np.flatnonzero(np.diff(np.roll(is_joint, -start), append=False))
    middles = (changes[::2] + changes[1::2]) / 2 + start + 0.5
    return middles, np.diff(middles, append=middles[:1] + len(is_joint))


def masonry(alpha: Pixels) -> tuple[int, float, float]:
    """Of a tile: its number of courses, and how far the worst course and the worst brick are from the median one."""
    is_joint = alpha < (255 + JOINT) / 2
    is_joint = is_joint | np.roll(is_joint, 1, 0) | np.roll(is_joint, 1, 1)  # a thin, ragged joint has breaks
    shares = is_joint.mean(1)
    beds, spacings = gaps(shares > (shares.max() + np.median(shares)) / 2)
    rows = np.rint(beds + spacings / 2).astype(int)[:, None] + np.arange(-2, 3)
    lengths = np.concatenate([gaps(is_joint[near % len(alpha)].mean(0) > 0.3)[1] for near in rows])
    spacing, length = (float(np.abs(each / np.median(each) - 1).max()) for each in (spacings, lengths))
    return len(beds), spacing, length


def wrap(tile: Pixels) -> Iterator[tuple[float, float]]:
    """For each axis: the step across the wrap, and the local contrast within a 32nd of it, each ÷ that elsewhere."""
    values = np.atleast_3d(tile)[..., :3].astype(np.float32)
    for lines in (values, values.swapaxes(0, 1)):
        steps, along = (np.abs(lines - np.roll(lines, 1, axis)).mean((1, 2)) + 1e-9 for axis in (0, 1))
        near = np.abs(np.arange(len(lines)) + 0.5 - len(lines) / 2) > len(lines) * (1 / 2 - 1 / 32)
        yield steps[0] / steps[1:].mean(), (steps + along)[near].mean() / (steps + along)[~near].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walls", type=int, default=20, help="how many, each level and askew (default: 20)")
    parser.add_argument("--seed", type=int, default=1000, help="of the first material (default: 1000)")
    arguments = parser.parse_args()
    for askew in (False, True):
        photos = (photo_of("brick", arguments.seed + wall, askew) for wall in range(arguments.walls))
        courses, spacing, length = np.array([masonry(unshade.delight(p, seamless=True)[..., 3]) for p in photos]).T
        print(
            f"{len(courses)} {'askew' if askew else 'level'} walls: {(courses % 2 == 0).sum()} keep their bond, "
            f"{(spacing <= 0.1).sum()} every course within 10% (worst {spacing.max():.0%}), "
            f"{(length <= 0.15).sum()} every brick within 15% (worst {length.max():.0%})"
        )
    photos = (photo_of(family, arguments.seed + index)[..., :3] for index, family in enumerate(FAMILIES))
    tiles = (unshade.decompose(photo, maps=TILED, seamless=True) for photo in photos)
    measures = np.array([[list(wrap(maps[name])) for name in TILED] for maps in tiles])
    for name, (step, contrast) in zip(TILED, measures.transpose(1, 3, 0, 2).reshape(len(TILED), 2, -1), strict=True):
        print(
            f"{name}, {len(step)} wraps: step {np.median(step):.2f}, {(step <= 1.3).sum()} at most 1.3 "
            f"(worst {step.max():.2f}); contrast {np.median(contrast):.2f}, {(contrast >= 0.85).sum()} at least 0.85 "
            f"(worst {contrast.min():.2f})"
        )


if __name__ == "__main__":
    main()
