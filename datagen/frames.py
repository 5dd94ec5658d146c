"""Reads a frame's layers. Needs OpenEXR, so the renderer itself does not import it."""

from pathlib import Path

import numpy as np
import OpenEXR

from .mesh import Array


def read_frame(path: Path) -> dict[str, Array]:
    """Each layer as float32, top row first: height × width × 3 for colours and normals, else height × width."""
    with OpenEXR.File(str(path), separate_channels=True) as file:
        channels = {name: c.pixels.astype(np.float32) for part in file.parts for name, c in part.channels.items()}
    layers = {name.removesuffix(".V"): pixels for name, pixels in channels.items() if name.endswith(".V")}
    for layer in (name.removesuffix(".R") for name in channels if name.endswith(".R")):
        layers[layer] = np.dstack([channels[f"{layer}.{axis}"] for axis in "RGB"])
    return layers
