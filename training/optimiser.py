"""Muon for the kernels, Adam for the rest, and their schedule."""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

import torch
from torch import Tensor

from .config import Config
from .networks.base import Network


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan et al. 2024). PyTorch's own takes no kernels and needs bfloat16.

    A step is `lr` times the size that the kernel had at the start. A group's kernels have one shape, and step at once.
    """

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            kernels = group["params"]
            gradients = torch.stack([kernel.grad for kernel in kernels]).flatten(2)
            state = self.state[kernels[0]]
            if not state:
                sizes = torch.stack([size_of(kernel) for kernel in kernels])
                state.update(momentum=torch.zeros_like(gradients), size=sizes[:, None, None])
            state["momentum"].lerp_(gradients, 0.08)
            updates = _orthogonal(gradients.lerp(state["momentum"], 0.92))
            updates *= group["lr"] * state["size"] / (updates.norm(dim=(1, 2), keepdim=True) + 1e-12)
            for kernel, update in zip(kernels, updates.unflatten(2, kernels[0].shape[1:]), strict=True):
                kernel.mul_(1 - 0.01 * group["lr"]).sub_(update)


def size_of(kernel: Tensor) -> Tensor:
    """A kernel that starts at 0 steps as one that PyTorch had initialised would."""
    return kernel.norm().clamp(min=(len(kernel) / 3) ** 0.5)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1.

    Kernels are wide, so the steps are taken on their small Gram matrices, which needs single precision.
    """
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    gram, steps = x @ x.mT, list[Tensor]()
    for _ in range(5):
        if steps:
            gram = steps[-1] @ gram @ steps[-1]
        steps.append(torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315))
        steps[-1].diagonal(dim1=1, dim2=2).add_(3.4445)
    return reduce(torch.matmul, [*reversed(steps), x])


def grouped(network: Network, config: Config, weights: Mapping[str, Tensor]) -> list[list[tuple[float, list[str]]]]:
    """Adam's groups, then Muon's if it has any: each group's peak rate, and the names of its weights."""
    trained = {name for name, parameter in network.named_parameters() if parameter.requires_grad}
    adam, muon = defaultdict(list), defaultdict(list)
    for name in (name for name in weights if name in trained):
        lr_scale = config.encoder_lr_scale if name.startswith("unet.encoder.") else 1
        if config.muon_rate and weights[name].ndim == 4 and "head" not in name:
            muon[config.muon_rate * lr_scale, weights[name].shape].append(name)
        else:
            adam[config.learning_rate * lr_scale, None].append(name)
    return [[(peak, names) for (peak, _), names in groups.items()] for groups in (adam, muon) if groups]


def build(network: Network, config: Config) -> list[torch.optim.Optimizer]:
    adam, *muon = (
        [{"params": [network.get_parameter(name) for name in names], "peak": peak} for peak, names in groups]
        for groups in grouped(network, config, network.state_dict())
    )
    return [torch.optim.Adam(adam, betas=(0.9, 0.99), fused=True), *(Muon(groups, {"lr": 0}) for groups in muon)]


def schedule(step: int, progress: float, config: Config) -> float:
    """The share of the peak rates: a short warm-up, a plateau, and a straight fall to 0."""
    return min((step + 1) / config.warmup, 1) * (min((1 - progress) / config.decay, 1) if config.decay else 1)
