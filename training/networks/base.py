"""What the training loop, the evaluation and the export ask of a network."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from unshade.colour import Linear

from ..data.pairs import Pair


class Delighter(nn.Module, ABC):
    INPUTS: ClassVar[dict[str, tuple[int, int]]]
    """Each input of `forward`: its channels, and how many times smaller than the tile it is."""

    @abstractmethod
    def loss(self, batch: Pair) -> Tensor: ...

    @abstractmethod
    def delight(self, photo: Linear) -> Linear:
        """The albedo of a whole photo, by the method's own way of tiling."""

    def initialise(self) -> None:
        """Load whatever a run from scratch starts with."""

    def pace(self, parameter: str) -> float:
        """The factor on one parameter's learning rate."""
        return 1

    @torch.inference_mode()
    def run(self, *batches: NDArray[np.float32]) -> NDArray[np.float32]:
        """`forward` for arrays, so that the network can stand in for its ONNX export."""
        device = next(self.parameters()).device
        return self(*(torch.from_numpy(batch).to(device) for batch in batches)).cpu().numpy()
