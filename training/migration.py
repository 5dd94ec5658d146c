"""Brings weights of older format versions up to today's networks, which then compute exactly what they did."""

import re
from typing import Any

import torch
from torch import Tensor, nn

from . import optimiser
from .config import Config
from .networks import NETWORKS
from .networks.unet import UNet

ADDED = "head_for_light"  # the U-Net's layer that version 2 lacks


def widened(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """Version 1's surface network was a narrower, shallower U-Net with no maps.

    Its channels come first in each layer and ignore the new ones. The new blocks start as the identity.
    """
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        state = UNet().state_dict()
    for key, old in stored.items():
        new = state.get(re.sub(r"^(decoder\.\d)", r"\1.0", key))
        if new is None:  # one of the exported graph's constants
            continue
        new[: len(old)] = 0
        new[tuple(map(slice, old.shape))] = old
    return state


def regrouped(checkpoint: dict[str, Any]) -> list[dict[str, Any]]:
    """Version 1 gave each parameter a group of its own. Averages that no longer fit start again at the next step."""
    if checkpoint["config"]["network"] != "paper" or checkpoint["config"]["muon_rate"]:
        return []
    (adam,) = checkpoint["optimisers"]
    return [adam | {"param_groups": [adam["param_groups"][0] | {"params": list(range(len(adam["param_groups"])))}]}]


def completed(stored: dict[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """Version 2's weights, with the layer that they lack set to add nothing."""
    return {key: torch.zeros_like(value) for key, value in module.state_dict().items() if ADDED in key} | stored


def from_version_2(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Adam knows its parameters by number, so those after the added layer move up."""
    network = NETWORKS[checkpoint["config"]["network"]]()
    checkpoint = checkpoint | {"network": completed(checkpoint["network"], network)}
    if not checkpoint.get("optimisers"):
        return checkpoint
    config = Config.model_validate(checkpoint["config"])
    added = {parameter for name, parameter in network.named_parameters() if ADDED in name}
    (adam, *others), fresh = checkpoint["optimisers"], optimiser.build(network, config)[0]
    parameters = [parameter for group in fresh.param_groups for parameter in group["params"]]
    numbers = [number for number, parameter in enumerate(parameters) if parameter not in added]
    groups = zip(adam["param_groups"], fresh.state_dict()["param_groups"], strict=True)
    adam = {
        "state": {numbers[old]: averages for old, averages in adam["state"].items()},
        "param_groups": [old | {"params": new["params"]} for old, new in groups],
    }
    return checkpoint | {"optimisers": [adam, *others]}
