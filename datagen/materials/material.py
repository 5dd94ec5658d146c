"""What a family or a PBR set hands to the renderer."""

from dataclasses import dataclass, field

import numpy as np

from ..mesh import Array, Mesh

HEIGHT_UNIT = 65535 / 32  # pixel widths from black to white, for heights stored to scale
USUAL_DEPTH = 0.03  # widths of the square from black to white, for heights stretched to fill their range


@dataclass
class Material:
    albedo: Array  # n × n × 3, linear
    height: Array  # n × n, in widths of the square
    roughness: Array | float = 0.8
    heaps: list[Mesh] = field(default_factory=list)  # loose things that lie on the square


def to_scale(height: Array, columns: int) -> Array:
    """A set's height map, from 0 to 1 in a picture `columns` wide, in widths of the square."""
    # Downloads fill the range whatever their depth. To scale, a quarter of it would be a cliff of 512 pixels.
    return (height - height.mean()) * (USUAL_DEPTH * columns if np.ptp(height) > 0.25 else HEIGHT_UNIT) / columns
