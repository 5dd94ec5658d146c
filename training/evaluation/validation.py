"""Fixed pairs from the validation split, and a network's errors on them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..config import Config, Mix
from ..data.camera import to_srgb
from ..data.frame_pool import FramePool
from ..data.pairs import Pair, Pairs

SIZE = 384
AT_ONCE = 8
METRICS = ("Mean Absolute Error", "Mean Square Error", "SSIM error")
KINDS = {
    "relief": Mix(overcast=0.2, sheen=1),
    "camera": Mix(overcast=0.4, sheen=1, deepen=0.6, overlay=0.3, tinted=1, camera=1),
    "cast": Mix(cast=1, unlit=0.3, collage=0.3, paint=0.2, tinted=1, camera=0.7),
    "flat": Mix(unlit=0.55, art=0.45, paint=0.35, camera=0.5),
}
SCENE_KINDS = {
    "street": Mix(streets=1),
    "worn": Mix(streets=1, recolour=1, grained=1, cast=0.5, tinted=1, camera=1),
    "cast": KINDS["cast"],
}

Predict = Callable[[Pair], tuple[Tensor, Tensor | None]]


@dataclass
class Scores:
    errors: dict[str, NDArray[np.float64]]  # for each kind: lit and de-lit × METRICS, in sRGB
    maps: list[float]  # the mean absolute error of each map, on the first kind
    contrast: float  # the results' local contrast over the albedos', on the first kind; below 1 is washed out
    pictures: NDArray[np.float32]  # photos, results and albedos in three rows

    def summary(self) -> dict[str, float]:
        """Checkpoints are chosen by "overall": the mean absolute error over all kinds."""
        errors = {kind: float(table[1, 0]) for kind, table in self.errors.items()}
        maps = {f"map{number}": error for number, error in enumerate(self.maps)}
        return errors | maps | {"contrast": self.contrast, "overall": float(np.mean(list(errors.values())))}

    def table(self) -> str:
        """The surface paper's Table 1, once for each kind of pair."""
        lines = [f"{'Pairs':8}{'Metric':21}{'Lit vs. albedo':>16}{'De-lit vs. albedo':>19}"]
        for kind, table in self.errors.items():
            rows = zip(METRICS, table.T, strict=True)
            lines += [f"{kind:8}{metric:21}{lit:16.4f}{delit:19.4f}" for metric, (lit, delit) in rows]
        return "\n".join(lines)


class Validation:
    def __init__(self, data: list[Path], config: Config, device: torch.device) -> None:
        pool, count = FramePool(data, "validation", config, device), config.validation_pairs
        self.batches = {}
        for seed, (kind, mix) in enumerate((SCENE_KINDS if pool.has_streets else KINDS).items()):
            pairs = Pairs(pool, mix, SIZE, min(count, AT_ONCE), seed)
            self.batches[kind] = [pairs.batch(number) for number in range(-(-count // AT_ONCE))]

    @torch.no_grad()
    def score(self, predict: Predict) -> Scores:
        errors: dict[str, NDArray[np.float64]] = {}
        map_errors, contrasts, columns = [], [], []
        for kind, batches in self.batches.items():
            rows = []
            for batch in batches:
                albedo, maps = predict(batch)
                lit, delit, truth = (to_srgb(picture).clamp(0, 1) for picture in (batch.photo, albedo, batch.albedo))
                rows.append(torch.stack([errors_of(lit, truth), errors_of(delit, truth)]))
                if not errors:
                    contrasts.append(contrast_of(delit) / contrast_of(truth))
                if maps is not None and not errors:
                    map_errors.append((maps - batch.maps).abs().mean((0, 2, 3)))
            errors[kind] = torch.stack(rows).mean(0).cpu().double().numpy()
            columns += list(torch.cat([lit, delit, truth], 2)[:2])
        means = torch.stack(map_errors).mean(0).tolist() if map_errors else []
        pictures = torch.cat(columns, 2).permute(1, 2, 0).cpu().numpy()
        return Scores(errors, means, float(torch.stack(contrasts).mean()), pictures)


def contrast_of(pictures: Tensor) -> Tensor:
    """The mean distance from the mean of 9 × 9 pixels. An absolute error rewards losing it, so it is watched apart."""
    return (pictures[..., 4:-4, 4:-4] - functional.avg_pool2d(pictures, 9, 1)).abs().mean()


def errors_of(picture: Tensor, truth: Tensor) -> Tensor:
    """SSIM is as scikit-image has it by default, with a flat window of 7."""
    products = torch.cat([picture, truth, picture * picture + truth * truth, picture * truth], 1)
    a, b, squares, product = functional.avg_pool2d(products, 7, 1).chunk(4, 1)
    variance, covariance = (squares - a * a - b * b) * 49 / 48, (product - a * b) * 49 / 48
    similarity = (2 * a * b + 1e-4) * (2 * covariance + 9e-4) / ((a * a + b * b + 1e-4) * (variance + 9e-4))
    return torch.stack([(picture - truth).abs().mean(), (picture - truth).square().mean(), 1 - similarity.mean()])
