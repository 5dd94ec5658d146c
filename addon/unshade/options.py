"""What a user can choose, whether through Python, the command or Blender. Importing this loads no library."""

from dataclasses import dataclass

from .models import MODELS, ModelSpec

MAX_STRENGTH = 2.0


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

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"there is no model {self.model!r}; choose from {', '.join(MODELS)}")
        for name in self.maps:
            if name not in self.spec.maps:
                others = "".join(f", or the {other} model" for other in MODELS if name in MODELS[other].maps)
                offered = ", ".join(self.spec.maps)
                raise ValueError(f"the {self.model} model has no map {name!r}; choose from {offered}{others}")
        if not 0 <= self.strength <= MAX_STRENGTH:
            raise ValueError(f"strength is {self.strength}; choose a number from 0 to {MAX_STRENGTH:g}")

    @property
    def spec(self) -> ModelSpec:
        return MODELS[self.model]
