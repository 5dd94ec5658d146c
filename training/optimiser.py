"""Muon for the kernels, Adam for the rest, and their schedule."""

import torch
from torch import Tensor

from .config import Config
from .networks import Delighter

WIDEST = 128  # orthogonalising a kernel with more outputs than this costs more on a CPU than it gains


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised (Jordan et al. 2024). PyTorch's own takes no kernels and needs bfloat16.

    A step is `lr` times the size that the kernel had at the start.
    """

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                state = self.state[kernel]
                if not state:
                    state.update(momentum=torch.zeros_like(kernel), size=kernel.norm())
                state["momentum"].lerp_(kernel.grad, 0.08)
                update = _orthogonal(kernel.grad.lerp(state["momentum"], 0.92).flatten(1)).view(kernel.shape)
                kernel.mul_(1 - 0.01 * group["lr"])
                kernel.sub_(update * (group["lr"] * state["size"] / (update.norm() + 1e-12)))


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def build(network: Delighter, config: Config) -> list[torch.optim.Optimizer]:
    kernels, others = [], []
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        if config.muon_rate and parameter.ndim == 4 and len(parameter) <= WIDEST and not name.startswith("head"):
            kernels.append({"params": [parameter], "peak": config.muon_rate * network.pace(name)})
        else:
            others.append({"params": [parameter], "peak": config.learning_rate * network.pace(name)})
    adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
    return [adam, Muon(kernels, {"lr": 0})] if kernels else [adam]


def schedule(optimisers: list[torch.optim.Optimizer], step: int, progress: float, config: Config) -> None:
    """A short warm-up, a plateau, and a straight fall to 0."""
    factor = min((step + 1) / 30, 1) * min((1 - progress) / config.decay, 1)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * factor
