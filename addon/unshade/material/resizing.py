"""Resampling maps with libvips, each in its own encoding."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..imaging import parallel
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..maps import MAPS
from ..pipeline.map_set import MapSet

if TYPE_CHECKING:
    from pyvips import Image

Shape: TypeAlias = tuple[int, int]
"""Rows and columns."""

STRIP = 1 << 22  # pixels that are held as floats at a time
SUPPORT = 3  # of the filter that reduces, in pixels of its result


def resized(maps: MapSet, shape: Shape) -> MapSet:
    """The same surface in more or fewer pixels. Slopes are ratios of true lengths, so they keep their values."""
    if shape == (before := shape_of(maps)):
        return maps
    pixels = {
        name: resize(values, maps.encodings[name], MAPS[name].content != "data", shape, maps.periodic)
        for name, values in maps.pixels.items()
    }
    to_photo = maps.to_photo @ np.diag([before[1] / shape[1], before[0] / shape[0], 1])
    return replace(maps, pixels=pixels, to_photo=to_photo)


def shape_of(maps: MapSet) -> Shape:
    rows, columns, _ = next(iter(maps.pixels.values())).shape
    return rows, columns


def resize(pixels: Pixels, encoding: Encoding, is_light: bool, shape: Shape, periodic: bool) -> Pixels:
    """Light is averaged in linear values, but enlarged as it is stored, where a sharp edge rings far less."""
    if shape == pixels.shape[:2]:
        return pixels
    extend = "repeat" if periodic else "copy"

    def scale(image: "Image") -> "Image":
        return _enlarged(_reduced(image, shape, extend), shape, extend)

    is_reduced = shape[0] * shape[1] < pixels.shape[0] * pixels.shape[1]
    return resampled(pixels, encoding if is_reduced else encoding.plain, is_light, scale)


def resampled(pixels: Pixels, encoding: Encoding, is_light: bool, operation: Callable[["Image"], "Image"]) -> Pixels:
    """Put a map through an operation on float pictures. Colour under transparent pixels stays out of the result."""
    colours = colour_channels(pixels) if is_light else pixels.shape[2]
    if colours == pixels.shape[2] and encoding.linear and not encoding.is_float:  # nothing to decode, and far quicker
        image = operation(as_image(pixels))
        return image.numpy().reshape(image.height, image.width, -1)
    image = _decoded(pixels, encoding, colours)
    # A filter overshoots at an edge, and neither an albedo nor a shadow may pass 1 by that.
    peak = max(1.0, image[:colours].max()) if is_light and encoding.is_float else np.inf
    if has_alpha := colours < pixels.shape[2]:
        weight = image[colours].maxpair(1e-6)  # not 0, so that colour survives where all is transparent
        image = (image[:colours] * weight).bandjoin(weight)
    image = operation(image)
    result = np.empty((image.height, image.width, image.bands), pixels.dtype)

    def store(light: Pixels, target: Pixels) -> None:
        if has_alpha:
            target[..., colours:] = encoding.plain.encode(
                np.where(light[..., colours:] > 2e-6, light[..., colours:], 0).clip(0, 1)
            )
            light = light[..., :colours] / np.maximum(np.abs(light[..., colours:]), 1e-7)
        target[..., :colours] = encode_light(np.minimum(light, peak), encoding) if is_light else encoding.encode(light)

    for rows in parallel.bands(image.height, image.width, STRIP):
        strip = image.crop(0, rows.start, image.width, rows.stop - rows.start).numpy().reshape(result[rows].shape)
        pairs = [(strip[band], result[rows][band]) for band in parallel.bands(*strip.shape[:2])]
        parallel.each(lambda pair: store(*pair), pairs)
    return result


def encode_light(light: Pixels, encoding: Encoding) -> Pixels:
    """Nothing but black is stored as 0 or less, since albedo × light could not give the photo there."""
    light = np.abs(light)
    if encoding.is_float:
        np.minimum(light, np.finfo(encoding.dtype).max, out=light)
    return encoding.encode(np.maximum(light, (light > 0) * np.float32(encoding.darkest), out=light))


def decode_finite(samples: Pixels, encoding: Encoding) -> Pixels:
    """A float photo's broken pixels are 0, so that they spread no further."""
    values = encoding.decode(samples)
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0) if encoding.is_float else values


def bicubic() -> dict[str, object]:
    """As keywords of an operation. Left to itself, libvips would take the second of two slopes for alpha."""
    from pyvips import Interpolate

    return {"interpolate": Interpolate.new("bicubic"), "premultiplied": True}


def _decoded(pixels: Pixels, encoding: Encoding, colours: int) -> "Image":
    encodings = [encoding] * colours + [encoding.plain] * (pixels.shape[2] - colours)
    if pixels.itemsize > 2:
        values = decode_finite(pixels, encoding)
        values[..., colours:] = decode_finite(pixels[..., colours:], encoding.plain)
        return as_image(values)
    # A table decodes on demand, and also reads float16, which libvips lacks.
    codes = np.arange(256**pixels.itemsize, dtype=f"u{pixels.itemsize}")
    table = np.stack([decode_finite(codes.view(pixels.dtype), each) for each in encodings], 1)
    return as_image(pixels.view(codes.dtype)).maplut(as_image(table[None]))


def as_image(pixels: Pixels) -> "Image":
    from pyvips import Image

    rows, columns, channels = pixels.shape
    sample = {1: "uchar", 2: "ushort", 4: "float"}[pixels.itemsize]
    native = np.ascontiguousarray(pixels, pixels.dtype.name)  # libvips knows only this machine's byte order
    return Image.new_from_memory(native.data, columns, rows, channels, sample)


def _reduced(image: "Image", shape: Shape, extend: str) -> "Image":
    """libvips centres its result, so a margin that comes to whole pixels on each side can be cut off again."""
    rows, columns = min(shape[0], image.height), min(shape[1], image.width)
    down, across = image.height / rows, image.width / columns
    top, left = round(SUPPORT * down), round(SUPPORT * across)
    image = image.embed(left, top, image.width + 2 * left, image.height + 2 * top, extend=extend)
    # The gap has it average boxes first where its kernel would be too long.
    return image.reduce(across, down, kernel="mitchell", gap=32).crop(SUPPORT, SUPPORT, columns, rows)


def _enlarged(image: "Image", shape: Shape, extend: str) -> "Image":
    if shape == (image.height, image.width):
        return image
    down, across = shape[0] / image.height, shape[1] / image.width
    image = image.embed(SUPPORT, SUPPORT, image.width + 2 * SUPPORT, image.height + 2 * SUPPORT, extend=extend)
    return image.affine(
        [across, 0, 0, down],
        **bicubic(),
        oarea=[0, 0, shape[1], shape[0]],
        idx=0.5 - SUPPORT - 0.5 / across,
        idy=0.5 - SUPPORT - 0.5 / down,
    )
