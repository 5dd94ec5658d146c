"""The 8-bit form of a network's convolutions, fitted to what they meet on example inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ..networks.base import Part
from ..networks.layers import Head

# Without VNNI, an x86 CPU adds two products of a byte and a weight in 16 bits. 2 × 255 × 63 cannot overflow them.
LARGEST_WEIGHT = 63
DAMPING = 0.02  # of the inputs' mean variance
PATCHES = 10  # along each side of an example
BLOCK = 64
READERS = ("levels.0", "from_photo", "from_guide")  # rounding what these read, or what a head does, would show as grain

Key: TypeAlias = tuple[str, str]


@dataclass
class Layer:
    """One convolution. Its kernel is `integers` × `steps`, with a step for each output channel."""

    integers: NDArray[np.int8]
    steps: NDArray[np.float32]
    bias: NDArray[np.float32]
    inputs: tuple[float, float]
    outputs: tuple[float, float]
    """The least and the greatest value."""


@torch.no_grad()
def calibrate(parts: dict[str, Part], run: Callable[[], object]) -> dict[str, dict[str, Layer]]:
    """Each part's layers, by name. `run` puts examples through them."""
    modules = {
        (suffix, name): module
        for suffix, part in parts.items()
        for name, module in part.named_modules()
        if isinstance(module, nn.Conv2d) and not isinstance(module, Head) and name not in READERS
    }
    moments: dict[Key, Tensor] = {}
    ranges: dict[Key, list[Tensor]] = {name: [] for name in modules}

    def observe(name: Key, module: nn.Conv2d, inputs: tuple[Tensor], output: Tensor) -> None:
        stride = max(1, inputs[0].shape[-1] // PATCHES) | 1  # odd, so that it meets every phase of an upsampling
        patches = functional.unfold(inputs[0], module.kernel_size, module.dilation, module.padding, stride)  # type: ignore[arg-type]
        patches = patches.transpose(1, 2).flatten(0, 1)
        moments[name] = patches.T @ patches + moments.get(name, 0)
        ranges[name].append(torch.stack([*inputs[0].aminmax(), *output.aminmax()]))

    hooks = [module.register_forward_hook(partial(observe, name)) for name, module in modules.items()]
    run()
    for hook in hooks:
        hook.remove()

    layers: dict[str, dict[str, Layer]] = {suffix: {} for suffix in parts}
    for key, module in modules.items():
        low, high = (ends.tolist() for ends in torch.stack(ranges[key]).aminmax(dim=0))
        integers, steps = rounded(module.weight.flatten(1), moments[key])
        assert module.bias is not None
        arrays = integers.view_as(module.weight).numpy(), steps.numpy(), module.bias.numpy()
        layers[key[0]][key[1]] = Layer(*arrays, (low[0], high[1]), (low[2], high[3]))
    return layers


def rounded(kernel: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
    """Integers and their steps, for outputs × inputs weights and the inputs' second moments.

    As in GPTQ (Frantar et al. 2022), the weights that are yet to be rounded make up for the errors so far.
    """
    steps = kernel.abs().amax(1).clamp(min=1e-6) / LARGEST_WEIGHT
    weights, count = (kernel / steps[:, None]).T.clone(), len(moments)
    damped = moments.double() + torch.eye(count) * (DAMPING * moments.diag().mean() + 1e-9)
    factor = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    for start in range(0, count, BLOCK):
        stop = min(start + BLOCK, count)
        errors = torch.empty(stop - start, len(kernel))
        for row in range(start, stop):
            whole = weights[row].round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            errors[row - start] = (weights[row] - whole) / factor[row, row]
            weights[row:stop] -= factor[row, row:stop, None] * errors[row - start]
        weights[stop:] -= factor[start:stop, stop:].T @ errors
    return weights.T.round().to(torch.int8).contiguous(), steps
