"""Random choices for a batch. They are made on the CPU, so that a GPU is never waited for."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class BatchRandom:
    """Draws one value for each of `count` pictures, shaped to broadcast over count × channels × points."""

    def __init__(self, count: int, rng: np.random.Generator, device: torch.device) -> None:
        self.count, self.rng, self.device = count, rng, device

    def index(self, numbers: NDArray[np.intp]) -> Tensor:
        return torch.from_numpy(numbers).to(self.device, non_blocking=True)

    def tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32, order="C")).to(self.device, non_blocking=True)

    def each(self, values: Any) -> Tensor:
        """From one number, or one row of numbers, for each picture."""
        return self.tensor(np.reshape(values, (self.count, -1, 1)))

    def chance(self, probability: Any) -> NDArray[np.bool_]:
        return self.rng.random(self.count) < probability

    def between(self, low: Any, high: Any) -> NDArray[np.float64]:
        return self.rng.uniform(low, high, self.count)

    def log_uniform(self, low: Any, high: Any) -> NDArray[np.float64]:
        """Evenly on a logarithmic scale."""
        return np.exp(self.between(np.log(low), np.log(high)))

    def uniform(self, low: Any, high: Any) -> Tensor:
        return self.each(self.between(low, high))

    def normal(self, mean: float, deviation: float, channels: int = 1) -> Tensor:
        return self.each(self.rng.normal(mean, deviation, (self.count, channels)))

    def noise(self, *shape: int) -> Tensor:
        generator = torch.Generator(self.device).manual_seed(int(self.rng.integers(1 << 62)))
        return torch.randn(self.count, *shape, generator=generator, device=self.device)
