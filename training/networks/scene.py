"""The shipped scene model: the surface model's design, with other maps and a reading of the light."""

from math import log

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..data.pairs import Pair
from ..evaluation.metrics import SHADOWED
from .surface import SurfaceNet
from .unet import BOTTLENECK, UNet


class SceneUNet(UNet):
    OUTPUTS = ("result", "light")

    def __init__(self) -> None:
        super().__init__()
        self.lighting = nn.Sequential(nn.Linear(BOTTLENECK, 128), nn.ReLU(), nn.Linear(128, 6))

    def forward(self, log_photo: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        result, overview = self.with_bottleneck(log_photo, guide)
        return result, self.light(overview)

    def light(self, overview: Tensor) -> Tensor:
        """The direction to the sun in the camera's axes, and the sun's share of the light in red, green and blue."""
        direction, share = self.lighting(overview.relu().mean((2, 3))).float().chunk(2, 1)
        return torch.cat([direction, share.sigmoid()], 1)


class SceneNet(SurfaceNet):
    """Its three maps are the shadow's mean logarithm, its tint (half of log blue less log red), and the sky."""

    def __init__(self) -> None:
        super().__init__()
        self.unet: SceneUNet = SceneUNet()

    def maps_error(self, predicted: Tensor, truth: Tensor, batch: Pair) -> Tensor:
        shadow, tint, sky = (predicted - truth).unbind(1)
        # Where it cannot tell a shadow from a wall that faces away, L1 alone settles for no shadow.
        odds, is_shadow = (6 * (log(SHADOWED) - maps[:, 0]) for maps in (predicted, truth))
        outline = functional.binary_cross_entropy_with_logits(odds, is_shadow.sigmoid(), 1.25 + is_shadow.tanh() / 4)
        return (0.4 * shadow.abs() + tint.abs() + sky.abs()).mean() + 0.25 * outline

    def light_error(self, overview: Tensor, batch: Pair) -> Tensor:
        is_known = batch.light.abs().sum(1, keepdim=True) > 0
        return 0.1 * ((self.unet.light(overview) - batch.light).square() * is_known).sum(1).mean()
