"""The endless, numbered stream of training batches. A batch depends on the seed and its number alone."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from unshade.pipeline.log_gain import exposure_of
from unshade.pipeline.schedule import RATIO, SLACK, THUMBNAIL

from ..config import Mix
from . import camera, streets
from .batch_random import BatchRandom
from .frame_pool import FramePool, Streets
from .remix import Remix, Remixer
from .sampling import View

USES = 36  # pairs that are remixed from each frame, on average
HELD_OUT = 256  # the most frames of a kind that validation draws on


class Pair(NamedTuple):
    """A batch. Pictures are linear, and count × 3 × height × width."""

    photo: Tensor
    albedo: Tensor
    maps: Tensor  # as the network's three are
    thumbnail: Tensor  # the whole of the photo that `photo` is a crop of
    thumbnail_albedo: Tensor
    thumbnail_maps: Tensor
    placement: Tensor  # see View.placement
    exposure: Tensor  # count × 1 × 1 × 1
    is_lit: Tensor  # whether any relief is lit, for each pair
    light: Tensor  # count × 6, for streets in the sun; else 0


def exposures(photos: Tensor) -> Tensor:
    return exposure_of(photos, dim=(1, 2, 3), keepdim=True).clamp(min=1e-4)


class Pairs:
    remixer: Remixer
    streets: Streets

    def __init__(self, pool: FramePool, mix: Mix, crop: int, count: int, seed: int, length: int = 128) -> None:
        """A round of `length` batches shares its frames. Held-out pairs are whole photos rather than crops."""
        self.pool, self.mix, self.crop, self.count, self.seed = pool, mix, crop, count, seed
        self.length, self.round = length, -1

    def batch(self, number: int) -> Pair:
        self._restock(number // self.length)
        random = BatchRandom(self.count, np.random.default_rng([self.seed, 0, number]), self.pool.device)
        ratio = np.where(random.chance(self.mix.refined), RATIO, random.log_uniform(SLACK, RATIO * SLACK))
        ratio *= not self.pool.is_held_out
        view = View.of(np.maximum(self.crop, 2 * np.round(THUMBNAIL * ratio / 2)).astype(int), self.crop, random)
        (pictures, maps, is_lit, has_camera), light = self._remixed(view)
        is_unlit = (pictures[0] == pictures[1]).flatten(1).all(1)

        some, numbers = view.subset(has_camera)
        developed = camera.to_srgb(pictures)
        if some.count:
            developed[:, numbers] = camera.developed(pictures[:, numbers], some.random)
        thumbnail, crop = view.split(developed.clamp(0, 1))
        if some.count:
            focused = camera.focused(crop[:, numbers], some.random).clamp(0, 1)
            focused[0] = camera.saved(focused[0], some.random)
            crop[:, numbers] = torch.where(is_unlit[numbers, None, None, None], focused[0], focused)
        thumbnail, crop = camera.to_linear(thumbnail), camera.to_linear(crop)

        level = exposures(thumbnail[0])
        small_maps, maps = view.split(maps)
        if self.pool.has_streets:
            small_maps, maps = _scene_maps(thumbnail, small_maps), _scene_maps(crop, maps)
        level = level * random.normal(0, 0.1)[..., None].exp()
        layers = (crop[0], crop[1], maps, thumbnail[0], thumbnail[1], small_maps)
        return Pair(*layers, view.placement(), level, random.tensor(is_lit) > 0, light)

    def _restock(self, number: int) -> None:
        if number != self.round:
            if self.round >= 0:  # two rounds of frames may not fit in memory
                del self.remixer
                if self.pool.has_streets:
                    del self.streets
            self.round, rng = number, np.random.default_rng([self.seed, 1, number])
            count = self.count * self.length / USES
            # Streets borrow the surfaces' markings. They need no lighting, so more of them are cheap.
            counts = [math.ceil(count * max(1 - self.mix.streets, 0.25)), math.ceil(4 * count)]
            surfaces, streets = [HELD_OUT] * 2 if self.pool.is_held_out else counts
            self.remixer = Remixer(self.pool.surfaces(surfaces, rng), self.pool.masks, self.mix)
            if self.pool.has_streets:
                self.streets = self.pool.streets(streets, rng)

    def _remixed(self, view: View) -> tuple[Remix, Tensor]:
        """For the scene network, the one map is the sky. The second value is the light."""
        light = view.points.new_zeros(view.count, 6)
        if not self.pool.has_streets:
            remix = self.remixer.pictures(view)
            return remix._replace(pictures=remix.pictures[:2]), light
        is_street, has_camera = view.random.chance(self.mix.streets), view.random.chance(self.mix.camera)
        sky = torch.zeros_like(view.points[:, :1])
        pictures = sky.new_zeros(3, view.count, 3, sky.shape[2])
        some, numbers = view.subset(~is_street)
        if some.count:
            pictures[:, numbers], _, _, has_camera[~is_street] = self.remixer.pictures(some)
        some, numbers = view.subset(is_street)
        if some.count:
            pictures[:, numbers], sky[numbers], light[numbers] = streets.pictures(
                self.streets, self.remixer.painter, self.mix, some
            )
        return Remix(pictures, sky, is_street, has_camera), light


def _scene_maps(pictures: Tensor, sky: Tensor) -> Tensor:
    """The shadow's mean logarithm and its tint, from the photo with and without it; and the sky."""
    shadow = ((pictures[0] + 0.002) / (pictures[2] + 0.002)).log().clamp(-4, 0)
    return torch.cat([shadow.mean(1, keepdim=True), (shadow[:, 2:] - shadow[:, :1]) / 2, sky], 1)
