"""Samples textures where training sees a photo: a thumbnail of all of it, and a crop at full size.

The photos themselves are never built. Everything is evaluated only at the points of these two grids, kept
side by side in one count × channels × points tensor.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from unshade.pipeline.schedule import THUMBNAIL

from .batch_random import BatchRandom

LEVELS = 4  # halvings kept beside each texture


class Mipmaps:
    """Pictures of one size. Each has its smaller copies in a column to its right, the largest at the top."""

    def __init__(self, pictures: Tensor) -> None:
        self.height, self.width = pictures.shape[2:]
        self.atlas = functional.pad(pictures, (0, self.width // 2 + 1))
        for first in range(0, len(pictures), 16):
            level, top = pictures[first : first + 16].float(), 0
            for _ in range(LEVELS):
                level = functional.avg_pool2d(level, 2)
                rows, columns = level.shape[2:]
                self.atlas[first : first + 16, :, top : top + rows, self.width : self.width + columns] = level
                top += rows

    def __len__(self) -> int:
        return len(self.atlas)


@dataclass
class UVTransform:
    """A point p, in pixels from a photo's centre, shows the texture at p @ rotation ÷ zoom + offset."""

    rotation: NDArray[np.float64]  # count × 2 × 2, a rotation or a reflection
    zoom: NDArray[np.float64]
    offset: NDArray[np.float64]  # count × 2, from the texture's centre
    repeats: bool = True


@dataclass
class View:
    """Where a batch of square photos is sampled, with the random choices for them."""

    sides: NDArray[np.intp]
    crop: int
    points: Tensor  # count × 2 × points: x to the right and y down, in pixels from the centre
    random: BatchRandom

    @property
    def count(self) -> int:
        return self.random.count

    @classmethod
    def of(cls, sides: NDArray[np.intp], crop: int, random: BatchRandom) -> Self:
        side = random.each(sides)
        corner = random.each(random.rng.integers(sides[:, None] - crop + 1, size=(random.count, 2)))
        points = [_grid(THUMBNAIL, random.device) * (side / THUMBNAIL), _grid(crop, random.device) + corner]
        return cls(sides, crop, torch.cat(points, 2) - side / 2, random)

    def subset(self, chosen: NDArray[np.bool_]) -> tuple["View", Tensor]:
        """The view of some of the photos, and their numbers."""
        numbers = self.random.index(np.flatnonzero(chosen))
        random = BatchRandom(len(numbers), self.random.rng, self.random.device)
        return View(self.sides[chosen], self.crop, self.points[numbers], random), numbers

    def random_uv(self, size: int, zoom: NDArray[np.float64], upright: NDArray[np.bool_] | bool = False) -> UVTransform:
        """An upright texture turns only by right angles, and at a zoom of 1 it keeps its pixels exactly."""
        angle = np.where(upright, self.random.rng.integers(4, size=self.count) / 2, self.random.between(0, 2)) * np.pi
        mirror = self.random.rng.choice([-1, 1], self.count)
        turn = np.array([[np.cos(angle) * mirror, np.sin(angle)], [-np.sin(angle) * mirror, np.cos(angle)]])
        room = np.maximum(0, (size - self.sides / zoom) / 2)[:, None]
        offset = np.trunc(room * self.random.rng.uniform(-1, 1, (self.count, 2)))
        return UVTransform(turn.transpose(2, 0, 1), zoom, offset)

    def texture(
        self, textures: Mipmaps, numbers: NDArray[np.intp], uv: UVTransform, channels: int = 0, shift: Tensor | int = 0
    ) -> Tensor:
        """Each photo's texture, or its first few channels, at the points."""
        atlas = textures.atlas[:, : channels or None][self.random.index(numbers)].float()
        size = np.array([textures.width, textures.height])
        points, across = self.points + shift, self.random.tensor(uv.rotation / uv.zoom[:, None, None])
        place = points[:, :1] * across[:, 0, :, None] + points[:, 1:] * across[:, 1, :, None]
        place += self.random.each(uv.offset + size / 2)
        if uv.repeats:
            place %= self.random.tensor(size[:, None])
        small, full = place.split([THUMBNAIL**2, self.crop**2], 2)

        level = np.log2(self.sides / THUMBNAIL / uv.zoom).round().clip(0, LEVELS).astype(int)
        extent = size >> level[:, None]
        tops = np.cumsum([0, 0, *(textures.height >> np.arange(1, LEVELS))])
        corner = np.stack([textures.width * (level > 0), tops[level]], 1)
        small = torch.minimum((small * self.random.each(0.5**level)).clamp(min=0.5), self.random.each(extent - 0.5))
        small = self.sample(atlas, small + self.random.each(corner), "bilinear")
        return torch.cat([small, self.sample(atlas[..., : textures.width], full, "bicubic")], 2)

    def sample(self, pictures: Tensor, place: Tensor, mode: str) -> Tensor:
        grid = place * self.random.tensor([[2 / pictures.shape[3]], [2 / pictures.shape[2]]]) - 1
        return functional.grid_sample(pictures, grid.mT[:, None], mode, "border", align_corners=False)[:, :, 0]

    def mask(self, masks: Mipmaps, shift: Tensor | int = 0) -> Tensor:
        """One of the masks, stretched over each whole photo, from 0 to 1."""
        uv = self.random_uv(masks.width, self.sides / masks.width, upright=True)
        uv.repeats = False
        numbers = self.random.rng.integers(len(masks), size=self.count)
        return (self.texture(masks, numbers, uv, shift=shift) / 255).clamp(0, 1)

    def slope(self) -> Tensor:
        """A ramp in a random direction, from about -1 to 1 across each photo."""
        return (self.points * self.random.normal(0, 1.4, 2)).sum(1, keepdim=True) / self.random.each(self.sides)

    def split(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The thumbnails and the crops, as count × channels × height × width."""
        thumbnail, crop = values.split([THUMBNAIL**2, self.crop**2], -1)
        return thumbnail.unflatten(-1, (THUMBNAIL, THUMBNAIL)), crop.unflatten(-1, (self.crop, self.crop))

    def placement(self) -> Tensor:
        """Where each crop lies in its thumbnail, at half its resolution, as a grid for `grid_sample`."""
        points = self.split((self.points + 0.5) * self.random.each(2 / self.sides))[1]
        return points[..., ::2, ::2].movedim(1, 3)


def _grid(size: int, device: torch.device) -> Tensor:
    centres = torch.arange(size, device=device) + 0.5
    return torch.stack(torch.meshgrid(centres, centres, indexing="xy")).flatten(1)
