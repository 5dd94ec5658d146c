"""The two looks that training takes at an imagined photo: a thumbnail of all of it, and a crop at full size.

The photo itself is never built. Everything is evaluated only at the points of these two grids, kept
side by side in one channels × points tensor.
"""

from functools import cache, reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from unshade.surface import THUMBNAIL


class View:
    def __init__(self, side: int, crop: int, rng: np.random.Generator) -> None:
        self.side, self.crop, self.rng = side, crop, rng
        corner = rng.integers(side - crop + 1, size=2) - side / 2
        self.thumbnail_points = _grid(THUMBNAIL) * (side / THUMBNAIL) - side / 2
        self.crop_points = _grid(crop) + torch.tensor(corner, dtype=torch.float32)
        self.points = torch.cat([self.thumbnail_points, self.crop_points])  # x and y, in pixels from the centre

    def look(self, texture: Tensor, zoom: float, upright: bool = False, shift: Tensor | None = None) -> Tensor:
        """Lay a square texture over the photo, magnified, flipped and turned at random, and mirrored past its edges.

        An upright texture turns only by right angles, and at a zoom of 1 it keeps its pixels exactly.
        """
        size = texture.shape[-1]
        angle = self.rng.integers(4) * np.pi / 2 if upright else self.rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        transform = torch.tensor(turn * [self.rng.choice([-1, 1]), 1] / zoom, dtype=torch.float32)
        room = max(0, (size - self.side / zoom) / 2)
        offset = torch.tensor(self.rng.uniform(-room, room, 2).round(), dtype=torch.float32)
        grid = ((self.points if shift is None else self.points + shift) @ transform + offset) * (2 / size)
        samples = []
        for points, spacing in zip(grid.split([THUMBNAIL**2, self.crop**2]), (self.side / THUMBNAIL, 1), strict=True):
            pool = int(np.clip(round(spacing / zoom), 1, size))
            source = _pooled(texture, pool) if pool > 1 else texture
            points = (points + 1) * (size / (source.shape[-1] * pool)) - 1
            found = functional.grid_sample(source[None], points[None, None], "bilinear", "reflection", False)
            samples.append(found[0, :, 0])
        return torch.cat(samples, 1)

    def cover(self, texture: Tensor, shift: Tensor | None = None) -> Tensor:
        """Stretch a texture over the whole photo."""
        return self.look(texture, self.side / texture.shape[-1], upright=True, shift=shift)

    def split(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The thumbnail and the crop, as channels × height × width."""
        thumbnail, crop = values.split([THUMBNAIL**2, self.crop**2], 1)
        return thumbnail.reshape(-1, THUMBNAIL, THUMBNAIL), crop.reshape(-1, self.crop, self.crop)

    def placement(self) -> Tensor:
        """Where the crop lies in the thumbnail, at half its resolution, as a grid for `grid_sample`."""
        return (self.crop_points.reshape(self.crop, self.crop, 2)[::2, ::2] + 0.5) * (2 / self.side)


def _pooled(texture: Tensor, factor: int) -> Tensor:
    """The same as `avg_pool2d`, and several times quicker on a CPU."""
    size = texture.shape[-1] // factor * factor
    rows = reduce(torch.add, (texture[:, first:size:factor] for first in range(factor)))
    return reduce(torch.add, (rows[..., first:size:factor] for first in range(factor))).div_(factor**2)


@cache
def _grid(size: int) -> Tensor:
    centres = torch.arange(size) + 0.5
    return torch.stack(torch.meshgrid(centres, centres, indexing="xy"), -1).reshape(-1, 2)
