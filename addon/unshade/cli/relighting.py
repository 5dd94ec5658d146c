"""The command's job with a depth map: one photo relit, or its shading rendered."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..api import light_of
from ..errors import UnshadeError
from ..imaging.encoding import Encoding
from ..io.depth_files import read_depth
from ..io.picture import Picture
from ..io.reading import read, read_header
from ..material.presets import Texture, plain
from ..pipeline.photo import Photo
from ..relighting.depth import check_proportions, inverse_depth_of, seems_inverted
from ..relighting.shading import Shading
from .delighting import Delighting
from .fingerprints import model_digest, version

ALBEDO, RELIT, SHADING = map(plain, ("albedo", "relit", "shading"))


class Relighting:
    def __init__(self, delighting: Delighting, arguments: Namespace) -> None:
        self.delighting, self.options, self.arguments = delighting, delighting.options, arguments
        self._sources = [path for path in (arguments.depth, arguments.light_from) if path]
        self.inputs = [*delighting.inputs, *self._sources]
        for path in self._sources:
            read_header(path)  # raises if it is missing, before any work is done

    def recipe(self) -> tuple[object, ...]:
        reading = self.arguments.inverse_depth, self.arguments.fov
        return (*self.delighting.recipe(), model_digest("renderer"), *reading, *map(version, self._sources))

    def pictures(
        self, photo: Path, picture: Picture, encodings: dict[Texture, Encoding], notes: list[str]
    ) -> dict[Texture, Picture]:
        shading, pictures = self._shading(picture, notes), {}
        if encoding := encodings.get(SHADING):
            pixels = encoding.encode(shading.over(Photo(picture.pixels, picture.encoding)))
            pictures[SHADING] = replace(picture, pixels=pixels, encoding=encoding)
        if encoding := encodings.get(RELIT):
            made = self.delighting.pictures(photo, picture, {ALBEDO: encoding}, notes, adjust=shading.relighting)
            pictures[RELIT] = made[ALBEDO]
        return pictures

    def _shading(self, picture: Picture, notes: list[str]) -> Shading:
        arguments, device = self.arguments, self.options.device
        depth = read_depth(arguments.depth)
        try:
            check_proportions(depth.shape, picture.pixels.shape)
            inverse_depth = inverse_depth_of(depth, arguments.inverse_depth)
        except ValueError as error:
            raise UnshadeError(f"{arguments.depth}: {error}") from None
        if seems_inverted(inverse_depth):
            advice = "leave out" if arguments.inverse_depth else "add"
            notes.append(f"the bottom of {arguments.depth} is far away; if that is wrong, {advice} --inverse-depth")
        source = read(arguments.light_from) if arguments.light_from else picture
        light = light_of(source.pixels, linear=source.encoding.linear, device=device)
        return Shading.rendered(inverse_depth, light, arguments.fov, device)
