"""What the training loop and the export ask of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..config import Config


@dataclass
class Report:
    """One validation."""

    errors: dict[str, float]  # checkpoints are chosen by the one named "overall"
    pictures: NDArray[np.float32]  # sRGB, height × width × 3


class Part(nn.Module):
    """A module that is exported as one ONNX file."""

    INPUTS: ClassVar[dict[str, tuple[int, int]]]
    """Each input of `forward`: its channels, and how many times smaller than the tile it is (0 for a vector)."""

    OUTPUTS: ClassVar[tuple[str, ...]] = ("result",)

    @torch.inference_mode()
    def run(self, *batches: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """`forward` for arrays, so that the module can stand in for its export."""
        device = next(self.parameters()).device
        outputs = self(*(torch.from_numpy(np.ascontiguousarray(batch)).to(device) for batch in batches))
        return [output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]


class Network(nn.Module, ABC):
    """All that one preset trains, with its data and its measure."""

    @abstractmethod
    def parts(self) -> dict[str, Part]:
        """Between them they hold every parameter. "" is exported as MODEL.onnx, and "x" as MODEL.x.onnx."""

    @abstractmethod
    def batches(self, config: Config, data: list[Path], device: torch.device) -> Callable[[int], Any]:
        """Gives each step's batch: a named tuple of tensors on the device, which depends on the seed and step alone."""

    @abstractmethod
    def loss(self, batch: Any, config: Config) -> Tensor: ...

    @abstractmethod
    def validator(self, config: Config, data: list[Path], device: torch.device) -> Callable[[], Report]:
        """Scores the weights, as they are at each call, on the validation split."""

    def initialise(self) -> None:
        """Load whatever a run from scratch starts with."""
