"""Brings weights of format version 1 up to today's networks, which then compute exactly what they did."""

import re
from typing import Any

import torch
from torch import Tensor

from .networks.unet import UNet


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
