"""Checkpoints on disk, and networks from either a checkpoint or an exported model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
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
    with _reading(path):
        content = torch.load(path, map_location="cpu", weights_only=True)
        _check_version(path, content["version"])
    return content


def _check_version(path: Path, version: int) -> None:
    if version != VERSION:
        raise WeightsError(f"{path} has format version {version}; this Unshade reads {VERSION}")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (WeightsError, FileNotFoundError):
        raise
    except Exception as error:  # pickle, zip and protobuf errors share no narrower base
        raise WeightsError(f"{path} is damaged, or is not an Unshade checkpoint or model") from error


def load_network(path: Path) -> tuple[str, Delighter]:
    """The network in a `.pt` or `.onnx` file, and its name."""
    if path.suffix == ".onnx":
        with _reading(path):
            model = onnx.load(path)
            metadata = {entry.key: entry.value for entry in model.metadata_props}
            _check_version(path, int(metadata["version"]))
        name = metadata["network"]
        stored = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in model.graph.initializer}
    else:
        checkpoint = read_checkpoint(path)
        name, stored = checkpoint["config"]["network"], checkpoint["network"]
    network = NETWORKS[name]()
    network.load_state_dict({key: stored[key] for key in network.state_dict()})
    return name, network
