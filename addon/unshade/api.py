"""De-lighting arrays. Nothing here reads a file, so it runs with numpy and ONNX Runtime alone."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .colour import BLACK, Linear
from .encoding import Encoding, Pixels, colour_channels
from .hidden import Region, atlas_background, brightest_channel, paint_over

Progress: TypeAlias = Callable[[float], None]
"""Called with the fraction of the work that is done."""

Samples: TypeAlias = NDArray[np.float32]
"""Height × width × 1 or 3."""

MAX_PIXELS = 16384**2
MAX_STRENGTH = 2.0
PLAIN_FACTOR = 4.0  # the most that a pixel is brightened by beyond what the network was asked about
BRIGHTEST = 1e20  # a float past this counts as infinite, since sums of such floats overflow
FIREFLY = 16  # times the brightness that 99% of a float photo stays under
BAND_PIXELS = 1 << 16  # the gain is applied to this many pixels at a time, so that temporaries stay in the cache


def delight(
    array: Pixels,
    *,
    strength: float = 1.0,
    mask: Pixels | None = None,
    tileable: bool = False,
    linear: bool | None = None,
    progress: Progress | None = None,
) -> Pixels:
    """Return a photo's albedo, with the shape, type and alpha of `array`, which is not changed.

    array: uint8, uint16 or float; grey or RGB, with or without straight alpha; top row first.
    strength: 0 returns the photo, 1 removes the light, and up to 2 exaggerates.
    mask: height × width; white is de-lit, black is protected, and grey scales the strength.
    tileable: keep a tiling texture seamless.
    linear: whether the values are linear light rather than sRGB. By default floats are and integers are not.
    progress: called with the fraction of the work that is done.
    """
    array = np.asarray(array)
    encoding = _encoding_of(array, linear)
    layers = separate(
        array, encoding, encoding, with_light=False, strength=strength, mask=mask, tileable=tileable, progress=progress
    )
    return layers["albedo"]


def decompose(
    array: Pixels,
    *,
    strength: float = 1.0,
    mask: Pixels | None = None,
    tileable: bool = False,
    linear: bool | None = None,
    progress: Progress | None = None,
) -> dict[str, Pixels]:
    """Return the layers "albedo", as `delight` does, and "light". In linear light their product is the photo.

    Light can exceed 1, so it is always linear float32. It has the shape of `array`, with an alpha of 1.
    """
    array = np.asarray(array)
    encoding = _encoding_of(array, linear)
    return separate(
        array, encoding, encoding, with_light=True, strength=strength, mask=mask, tileable=tileable, progress=progress
    )


def separate(
    array: Pixels,
    source: Encoding,
    target: Encoding,
    *,
    with_light: bool,
    strength: float,
    mask: Pixels | None,
    tileable: bool,
    progress: Progress | None,
) -> dict[str, Pixels]:
    """The layers of `array`, with the albedo in `target`. The light makes up for the albedo's rounding."""
    from .surface import log_gain  # imports ONNX Runtime, which Blender's own process must not load

    pixels = _with_channels(array)
    height, width, _ = pixels.shape
    colours = colour_channels(pixels)
    weight = _weight(strength, mask, (height, width))
    alpha = np.nan_to_num(pixels[..., colours:], posinf=1, neginf=0)

    photo, valid, peak = _network_input(source.decode(pixels[..., :colours]), alpha)
    gain = log_gain(photo, tileable=tileable, valid=valid, progress=progress)
    if _is_one_colour(photo):  # no shading to remove, whatever the network makes of it
        gain[:] = 0
    ceiling = max(peak, 1.0) if target.is_float else 1.0

    albedo = np.empty(pixels.shape, target.dtype)
    albedo[..., colours:] = alpha if source.dtype == target.dtype else target.plain.encode(source.plain.decode(alpha))
    layers = {"albedo": albedo}
    if with_light:
        layers["light"] = np.ones(pixels.shape, np.float32)

    band_height = max(1, BAND_PIXELS // width)
    for top in range(0, height, band_height):
        rows = slice(top, top + band_height)
        lit = source.decode(pixels[rows, :, :colours])
        if source.is_float:
            lit = np.where(np.abs(lit) < BRIGHTEST, lit, photo[rows, :, :colours])
        factor = np.exp(gain[rows] if colours == 3 else gain[rows].mean(axis=2, keepdims=True))
        surface = lit >= 0 if valid is None else (lit >= 0) & valid[rows, :, None]
        lifted, factor = _apply(factor, lit, surface, None if weight is None else weight[rows], ceiling)
        # An albedo that rounded to 0 could not be multiplied back.
        albedo[rows, :, :colours] = stored = target.encode(np.maximum(lifted, np.minimum(lit, target.darkest)))
        if with_light:
            rounded = target.decode(stored)
            layers["light"][rows, :, :colours] = np.divide(lit, rounded, out=1 / factor, where=rounded != 0)
    return {name: layer.reshape(array.shape) for name, layer in layers.items()}


def _encoding_of(array: Pixels, linear: bool | None) -> Encoding:
    if array.dtype.kind != "f" and array.dtype.name not in ("uint8", "uint16"):
        raise TypeError(f"the array is {array.dtype}; convert it to uint8, uint16 or float")
    return Encoding(array.dtype, array.dtype.kind == "f" if linear is None else linear)


def _with_channels(array: Pixels) -> Pixels:
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise ValueError(f"the array's shape is {array.shape}; pass height × width, or height × width × 1 to 4")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise ValueError(f"the array's shape is {array.shape}, past the limit of 16384² pixels; scale it down")
    return pixels


def _weight(strength: float, mask: Pixels | None, size: tuple[int, int]) -> Samples | None:
    """How much of the log gain each pixel takes, as height × width × 1; None if every pixel takes all of it."""
    if not 0 <= strength <= MAX_STRENGTH:
        raise ValueError(f"strength is {strength}; choose a number from 0 to {MAX_STRENGTH:g}")
    if mask is None:
        return None if strength == 1 else np.broadcast_to(np.float32(strength), (*size, 1))
    mask = np.asarray(mask)
    if mask.shape != size:
        raise ValueError(f"the mask's shape is {mask.shape}; it must be the photo's height × width, {size}")
    shades = mask.astype(np.float32) if mask.dtype == bool else _encoding_of(mask, linear=True).decode(mask)
    return (np.clip(np.nan_to_num(shades), 0, 1) * np.float32(strength))[..., None]


def _network_input(colour: Samples, alpha: Pixels) -> tuple[Linear, Region | None, float]:
    """The photo with all that is not surface painted over, where the surface is (None: everywhere), and its peak."""
    photo = colour if colour.shape[2] == 3 else np.repeat(colour, 3, axis=2)
    valid = np.ones(photo.shape[:2], bool)
    if not -BRIGHTEST < photo.min() <= photo.max() < BRIGHTEST:
        valid = brightest_channel(np.abs(photo)) < BRIGHTEST
    if (alpha > 0).any():  # an alpha that is 0 everywhere is an unused channel, as in many TGA files
        valid &= alpha[..., 0] > 0
    np.maximum(photo, 0, out=photo)
    peak = float(photo.max() if valid.all() else photo[valid].max(initial=0))
    if (background := atlas_background(photo, valid)) is not None:
        valid &= ~background
    paint_over(photo, valid)
    if peak > 1:  # one firefly would otherwise light up its whole neighbourhood in the network's reduced copies
        np.minimum(photo, max(1, FIREFLY * np.quantile(photo[::4, ::4], 0.99)), out=photo)
    return photo, valid if valid.any() and not valid.all() else None, peak


def _is_one_colour(photo: Linear) -> bool:
    return all(np.allclose(row, photo[0, 0], rtol=1e-5, atol=0) for row in photo)


def _apply(
    factor: Samples, lit: Samples, surface: Region, weight: Samples | None, ceiling: float
) -> tuple[Samples, Samples]:
    """The albedo, and the factor that it took in the end."""
    # On a crushed black the factor is in the millions. That only makes sense for the very value that the network saw.
    factor = np.where(surface, factor, np.minimum(factor, PLAIN_FACTOR))
    base = np.where(surface, np.maximum(lit, BLACK), lit)
    # Limited before it is weighted, so that a strength below 1 is photo^(1 - s) × albedo^s, as Blender's slider has it.
    factor = _limited(factor, base, ceiling)
    if weight is not None:
        beyond = np.minimum(factor, PLAIN_FACTOR) ** np.maximum(weight - 1, 0)
        factor = _limited(factor ** np.minimum(weight, 1) * beyond, base, ceiling)
    return np.minimum(np.where(factor > 1, base, lit) * factor, ceiling), factor


def _limited(factor: Samples, lit: Samples, ceiling: float) -> Samples:
    """Lower all channels alike where one would pass the ceiling: clipping each on its own would shift the hue."""
    return factor / np.maximum(brightest_channel(lit * factor) / np.float32(ceiling), 1)[..., None]
