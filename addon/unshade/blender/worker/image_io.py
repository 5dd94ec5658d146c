"""The worker's files, with their values as they are stored: Blender applies neither EXIF rotation nor a profile."""

from pathlib import Path

import numpy as np
import pyvips

from ...errors import UnshadeError
from ...imaging.encoding import Pixels, check_size, colour_channels, premultiplied
from ...io import reading
from ...io.icc import plain_inks

REVERSED_AXES = {1: (), 2: (1,), 3: (0, 1), 4: (0,), 5: (), 6: (0,), 7: (0, 1), 8: (1,)}
"""For each EXIF orientation, what to reverse to set a picture upright. From 5 on, rows then become columns."""


def read(path: Path) -> tuple[Pixels, int]:
    """The pixels, with a channel axis, and the EXIF orientation that was left unapplied."""
    header = None if path.suffix == ".npy" else reading.read_header(path)
    height, width = (header.height, header.width) if header else np.load(path, mmap_mode="r").shape[:2]
    check_size(width, height, UnshadeError)
    if not header:
        return np.load(path), 1
    if tagged := _open_if_tagged(path):
        return _decode(tagged, path), _orientation(tagged)
    picture = reading.read(path)
    return premultiplied(picture.pixels) if picture.exr_header else picture.pixels, 1


def upright(pixels: Pixels, orientation: int) -> Pixels:
    pixels = np.flip(pixels, REVERSED_AXES[orientation])
    return pixels.swapaxes(0, 1) if orientation > 4 else pixels


def as_stored(pixels: Pixels, orientation: int) -> Pixels:
    """Undoes `upright`."""
    return np.flip(pixels.swapaxes(0, 1) if orientation > 4 else pixels, REVERSED_AXES[orientation])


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


def _open_if_tagged(path: Path) -> pyvips.Image | None:
    """The file, undecoded, if the command line's reader would rotate it or convert its colours."""
    try:
        image = pyvips.Image.new_from_source(reading.vips_source(path), "", fail_on="truncated")
    except pyvips.Error:  # EXR, TGA and BMP, which carry neither tag
        return None
    is_tagged = image.get_typeof("icc-profile-data") or _orientation(image) != 1
    return image if is_tagged and image.format in ("uchar", "ushort", "float") else None


def _orientation(image: pyvips.Image) -> int:
    return int(image.get("orientation")) if image.get_typeof("orientation") else 1


def _decode(image: pyvips.Image, path: Path) -> Pixels:
    if image.interpretation == "cmyk":
        image = plain_inks(image)
    try:
        return np.atleast_3d(image[: min(image.bands, 4)].numpy())
    except pyvips.Error as error:
        raise UnshadeError(f"{path}: truncated or damaged; copy or export it again") from error
