"""The endless, numbered stream of training pairs. A pair depends on the seed and its number alone."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset
from unshade.surface import RATIO, SLACK, THUMBNAIL, exposure

from ..config import Mix
from . import camera
from .bank import Bank
from .remix import Remixer
from .view import View


class Pair(NamedTuple):
    """Linear pictures, 3 × height × width. A batch has one more leading axis on everything."""

    photo: Tensor
    albedo: Tensor
    thumbnail: Tensor  # the whole of the photo that `photo` is a crop of
    thumbnail_albedo: Tensor
    placement: Tensor  # see View.placement
    exposure: Tensor  # 1 × 1 × 1


class Pairs(Dataset[Pair]):
    def __init__(self, bank: Bank, mix: Mix, crop: int, seed: int, held_out: bool = False) -> None:
        """Held-out pairs are whole photos rather than crops."""
        self.bank, self.mix, self.crop, self.seed, self.held_out = bank, mix, crop, seed, held_out

    def __getitem__(self, number: int) -> Pair:
        rng = np.random.default_rng([self.seed, number])
        ratio = rng.triangular(SLACK, RATIO, RATIO * SLACK)
        side = self.crop if self.held_out else max(self.crop, 2 * round(THUMBNAIL * ratio / 2))
        view = View(side, self.crop, rng)
        values = Remixer(self.bank, self.mix, view, self.held_out).pair()
        is_unlit = torch.equal(*values)
        has_camera = rng.random() < self.mix.camera
        values = camera.developed(values, rng) if has_camera else camera.to_srgb(values)
        thumbnail, crop = (part.unflatten(0, (2, 3)).clamp(0, 1) for part in view.split(values.flatten(0, 1)))
        if has_camera:
            crop = camera.focused(crop, rng).clamp(0, 1)
            crop[slice(None) if is_unlit else 0] = camera.saved(crop[0], rng)
        thumbnail, crop = camera.to_linear(thumbnail), camera.to_linear(crop)
        level = exposure(thumbnail[0].numpy()) * np.exp(rng.normal(0, 0.12))
        return Pair(crop[0], crop[1], thumbnail[0], thumbnail[1], view.placement(), torch.full((1, 1, 1), level))
