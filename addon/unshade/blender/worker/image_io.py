"""The worker's files: what Blender hands over, and what it is to load."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyvips

from ...errors import UnshadeError
from ...imaging.encoding import FLOAT, Encoding, Pixels, check_size, colour_channels, premultiplied, straight
from ...io import reading
from ...io.picture import Stored
from .protocol import Reading

HIDING_MODES = ("STRAIGHT", "PREMUL")  # in the others, alpha is a fourth number that says nothing about the colour


@dataclass(frozen=True)
class Loaded:
    pixels: Pixels
    """With a channel axis, and with straight alpha or none."""
    encoding: Encoding
    alpha_mode: str
    extra_channel: Pixels | None = None
    """An alpha that hides nothing."""
    orientation: int = 1
    """EXIF's, if it has yet to be applied."""
    focal_length: float | None = None
    is_unlike_blenders: bool = False
    """Blender would show the file turned, in other colours or not at all."""

    def restored(self, colours: Pixels) -> Pixels:
        """A new picture in the layout of `pixels`, with its alpha as the file had it."""
        if self.extra_channel is not None:
            return np.dstack([colours, self.extra_channel])
        if self.alpha_mode == "PREMUL" and has_alpha(colours):
            return self.encoding.plain.encode(premultiplied(self.encoding.plain.decode(colours)))
        return colours


def load(path: Path, how: Reading) -> Loaded:
    """A .npy file holds an array of pixels."""
    if how.upright and path.suffix != ".npy":
        return _as_the_command_reads(path, how)
    stored = _read_array(path) if path.suffix == ".npy" else reading.read_stored(path)
    pixels, encoding = stored.pixels, Encoding.of(stored.pixels, how.linear)
    loaded = Loaded(pixels, encoding, how.alpha_mode, None, stored.orientation, stored.focal_length)
    if not has_alpha(pixels):
        return loaded
    if how.alpha_mode not in HIDING_MODES:
        return replace(loaded, pixels=pixels[..., :-1], extra_channel=pixels[..., -1:])
    # An EXR is premultiplied by convention alone, so there the user's choice of mode decides.
    if how.alpha_mode == "PREMUL" or (stored.is_premultiplied and path.suffix.lower() != ".exr"):
        return replace(loaded, pixels=encoding.plain.encode(straight(encoding.plain.decode(pixels))))
    return loaded


def write(stem: Path, pixels: Pixels) -> Path:
    """Uncompressed: Blender stands still while it decodes the result, and a photo hardly shrinks anyway."""
    path = stem.with_name(stem.name + (".exr" if pixels.dtype.kind == "f" else ".png"))
    is_plain_grey = pixels.shape[2] == 1 and path.suffix == ".png"
    if colour_channels(pixels) == 1 and not is_plain_grey:
        pixels = np.dstack([pixels[..., :1], pixels[..., :1], pixels])
    with path.open("xb") as file:
        if path.suffix == ".exr":
            import OpenEXR

            channels = {"RGBA"[: pixels.shape[2]]: np.ascontiguousarray(pixels)}
            OpenEXR.File({"compression": OpenEXR.NO_COMPRESSION}, channels).write(file)
        else:
            kind = (("srgb", "rgb16"), ("b-w", "grey16"))[is_plain_grey][pixels.itemsize - 1]
            image = pyvips.Image.new_from_array(np.ascontiguousarray(pixels), interpretation=kind)
            file.write(image.pngsave_buffer(compression=0, filter="none", keep="none"))
    return path


def _read_array(path: Path) -> Stored:
    height, width = np.load(path, mmap_mode="r").shape[:2]
    check_size(width, height, UnshadeError)
    return Stored(np.load(path))


def _as_the_command_reads(path: Path, how: Reading) -> Loaded:
    picture = reading.read(path)
    pixels, encoding = picture.pixels, picture.encoding
    is_unlike = not picture.is_as_stored or encoding != Encoding.of(pixels, how.linear)
    if encoding.linear and not encoding.is_float:  # Blender would take a PNG of these for sRGB
        pixels, encoding = encoding.decode(pixels), FLOAT
    alpha_mode = "PREMUL" if encoding.is_float else "STRAIGHT"
    return Loaded(pixels, encoding, alpha_mode, focal_length=picture.focal_length, is_unlike_blenders=is_unlike)


def has_alpha(pixels: Pixels) -> bool:
    return pixels.shape[2] > colour_channels(pixels)
