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

from datagen.errors import CommandError

from . import migration
from .networks.base import Network
from .registry import NETWORKS

STEP = ":step"  # ends the name of the size of one step in a kernel that is stored as 8-bit integers


class WeightsError(CommandError):
    """A checkpoint or model cannot be used as asked; the message says why."""


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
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
        return migration.upgraded_checkpoint(content)


def load_network(path: Path) -> tuple[str, Network]:
    """The network in a `.pt` or `.onnx` file, and its name."""
    if path.suffix != ".onnx":
        checkpoint = read_checkpoint(path)
        name = checkpoint["config"]["network"]
        network = NETWORKS[name]()
        network.load_state_dict(checkpoint["network"])
        return name, network
    if path.suffixes[-2:-1] in ([".int8"], [".refiner"]):
        whole = path.with_name(path.name.replace(".int8", "").replace(".refiner", ""))
        raise WeightsError(f"{path} is an 8-bit copy or a part of a model; give {whole}")
    name, version, main = _read_model(path)
    with _reading(path):
        network = migration.blank(name)
        for suffix, part in network.parts().items():
            if suffix and version == 1:  # it had no refiner
                continue
            stored = _read_model(part_path(path, suffix))[2] if suffix else main
            stored = {key: value * stored.get(key + STEP, 1) for key, value in stored.items()}
            stored = migration.upgraded_weights(stored, part, version)
            part.load_state_dict({key: stored[key] for key in part.state_dict()})
    return name, network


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
