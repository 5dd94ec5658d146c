"""Brings older checkpoints and models up to today's networks, which then compute exactly what they did.

Each format version made the U-Net larger, and left the other networks as they were:
2 added the maps, the refiner, channels and blocks; 3 added `head_for_light`; 4 added channels and blocks.
"""

import re
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from unshade.pipeline.runtime import VERSION

from . import optimiser
from .config import Config
from .networks.base import Network
from .networks.unet import UNet
from .registry import NETWORKS

Weights: TypeAlias = dict[str, Tensor]


def blank(name: str) -> Network:
    """A new network that is the same each time, so that an old file always opens alike."""
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        return NETWORKS[name]()


def upgraded_weights(stored: Weights, new: nn.Module, version: int) -> Weights:
    """The old channels come first in each layer and ignore the new ones. New blocks and heads add nothing."""
    if version == VERSION or not any(isinstance(module, UNet) for module in new.modules()):
        return stored
    if version == 1:  # one block at each level
        stored = {re.sub(r"^((unet\.)?decoder\.\d)", r"\1.0", key): value for key, value in stored.items()}
    state = new.state_dict()
    for key in state.keys() & stored.keys():
        state[key][: len(stored[key])] = _padded(stored[key], state[key])[: len(stored[key])]
    return state


def upgraded_checkpoint(checkpoint: dict[str, Any]) -> dict[str, Any]:
    version, old, optimisers = checkpoint["version"], checkpoint["network"], checkpoint.get("optimisers", [])
    if version == VERSION:
        return checkpoint
    name = checkpoint["config"]["network"]
    # Fused Adam pairs values by their place in memory, so its averages need the layout that the trainer uses.
    network = blank(name).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if version == 1:
        optimisers = _regrouped(checkpoint)
        old = {f"unet.{key}": value for key, value in old.items()} if name == "surface" else old
    network.load_state_dict(upgraded_weights(old, network, version))
    if optimisers:
        optimisers = _upgraded_optimisers(optimisers, old, network, Config.model_validate(checkpoint["config"]))
    return checkpoint | {"network": network.state_dict(), "optimisers": optimisers}


def _regrouped(checkpoint: dict[str, Any]) -> list[dict[str, Any]]:
    """Version 1 gave each parameter a group of its own. Averages that no longer fit start again at the next step."""
    if checkpoint["config"]["network"] != "paper" or checkpoint["config"]["muon_rate"]:
        return []
    (adam,) = checkpoint["optimisers"]
    return [adam | {"param_groups": [adam["param_groups"][0] | {"params": list(range(len(adam["param_groups"])))}]}]


def _upgraded_optimisers(stored: list[Any], old: Weights, network: Network, config: Config) -> list[dict[str, Any]]:
    """Optimisers know their parameters by number, and Muon stacks those of one shape, so both are filled by name."""
    new = dict(network.named_parameters())
    averages: dict[str, Weights] = {}
    for one, groups in zip(stored, optimiser.grouped(network, config, old), strict=True):
        for group, (_, names) in zip(one["param_groups"], groups, strict=True):
            first = one["state"].get(group["params"][0], {})
            for row, (name, number) in enumerate(zip(names, group["params"], strict=True)):
                if "momentum" in first:
                    momentum = first["momentum"][row].reshape(old[name].shape)
                    averages[name] = {"momentum": _padded(momentum, new[name]), "size": first["size"][row]}
                elif state := one["state"].get(number):
                    averages[name] = {key: _padded(v, new[name]) if v.ndim else v for key, v in state.items()}
    optimisers = optimiser.build(network, config)
    adam, *muon = optimiser.grouped(network, config, new)
    optimisers[0].state.update({new[name]: averages[name] for _, names in adam for name in names if name in averages})
    for _, names in (group for groups in muon for group in groups):
        added = {n: {"momentum": torch.zeros_like(new[n]), "size": optimiser.size_of(new[n].detach())} for n in names}
        rows = [averages.get(name, added[name]) for name in names]
        optimisers[1].state[new[names[0]]] = {
            "momentum": torch.stack([row["momentum"].flatten(1) for row in rows]),
            "size": torch.stack([row["size"].view(1, 1) for row in rows]),
        }
    return [one.state_dict() for one in optimisers]


def _padded(old: Tensor, like: Tensor) -> Tensor:
    new = torch.zeros_like(like)
    new[tuple(map(slice, old.shape))] = old
    return new
