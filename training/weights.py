"""Checkpoints on disk, and networks from either a checkpoint or an exported model."""

import os
from io import BytesIO
from pathlib import Path
from typing import Any

import onnx
import torch

from .networks import NETWORKS, Delighter

VERSION = 1


class WeightsError(Exception):
    """A checkpoint or model cannot be used as asked; the message says why."""


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    with draft.open("wb") as file:
        file.write(content)
        os.fsync(file.fileno())
    draft.replace(path)


def save_checkpoint(path: Path, content: dict[str, Any]) -> None:
    buffer = BytesIO()
    torch.save({"version": VERSION} | content, buffer)
    write_atomically(path, buffer.getvalue())


def read_checkpoint(path: Path) -> dict[str, Any]:
    content = torch.load(path, map_location="cpu", weights_only=True)
    if content["version"] != VERSION:
        raise WeightsError(f"{path} has checkpoint version {content['version']}; this Unshade reads {VERSION}")
    return content


def load_network(path: Path) -> tuple[str, Delighter]:
    """The network in a `.pt` or `.onnx` file, and its name."""
    if path.suffix == ".onnx":
        model = onnx.load(path)
        name = {entry.key: entry.value for entry in model.metadata_props}["network"]
        stored = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in model.graph.initializer}
    else:
        checkpoint = read_checkpoint(path)
        name, stored = checkpoint["config"]["network"], checkpoint["network"]
    network = NETWORKS[name]()
    network.load_state_dict({key: stored[key] for key in network.state_dict()})
    return name, network
