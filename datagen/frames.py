"""Reads a frame's layers. Needs OpenEXR, so the renderer itself does not import it."""

from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from .dataset import DatasetError
from .mesh import Array


def read_frame(path: Path) -> dict[str, Array]:
    """Each layer as float32, top row first: height × width × 3 for colours and normals, else height × width."""
    damaged = DatasetError(f"{path} is not a whole frame; delete it and render it again")
    try:
        listed = len(OpenEXR.File(str(path), header_only=True).parts)
        with OpenEXR.File(str(path), separate_channels=True) as file:
            if len(file.parts) < listed:  # OpenEXR leaves out the parts that it cannot read, with only a warning
                raise damaged
            channels = {name: c.pixels.astype(np.float32) for part in file.parts for name, c in part.channels.items()}
    except RuntimeError as error:
        raise damaged from error
    layers = {name.removesuffix(".V"): pixels for name, pixels in channels.items() if name.endswith(".V")}
    for layer in (name.removesuffix(".R") for name in channels if name.endswith(".R")):
        layers[layer] = np.dstack([channels[f"{layer}.{axis}"] for axis in "RGB"])
    return layers


def street_under(frame: dict[str, Array], record: dict[str, Any], sun: int) -> dict[str, Array]:
    """A street under one of its suns, as RGB layers that multiply back: image = albedo × shading × shadow.

    `shading` is the light without that sun's cast shadows. In the sky, the albedo is the image and the rest is 1.
    """
    share, sky = np.array(record["suns"][sun]["share"], np.float32), frame["sky_mask"][..., None]
    image = (frame[f"sun{sun}"] * share + frame["sky"] * (1 - share)).clip(1e-5)
    blocked = frame["albedo"] * share * (frame[f"shading{sun}"] * frame[f"shadow{sun}"])[..., None]
    albedo = frame["albedo"] + image * sky
    return {
        "image": image,
        "albedo": albedo,
        "shading": (image + blocked) / albedo,
        "shadow": image / (image + blocked),
    }
