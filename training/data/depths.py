"""Street frames as the rendering module meets them: depth with a user's faults, a light, and the true shading."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from unshade.imaging.resample import resize, shrink
from unshade.relighting.depth import inverse_depth_of
from unshade.relighting.features import shape_of

from datagen.dataset import DatasetError
from datagen.frames import read_frame, street_under
from datagen.lighting import Sun

from .rendered import index

SKY = 9000  # metres; a greater depth is sky
FAULTS = {"exact": 0.35, "blurred": 0.2, "noisy": 0.15, "8-bit": 0.1, "8-bit inverse": 0.2}
VERSIONS = 2  # of each frame's depth
KEPT = 1000  # frames that a run holds in memory, at about 9 MB each


def true_light(record: dict[str, Any], sun: int) -> NDArray[np.float32]:
    facts = record["suns"][sun]
    direction = Sun(facts["elevation"], facts["azimuth"]).direction @ record["camera"]["rotation"]
    return np.array([*direction, *facts["share"]], np.float32)


def field_of_view(record: dict[str, Any]) -> float:
    camera = record["camera"]
    return float(np.degrees(2 * np.arctan(max(camera["cx"], camera["cy"]) / camera["fx"])))


def spoiled(depth: NDArray[np.float32], fault: str, rng: np.random.Generator) -> tuple[NDArray[Any], bool]:
    """The depth map with one of FAULTS, and whether it is now inverse."""
    near = np.where(depth < SKY, 1 / depth, 0)
    if fault == "blurred":  # as an estimator's is
        return resize(shrink(near[..., None], rng.uniform(1.2, 3), False), near.shape, False)[..., 0], True
    if fault == "noisy":
        return depth * np.exp(rng.normal(0, rng.uniform(0.001, 0.015), depth.shape), dtype=np.float32), False
    if fault == "8-bit":
        return np.rint(255 * np.minimum(depth / rng.uniform(60, 150), 1)).astype(np.uint8), False
    if fault == "8-bit inverse":
        return np.rint(255 * near / near.max()).astype(np.uint8), True
    return depth, False


class Lit(NamedTuple):
    """One picture, or with a first axis a batch."""

    shape: Tensor  # as `Shape.features`
    light: Tensor  # as `Shape.levelled`
    shading: Tensor
    weight: Tensor  # how much an error shows in the picture: 0 in the sky, and little on black paint


class Depths:
    def __init__(self, folders: list[Path], split: str, seed: int) -> None:
        self.frames = list(index(folders, "streets", split).items())[:KEPT]
        if not self.frames:
            raise DatasetError(f"no {split} frames of streets in {', '.join(map(str, folders))}; render more")
        self.seed = seed
        self.versions = cache(self._versions)

    def _versions(self, number: int) -> list[Lit]:
        """Each version of one frame's depth under each of its suns."""
        (path, record), rng = self.frames[number], np.random.default_rng([self.seed, number])
        frame, shapes = read_frame(path), []
        for fault in rng.choice(list(FAULTS), VERSIONS, replace=False, p=list(FAULTS.values())):
            guess = field_of_view(record) * np.exp(rng.normal(0, 0.15) * rng.integers(2))
            shapes.append(shape_of(inverse_depth_of(*spoiled(frame["depth"], fault, rng)), guess))

        def fitted(layer: NDArray[np.float32]) -> Tensor:
            return torch.from_numpy(resize(layer, shapes[0].features.shape[1:], False)).permute(2, 0, 1).half()

        weight = fitted(np.sqrt(frame["albedo"].clip(0)) * (frame["sky_mask"][..., None] < 0.02))
        shadings = [fitted(street_under(frame, record, n)["shading"].clip(0, 20)) for n in range(len(record["suns"]))]
        features = [torch.from_numpy(shape.features).half() for shape in shapes]
        return [
            Lit(feature, torch.from_numpy(shape.levelled(true_light(record, sun))), shading, weight)
            for shape, feature in zip(shapes, features, strict=True)
            for sun, shading in enumerate(shadings)
        ]

    def batch(self, count: int, crop: int, rng: np.random.Generator, device: torch.device) -> Lit:
        crops = []
        for number in rng.integers(len(self.frames), size=count):
            versions = self.versions(int(number))
            whole = versions[rng.integers(len(versions))]
            height, width = whole.weight.shape[1:]
            # Drawn past the edges and pushed back, or the middle would be seen far more often.
            top, left = (np.clip(rng.integers(side) - crop // 2, 0, side - crop) for side in (height, width))
            shape, shading, weight = (
                layer[:, top : top + crop, left : left + crop].float()
                for layer in (whole.shape, whole.shading, whole.weight)
            )
            light = whole.light.clone()
            if rng.integers(2):
                shape, shading, weight = (layer.flip(2) for layer in (shape, shading, weight))
                shape[[0, 3]] *= -1
                light[0] *= -1
            crops.append((shape, light, shading, weight))
        return Lit(*(torch.stack(layers).to(device) for layers in zip(*crops, strict=True)))
