"""The numbers by which a material's nodes change its maps. Blender imports this too, so it loads no library."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Adjustments:
    shading: float = 0
    shadow: float = 0
    """The exponents of the scene model's layers."""
    light_colour: Sequence[float] = (1, 1, 1)
    strength: float = 1
    brightness: float = 1
    roughness_from: Sequence[float] = (0, 1)
    """The values in the map that count as black and white."""
    roughness: Sequence[float] = (0, 1)
    """What the map's black and white become."""
    normal_strength: float = 1
    depth: float = 1
    """Scales the height about its middle."""
    as_srgb: bool = False
    """Linear colours get the sRGB curve, which every reader of a model's file takes for granted."""
