"""Each map, described once. Importing this loads no library."""

from dataclasses import dataclass
from typing import Literal

HEIGHT_RANGE = 0.125
"""The height from black to white, as a share of the picture's longer side."""


@dataclass(frozen=True)
class Map:
    content: Literal["colour", "light", "data"]
    """Colour is stored as the photo is, with its alpha. Light is a linear factor of the photo. Data is no colour."""
    dtype: str
    """The smallest sample type that holds it."""
    channels: int = 0
    """0 for as many as the photo has."""
    socket: str = ""
    """The input that it feeds in Blender."""


MAPS = {
    "albedo": Map("colour", "uint8", socket="Base Color"),
    "light": Map("light", "float16"),
    "normal": Map("data", "uint8", 3, "Normal"),
    "height": Map("data", "uint16", 1, "Displacement"),
    "roughness": Map("data", "uint8", 1, "Roughness"),
    "ao": Map("data", "uint8", 1, "Occlusion"),
    "shading": Map("light", "float16", socket="Shading"),
    "shadow": Map("light", "float16", socket="Shadow"),
    "photo": Map("colour", "uint8"),  # straightened, cut and resized as its maps are
    "relit": Map("colour", "uint8"),
    "slopes": Map("data", "float16", 2),  # never handed out: the height is integrated from it
}
LIGHT_MAPS, DATA_MAPS = ({name for name in MAPS if MAPS[name].content == kind} for kind in ("light", "data"))
