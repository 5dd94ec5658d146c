"""De-lighting arrays. Nothing here reads a picture's file, so it runs with numpy and ONNX Runtime alone."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import passes
from .colour import Planes
from .encoding import FLOAT, Encoding, Pixels
from .layers import Layers
from .maps import DATA_MAPS, MAPS, check
from .network import Model
from .photo import Photo

Progress: TypeAlias = Callable[[float], None]
"""Called with the fraction of the work that is done."""

MAX_PIXELS = 16384**2
MAX_STRENGTH = 2.0


def delight(
    array: Pixels,
    *,
    model: str | Model = "surface",
    strength: float = 1.0,
    mask: Pixels | None = None,
    tileable: bool = False,
    linear: bool | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Pixels:
    """Return a photo's albedo, with the shape, type and alpha of `array`, which is not changed.

    array: uint8, uint16 or float; grey or RGB, with or without straight alpha; top row first.
    model: "surface" for a material, or "scene" for a street.
    strength: 0 returns the photo, 1 removes the light, and up to 2 exaggerates.
    mask: height × width; white is de-lit, black is protected, and grey scales the strength.
    tileable: keep a tiling texture seamless.
    linear: whether the values are linear light rather than sRGB. By default floats are and integers are not.
    device: "cuda", "directml", "coreml" or "cpu". "auto" takes the first of these that works.
    progress: called with the fraction of the work that is done.
    """
    layers = decompose(
        array,
        model=model,
        maps=["albedo"],
        strength=strength,
        mask=mask,
        tileable=tileable,
        linear=linear,
        device=device,
        progress=progress,
    )
    return layers["albedo"]


def decompose(
    array: Pixels,
    *,
    model: str | Model = "surface",
    maps: Iterable[str] | None = None,
    strength: float = 1.0,
    mask: Pixels | None = None,
    tileable: bool = False,
    linear: bool | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> dict[str, Pixels]:
    """Return the model's maps, or those in `maps`. The albedo is as `delight` gives it; all else is float32.

    light, and the scene model's shading and shadow: linear, with the shape of `array` and an alpha of 1.
        In linear light, albedo × light is the photo, and shading × shadow is the light.
    normal: height × width × 3, from 0 to 1, with +Y up.
    height, roughness: height × width, from 0 to 1.
    """
    array = np.asarray(array)
    encoding = Encoding.of(array, linear)
    return separate(
        array,
        encoding,
        encoding,
        model=model,
        maps=maps,
        strength=strength,
        mask=mask,
        tileable=tileable,
        device=device,
        progress=progress,
    )


def separate(
    array: Pixels,
    source: Encoding,
    target: Encoding,
    *,
    model: str | Model = "surface",
    maps: Iterable[str] | None = None,
    strength: float = 1.0,
    mask: Pixels | None = None,
    tileable: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
    encodings: dict[str, Encoding] | None = None,
    adjust: Callable[[Photo, passes.Receiver], passes.Receiver] | None = None,
) -> dict[str, Pixels]:
    """`decompose`, with the albedo in `target` and any other map in its entry of `encodings`.

    `adjust` puts a step between the networks and the maps, as relighting does.
    """
    kind = model.name if isinstance(model, Model) else model
    names = list(MAPS.get(kind, ()) if maps is None else [maps] if isinstance(maps, str) else maps)
    check(kind, names)
    if not isinstance(model, Model):
        model = Model.stored(kind, device, with_maps=kind == "scene" or not set(names).isdisjoint(DATA_MAPS))
    pixels = with_channels(array)
    if not 0 <= strength <= MAX_STRENGTH:
        raise ValueError(f"strength is {strength}; choose a number from 0 to {MAX_STRENGTH:g}")
    if mask is not None and (mask := np.asarray(mask)).shape != pixels.shape[:2]:
        raise ValueError(f"the mask's shape is {mask.shape}; it must be the photo's height × width, {pixels.shape[:2]}")

    photo = Photo(pixels, source)
    stored = {name: target if name == "albedo" else (encodings or {}).get(name, FLOAT) for name in names}
    layers = Layers(pixels, photo, model.name, target, stored, strength, mask)
    receive = adjust(photo, layers.receive) if adjust else layers.receive
    passes.run(photo, model, tileable, _flattening(receive) if photo.is_one_colour() else receive, progress)
    shapes = dict.fromkeys(DATA_MAPS, photo.shape) | {"normal": (*photo.shape, 3)}
    return {name: layer.reshape(shapes.get(name, array.shape)) for name, layer in layers.finished(tileable).items()}


def light_of(array: Pixels, *, linear: bool | None = None, device: str = "auto") -> NDArray[np.float32]:
    """The scene model's reading of a photo's light, as six numbers.

    They are the unit direction to the sun (x right, y up, z backwards), and the sun's share of the light in RGB.
    """
    array = np.asarray(array)
    light = passes.light(Photo(with_channels(array), Encoding.of(array, linear)), Model.stored("scene", device))
    light[:3] /= np.linalg.norm(light[:3]) + 1e-9
    return light


def check_size(width: int, height: int, error: type[Exception] = ValueError) -> None:
    if width * height > MAX_PIXELS:
        raise error(f"{width}×{height} pixels is past the limit of 16384×16384; scale it down")


def with_channels(array: Pixels) -> Pixels:
    """With a channel axis. Raises if the shape is no picture's."""
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.size == 0:
        raise ValueError(f"the array's shape is {array.shape}; pass height × width, or height × width × 1 to 4")
    check_size(pixels.shape[1], pixels.shape[0])
    return pixels


def _flattening(receive: passes.Receiver) -> passes.Receiver:
    """One colour has no shading to remove and no relief, whatever the network makes of it."""

    def flattened(rows: range, columns: range, result: Planes) -> None:
        result[:5] = 0
        receive(rows, columns, result)

    return flattened
