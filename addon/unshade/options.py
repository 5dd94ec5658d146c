"""What a user can choose, whether through Python, the command or Blender. Importing this loads no library."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, TypeAlias

from .models import MODELS, ModelSpec

MAX_STRENGTH = 2.0
SIZES = (16, 16384)
DETAILS = ("fast", "full")

Corners: TypeAlias = tuple[float, ...]
"""x and y of four points, in pixels of the upright photo, clockwise from the top left. The top left of all is 0, 0."""


@dataclass(frozen=True)
class Options:
    model: str = "surface"
    """The surface model is for a material, and the scene model for a street."""
    maps: tuple[str, ...] = ("albedo",)
    strength: float = 1.0
    """0 keeps the photo, 1 removes the light, and up to 2 exaggerates."""
    tileable: bool = False
    """The photo tiles, and its maps must too."""
    device: str = "auto"
    detail: str = "fast"
    """With "full", the U-Net runs at the photo's full size."""
    corners: Corners | Literal["auto"] | None = None
    """Of the rectangle that is straightened."""
    seamless: bool = False
    """Make a tiling material of a photo that does not tile."""
    size: int | None = None
    """Of the result's longer side."""
    square: bool = False
    """Stretch the result to a square, whose side is a power of two unless `size` gives it."""

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"there is no model {self.model!r}; choose from {', '.join(MODELS)}")
        for name in self.maps:
            if name not in (*self.spec.maps, "photo"):
                others = "".join(f", or the {other} model" for other in MODELS if name in MODELS[other].maps)
                offered = ", ".join(self.spec.maps)
                raise ValueError(f"the {self.model} model has no map {name!r}; choose from {offered}{others}")
        if not 0 <= self.strength <= MAX_STRENGTH:
            raise ValueError(f"strength is {self.strength}; choose a number from 0 to {MAX_STRENGTH:g}")
        if self.detail not in DETAILS:
            raise ValueError(f"there is no detail {self.detail!r}; choose from {', '.join(DETAILS)}")
        if self.size is not None and not (isinstance(self.size, Integral) and SIZES[0] <= self.size <= SIZES[1]):
            raise ValueError(f"size is {self.size!r}; choose a whole number of pixels from {SIZES[0]} to {SIZES[1]}")
        if isinstance(self.corners, str) and self.corners != "auto":
            raise ValueError(f'corners is {self.corners!r}; pass "auto", or x and y of four points')
        if not isinstance(self.corners, str | None):  # pairs and arrays are welcome too
            numbers = (
                number for point in self.corners for number in (point if isinstance(point, Iterable) else [point])
            )
            object.__setattr__(self, "corners", tuple(map(float, numbers)))
        if self.tileable and self.corners is not None:
            raise ValueError("a part cut out by corners no longer tiles; choose seamless in place of tileable")

    @property
    def spec(self) -> ModelSpec:
        return MODELS[self.model]
