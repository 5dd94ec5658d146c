"""The command's usual job: a photo's maps."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pyvips

from ..api import make_maps
from ..errors import UnshadeError
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..io import exr
from ..io.picture import Picture
from ..io.reading import read
from ..maps import DATA_MAPS, LIGHT_MAPS
from ..options import Options
from .fingerprints import model_digest, version


class Delighting:
    def __init__(self, options: Options, mask: Path | None) -> None:
        self.options, self.inputs = options, [mask] if mask else []
        self.mask_path, self.mask = mask, _read_mask(mask) if mask else None

    def recipe(self) -> tuple[object, ...]:
        options = self.options
        return (
            model_digest(options.model),
            options.strength,
            options.tileable,
            self.mask_path and version(self.mask_path),
        )

    def pictures(
        self, photo: Path, picture: Picture, encodings: dict[str, Encoding], **inference: Any
    ) -> dict[str, Picture]:
        mask = self._mask_for(photo, picture)
        maps = make_maps(picture.pixels, picture.encoding, self.options, mask, encodings=encodings, **inference)
        return {name: _as_picture(name, pixels, encodings[name], picture) for name, pixels in maps.pixels.items()}

    def _mask_for(self, photo: Path, picture: Picture) -> Pixels | None:
        if self.mask is None:
            return None
        (height, width), (mask_height, mask_width) = picture.pixels.shape[:2], self.mask.shape
        if (height, width) == (mask_height, mask_width):
            return self.mask
        if abs(mask_width * height - mask_height * width) > max(height, width):  # more than a pixel's rounding
            raise UnshadeError(
                f"{photo}: it is {width}×{height}, but the mask {self.mask_path} is {mask_width}×{mask_height}; "
                "give the mask the photo's proportions"
            )
        scaled = pyvips.Image.new_from_array(self.mask).resize(
            width / mask_width, vscale=height / mask_height, kernel="linear"
        )
        return scaled.numpy().reshape(height, width)


def _as_picture(name: str, pixels: Pixels, encoding: Encoding, photo: Picture) -> Picture:
    if name in DATA_MAPS:
        return Picture(pixels, encoding, exr.windows_of(photo), is_data=True)
    return replace(
        photo, pixels=pixels[..., : colour_channels(pixels)] if name in LIGHT_MAPS else pixels, encoding=encoding
    )


def _read_mask(path: Path) -> Pixels:
    """The shade of grey as stored, with no curve. Transparent counts as black."""
    picture = read(path)
    if picture.pixels.shape[2] == 1 and not picture.encoding.is_float:
        return picture.pixels[..., 0]
    shades = picture.encoding.plain.decode(picture.pixels)
    colours = colour_channels(shades)
    return shades[..., :colours].mean(axis=2) * shades[..., colours:].prod(axis=2)
