"""Section 4.2. Tensors are count × channels × height × width, with pictures encoded by `GAMMA`."""

import math

import torch
from torch import Tensor

GAMMA = 2.2  # a pure power, under which layers still multiply back
LARGE = 10
DARKEST = 1e-3


def pseudo_shading(image: Tensor, albedo: Tensor) -> Tensor:
    return image / albedo.clamp(min=DARKEST)


def shadow_prior(pseudo: Tensor, lit: float = 1) -> Tensor:
    """Equation 2: W, which is all but 0 where a channel of the pseudo-shading is above `lit`."""
    grey = torch.where(pseudo > lit, LARGE, pseudo).mean(1, keepdim=True)
    return (-grey.square() / 2).exp() / math.sqrt(2 * math.pi)


def normals(disparity: Tensor, focal: Tensor) -> Tensor:
    """Equation 3: n, with x right, y down and z ahead, facing away from the camera. `focal` is count × 2.

    This is [−z_x, −z_y, 1] with its denominator cleared, so it is finite on level ground, where z_y is not.
    1 ÷ z is linear in u and v on a plane, which makes its differences exact there.
    """
    v, u = (torch.arange(side, device=disparity.device) + (1 - side) / 2 for side in disparity.shape[2:])
    d_v, d_u = torch.gradient(disparity, dim=(2, 3))
    f_u, f_v = focal[:, :, None, None].chunk(2, 1)
    normal = torch.cat([f_u * d_u, f_v * d_v, disparity - u * d_u - v[:, None] * d_v], 1)
    return normal / normal.square().sum(1, keepdim=True).sqrt().clamp(min=1e-12)
