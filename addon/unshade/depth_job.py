"""The command's work with a depth map: one photo relit, or its shading rendered."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from .api import light_of, separate
from .depth import check_proportions, nearness, seems_inverted
from .depth_files import read_depth
from .errors import UnshadeError
from .fingerprints import model_digest, version
from .jobs import Batch, Settings
from .photo import Photo
from .picture import Picture
from .reading import read, read_header
from .relighting import Shading
from .writing import Files, encoding_for


class DepthJob(Batch):
    def __init__(self, options: Namespace, folder: Path | None, settings: Settings, say: Callable[[str], None]) -> None:
        super().__init__(options.inputs, folder, options.maps, settings, options.overwrite)
        self.options, self.say = options, say
        self._sources = [path for path in (options.depth, options.light_from) if path]
        self.protect(*self._sources)

    def outputs(self, photo: Path) -> dict[str, Path]:
        is_float = read_header(photo).is_float
        return {name: path.with_suffix(".exr") if is_float else path for name, path in super().outputs(photo).items()}

    def _maps(self, photo: Path, outputs: dict[str, Path], picture: Picture) -> Files:
        encodings = {name: encoding_for(path, picture, name) for name, path in outputs.items()}
        shading, layers = self._shading(picture), {}
        stamps = {name: str(self._stamp(photo, path)) for name, path in outputs.items()}
        if "shading" in outputs:
            layers["shading"] = encodings["shading"].encode(shading.over(Photo(picture.pixels, picture.encoding)))
        if "relit" in outputs:
            layers["relit"] = separate(
                picture.pixels,
                picture.encoding,
                encodings["relit"],
                model="scene",
                maps=["albedo"],
                strength=self.settings.strength,
                mask=self._mask_for(photo, picture),
                device=self.settings.device,
                adjust=shading.relighting,
            )["albedo"]
        pictures = {name: replace(picture, pixels=layers[name], encoding=encodings[name]) for name in outputs}
        return {path: (pictures[name], stamps[name]) for name, path in outputs.items()}

    def _shading(self, picture: Picture) -> Shading:
        options, device = self.options, self.settings.device
        depth = read_depth(options.depth)
        try:
            check_proportions(depth.shape, picture.pixels.shape)
            near = nearness(depth, options.inverse_depth)
        except ValueError as error:
            raise UnshadeError(f"{options.depth}: {error}") from None
        if seems_inverted(near):
            advice = "leave out" if options.inverse_depth else "add"
            self.say(f"unshade: {options.depth}: its bottom is far away; if that is wrong, {advice} --inverse-depth")
        source = read(options.light_from) if options.light_from else picture
        light = light_of(source.pixels, linear=source.encoding.linear, device=device)
        return Shading.rendered(near, light, options.fov, device)

    @cached_property
    def _recipe(self) -> tuple[object, ...]:
        reading = self.options.inverse_depth, self.options.fov
        return (*super()._recipe, model_digest("renderer"), *reading, *map(version, self._sources))
