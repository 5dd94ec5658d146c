"""A network that learns from remixed pairs of photo and albedo."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from ..config import Config
from ..data.frame_pool import FramePool
from ..data.pairs import Pair, Pairs
from ..data.stream import Stream
from ..evaluation.validation import Validation
from .base import Network, Report


class Delighter(Network):
    @abstractmethod
    def predict(self, batch: Pair) -> tuple[Tensor, Tensor | None]:
        """The crops' albedo, and their maps if the network has any."""

    def batches(self, config: Config, data: list[Path], device: torch.device) -> Callable[[int], Pair]:
        pool = FramePool(data, "train", config, device)
        pairs = Pairs(pool, config.mix, config.crop, config.batch * config.remix_batches, config.seed, config.round)
        return Stream(pairs.batch, config.batch, config.remix_batches, config.echo, pool.spec)

    def validator(self, config: Config, data: list[Path], device: torch.device) -> Callable[[], Report]:
        validation = Validation(data, config, device)

        def report() -> Report:
            scores = validation.score(self.predict)
            return Report(scores.summary(), scores.pictures)

        return report
