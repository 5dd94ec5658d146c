"""What a family or a PBR set hands to the renderer."""

from dataclasses import dataclass, field

from ..mesh import Array, Mesh


@dataclass
class Material:
    albedo: Array  # n × n × 3, linear
    height: Array  # n × n, in widths of the square
    roughness: Array | float = 0.8
    heaps: list[Mesh] = field(default_factory=list)  # loose things that lie on the square
