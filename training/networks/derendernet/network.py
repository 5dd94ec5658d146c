"""The two modules as one network for the training loop, and as a method to score."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from unshade.imaging.colour import Linear, to_srgb

from ...config import Config
from ...evaluation import datasets, scores
from ...evaluation.pictures import resized
from ...evaluation.scores import Layers
from ...evaluation.street import Street
from ..base import Network, Part, Report
from . import losses
from .batches import Batch, Batches
from .modules import Decomposition, Rendering
from .preprocessing import GAMMA

SHOWN = 4  # streets in TensorBoard


class DeRenderNet(Network):
    def __init__(self) -> None:
        super().__init__()
        self.decomposition, self.rendering = Decomposition(), Rendering()

    def parts(self) -> dict[str, Part]:
        return {"": self.decomposition, "rendering": self.rendering}

    def batches(self, config: Config, data: list[Path], device: torch.device) -> Batches:
        return Batches(datasets.views(data, "train"), config, device)

    def loss(self, batch: Batch, config: Config) -> Tensor:
        image, truth, valid, w, n, disparity = batch
        a, s_i, code = self.decomposition(image)
        s_d = self.rendering(disparity, code)
        return losses.total_loss(
            losses.reconstruction_loss(a, s_d, s_i, image, valid),
            losses.albedo_loss(a, truth, valid),
            losses.dependent_loss(s_d, losses.diffuse(n, losses.lights(code)), a, image, w, valid),
            losses.independent_loss(s_i, w, valid),
            config.derendernet,
        )

    def validator(self, config: Config, data: list[Path], device: torch.device) -> Callable[[], Report]:
        views = datasets.views(data, "validation")
        streets = [view()[0] for view in views[:: -(-len(views) // config.validation_pairs)]]

        def validate() -> Report:
            table = scores.score({"paper": self.decompose}, streets)
            errors = {layer: table.mean("paper", layer).mse for layer in ("albedo", "shading")}
            picture = np.vstack([np.hstack([s.photo, s.albedo, *self.decompose(s)]) for s in streets[:SHOWN]])
            overall = {"overall": sum(errors.values()) / 2}
            return Report(errors | table.extras["paper"] | overall, to_srgb(picture.clip(0, 1)))

        return validate

    def albedo(self, photo: Linear) -> Linear:
        """Needs no depth. It has the photo's size, and the detail of 320 × 240."""
        return resized(_decoded(self._outputs(photo)[0]), photo.shape[:2])

    def decompose(self, street: Street) -> Layers:
        a, s_i, code = self._outputs(street.photo)
        return Layers(_decoded(a), self._shading(street, code), _decoded(s_i))

    def relight(self, street: Street, donor: Linear) -> tuple[Linear, Linear]:
        """Section 7.1: A × S_d and S_d, under the donor's lighting code."""
        shading = self._shading(street, self._outputs(donor)[2])
        return self.albedo(street.photo) * shading, shading

    def _outputs(self, photo: Linear) -> list[NDArray[np.float32]]:
        return self.decomposition.run(resized(photo).transpose(2, 0, 1)[None] ** np.float32(1 / GAMMA))

    def _shading(self, street: Street, code: NDArray[np.float32]) -> Linear:
        return _decoded(self.rendering.run(street.disparity[None, None], code)[0])


def _decoded(batch: NDArray[np.float32]) -> Linear:
    return batch[0].transpose(1, 2, 0) ** np.float32(GAMMA)
