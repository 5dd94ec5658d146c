"""Checkpoints on disk, and networks from either a checkpoint or an exported model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor
from unshade.pipeline.runtime import VERSION

from .migration import completed, from_version_2, regrouped, widened
from .networks import NETWORKS, Network

STEP = ":step"  # ends the name of the size of one step in a kernel that is stored as 8-bit integers


class WeightsError(Exception):
    """A checkpoint or model cannot be used as asked; the message says why."""


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    with draft.open("wb") as file:
        file.write(content)
        os.fsync(file.fileno())
    draft.replace(path)


def part_path(model: Path, part: str) -> Path:
    return model.with_suffix(f".{part}.onnx") if part else model


def save_checkpoint(path: Path, content: dict[str, Any]) -> None:
    buffer = BytesIO()
    torch.save({"version": VERSION} | content, buffer)
    write_atomically(path, buffer.getvalue())


def read_checkpoint(path: Path) -> dict[str, Any]:
    with _reading(path):
        content = torch.load(path, map_location="cpu", weights_only=True)
        _check_version(path, content["version"])
        if content["version"] == 1:
            content["optimisers"] = regrouped(content)
            if content["config"]["network"] == "surface":
                content["network"] = _from_version_1(content["network"]).state_dict()
        if content["version"] == 2:
            content = from_version_2(content)
    return content


def load_network(path: Path) -> tuple[str, Network]:
    """The network in a `.pt` or `.onnx` file, and its name."""
    if path.suffix != ".onnx":
        checkpoint = read_checkpoint(path)
        name = checkpoint["config"]["network"]
        network = NETWORKS[name]()
        network.load_state_dict(checkpoint["network"])
        return name, network
    name, version, stored = _read_model(path)
    if (name, version) == ("surface", 1):
        return name, _from_version_1(stored)
    network = NETWORKS[name]()
    for suffix, part in network.parts().items():
        stored = _read_model(part_path(path, suffix))[2]
        stored = completed(stored, part) if version == 2 else stored
        with _reading(path):
            part.load_state_dict({key: stored[key] * stored.get(key + STEP, 1) for key in part.state_dict()})
    return name, network


def _from_version_1(stored: dict[str, Tensor]) -> Network:
    network = NETWORKS["surface"]()
    network.parts()[""].load_state_dict(widened(stored))
    return network


def _read_model(path: Path) -> tuple[str, int, dict[str, Tensor]]:
    with _reading(path):
        model = onnx.load(path)
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        _check_version(path, int(metadata["version"]))
        stored = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in model.graph.initializer}
        return metadata["network"], int(metadata["version"]), stored


def _check_version(path: Path, version: int) -> None:
    if not 1 <= version <= VERSION:
        raise WeightsError(f"{path} has format version {version}; this Unshade reads up to {VERSION}")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (WeightsError, FileNotFoundError):
        raise
    except Exception as error:  # pickle, zip and protobuf errors share no narrower base
        raise WeightsError(f"{path} is damaged, or is not an Unshade checkpoint or model") from error
