"""Training batches, drawn from pictures that are held on the device."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader

from ...config import Config
from ...data.batch_random import BatchRandom
from ...evaluation.datasets import View
from .preprocessing import GAMMA, normals, pseudo_shading, shadow_prior

HELD = 2000  # views, at 1.4 MB for each of their suns; a larger dataset comes through in portions


class Batch(NamedTuple):
    image: Tensor
    albedo: Tensor
    valid: Tensor
    prior: Tensor
    normals: Tensor
    disparity: Tensor  # the rendering module's input, with any noise


class Batches:
    def __init__(self, views: list[View], config: Config, device: torch.device) -> None:
        self.views, self.config, self.device = views, config, device
        self.portions = -(-len(views) // HELD)
        self.portion = lru_cache(1)(self._read)
        self.portion(0)  # before the run's clock starts

    def __call__(self, number: int) -> Batch:
        config, settings = self.config, self.config.derendernet
        held = self.portion(number * config.batch // HELD % self.portions)
        random = BatchRandom(config.batch, np.random.default_rng([config.seed, number]), self.device)
        chosen = random.index(random.rng.integers(len(held[0]), size=config.batch))
        pictures, disparity, focal = (tensor[chosen].float() for tensor in held)
        mirrored = random.each(random.chance(0.5))[..., None] > 0
        pictures, disparity = (torch.where(mirrored, tensor.flip(3), tensor) for tensor in (pictures, disparity))
        image, albedo, valid = pictures.split(3, 1)
        prior = shadow_prior(pseudo_shading(image, albedo), settings.lit)
        noisy = disparity * (settings.depth_noise * random.noise(*disparity.shape[1:])).exp()
        return Batch(image, albedo, valid, prior, normals(disparity, focal), noisy)

    def _read(self, portion: int) -> list[Tensor]:
        views = self.views[portion :: self.portions]
        loader: DataLoader = DataLoader(views, None, num_workers=self.config.workers, collate_fn=_packed)  # type: ignore[arg-type]
        return [torch.from_numpy(np.concatenate(arrays)).to(self.device) for arrays in zip(*loader, strict=True)]


def _packed(view: View) -> tuple[NDArray, ...]:
    """For each sun: the image, the albedo and the valid pixels in one array; the disparity; the focal lengths."""
    streets = view()
    pictures = np.stack([np.dstack([s.photo, s.albedo.clip(0, 1), s.valid]) for s in streets]) ** (1 / GAMMA)
    return (
        np.ascontiguousarray(pictures.transpose(0, 3, 1, 2), np.float16),
        np.stack([street.disparity[None] for street in streets]),
        np.array([street.focal for street in streets], np.float32),
    )
