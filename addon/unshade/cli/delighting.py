"""The command's usual job: a photo's maps."""

from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from ..api import make_maps
from ..imaging.encoding import Encoding
from ..io import exr
from ..io.picture import Picture
from ..material.export import packed
from ..material.presets import Texture
from ..options import Options
from .fingerprints import model_digest, version
from .masks import Mask


class Delighting:
    def __init__(self, options: Options, mask: Path | None, fix: Path | None, metallic: float) -> None:
        self.options, self.constants = options, {"metallic": metallic}
        self.masks = {role: Mask(path, role) for role, path in {"mask": mask, "fix": fix}.items() if path}
        self.inputs = [mask.path for mask in self.masks.values()]

    def recipe(self) -> tuple[object, ...]:
        # A map is the same whichever others are made with it, and wherever that is done.
        options = astuple(replace(self.options, maps=(), device="auto"))
        masks = {role: version(mask.path) for role, mask in self.masks.items()}
        return model_digest(self.options.model), options, masks, self.constants

    def pictures(
        self, photo: Path, picture: Picture, encodings: dict[Texture, Encoding], notes: list[str], **inference: Any
    ) -> dict[Texture, Picture]:
        size = picture.pixels.shape[:2]
        maps = make_maps(
            picture.pixels,
            picture.encoding,
            self.options,
            **{role: mask.fitted(photo, *size) for role, mask in self.masks.items()},
            focal_length=picture.focal_length,
            encodings={name: encoding for texture, encoding in encodings.items() for name in texture.maps},
            **inference,
        )
        notes += maps.notes
        if self.options.square and abs(maps.aspect - 1) > 0.005:
            notes.append(f"its true width is {maps.aspect:.3f} × its height; scale the material by that")
        pictures = {texture: packed(texture, maps, encoding, self.constants) for texture, encoding in encodings.items()}
        return {texture: exr.with_header_of(picture, each) for texture, each in pictures.items()}
