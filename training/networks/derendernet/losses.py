"""Equations 4 to 8. Tensors are count × channels × height × width, and `valid` is 0 in the sky and 1 elsewhere."""

from torch import Tensor

from ...config import DeRenderNet as Settings


def _mean(error: Tensor, valid: Tensor) -> Tensor:
    """Over the channels, and the M pixels that are not sky."""
    return (error.mean(1, keepdim=True) * valid).sum() / valid.sum().clamp(min=1)


def albedo_loss(a: Tensor, truth: Tensor, valid: Tensor) -> Tensor:
    """Equation 4."""
    return _mean((a - truth).square(), valid)


def independent_loss(s_i: Tensor, w: Tensor, valid: Tensor) -> Tensor:
    """Equation 5, over four neighbours. Each pair of them counts once for each side, with that side's w."""
    total = s_i.new_zeros(())
    for axis in (2, 3):
        (w_0, w_1), (valid_0, valid_1) = (
            [x.narrow(axis, start, x.shape[axis] - 1) for start in (0, 1)] for x in (w, valid)
        )
        total = total + (s_i.diff(dim=axis).square().mean(1, keepdim=True) * (w_0 + w_1) * valid_0 * valid_1).sum()
    return total / valid.sum().clamp(min=1)


def lights(code: Tensor) -> Tensor:
    """The l_m, as count × B × 3: three of each four numbers of L, over B so that their sum starts near 1."""
    fours = code.unflatten(1, (-1, 4))
    return fours[..., :3] / fours.shape[1]


def diffuse(n: Tensor, l_m: Tensor) -> Tensor:
    """Σ max(n · l_m, 0), as in section 3. Without the max, as equation 6 has it, the B lights add up to one."""
    return (l_m @ n.flatten(2)).relu().sum(1).float().view_as(n[:, :1])


def dependent_loss(s_d: Tensor, shading: Tensor, a: Tensor, image: Tensor, w: Tensor, valid: Tensor) -> Tensor:
    """Equation 6. `shading` is from `diffuse`; it has no colour, so it stands for the mean of S_d's channels."""
    return _mean((s_d.mean(1, keepdim=True) - shading).square() + (1 - w) * (a * s_d - image).square(), valid)


def reconstruction_loss(a: Tensor, s_d: Tensor, s_i: Tensor, image: Tensor, valid: Tensor) -> Tensor:
    """Equation 7."""
    return _mean((a * s_d * s_i - image).square(), valid)


def total_loss(reconstruction: Tensor, albedo: Tensor, dependent: Tensor, independent: Tensor, of: Settings) -> Tensor:
    """Equation 8."""
    return reconstruction + of.albedo * albedo + of.dependent * dependent + of.independent * independent
