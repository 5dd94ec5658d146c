"""All that decides what is made of a photo. The albedo's record keeps it, for the next change."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from bpy.types import Image

from ...errors import UnshadeError
from ...maps import DATA_MAPS
from ...models import MODELS
from ...options import Corners, Options
from ..properties import LAYER_MAPS, MATERIAL_MAPS, OptionProperties, corners_of, map_of

CHOICES = tuple(OptionProperties.__annotations__)
"""The names that the panel, the operators and the record have in common."""
SHAPE = ("corners", "seamless", "size", "square")
FIRST_WITH_RECIPE = 3  # of the records' formats


@dataclass(frozen=True)
class Recipe:
    model: str = "surface"
    whole_material: bool = True
    tileable: bool = False
    seamless: bool = False
    size: int = 0
    square: bool = False
    detail: str = "fast"
    corners: Corners | Literal["auto"] | None = None
    upright: bool = False
    """Read the photo as the command does, since no mesh relies on Blender's picture of it."""
    strokes: str = ""
    """A JSON list of `protocol.Stroke`."""

    @classmethod
    def behind(cls, photo: Image) -> "Recipe | None":
        """That of the photo's maps, if it has any."""
        if not (albedo := map_of(photo, "albedo")):
            return None
        if albedo.unshade.format >= FIRST_WITH_RECIPE:
            stored: dict[str, Any] = {field.name: getattr(albedo.unshade, field.name) for field in fields(cls)}
            return replace(cls(**stored), corners=corners_of(photo))
        layers = {role for role in LAYER_MAPS if map_of(photo, role)}
        model = next(name for name, spec in MODELS.items() if layers <= set(spec.maps))
        return cls(model, whole_material=any(map_of(photo, role) for role in MATERIAL_MAPS))

    def store(self, albedo: Image) -> None:
        """The corners are stored with each map's geometry."""
        for name in (*CHOICES, "upright", "strokes"):
            setattr(albedo.unshade, name, getattr(self, name))

    def unshaped(self) -> "Recipe":
        return replace(self, **{name: getattr(Recipe, name) for name in SHAPE})

    def options(self) -> Options:
        wanted = {"albedo", *LAYER_MAPS, *(DATA_MAPS if self.whole_material else ())}
        maps = tuple(name for name in MODELS[self.model].maps if name in wanted)
        shared = {name: getattr(self, name) for name in CHOICES if name not in ("whole_material", "size")}
        try:
            return Options(maps=maps, corners=self.corners, size=self.size or None, **shared)
        except ValueError as error:
            raise UnshadeError(str(error)) from error
