"""The one way from a photo to its maps, prepare → infer → finish, and the functions that users call.

Nothing here reads a picture's file.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .imaging import resample
from .imaging.encoding import FLOAT, Encoding, Pixels, with_channels
from .maps import MAPS
from .material.finishing import finish, ingredients
from .options import Options
from .pipeline import coarse_to_fine
from .pipeline.coarse_to_fine import Progress, Receiver
from .pipeline.map_builder import MapBuilder, needs_features
from .pipeline.map_set import MapSet
from .pipeline.photo import Photo
from .pipeline.runtime import Model
from .relighting.depth import check_proportions, inverse_depth_of
from .relighting.features import FIELD_OF_VIEW
from .relighting.shading import Light, Shading


@dataclass(frozen=True)
class Prepared:
    photo: Photo
    mask: Pixels | None


def prepare(array: Pixels, encoding: Encoding, options: Options, mask: Pixels | None = None) -> Prepared:
    """The photo as the networks are to see it."""
    pixels = with_channels(array)
    if mask is not None and (mask := np.asarray(mask)).shape != pixels.shape[:2]:
        raise ValueError(f"the mask's shape is {mask.shape}; it must be the photo's height × width, {pixels.shape[:2]}")
    return Prepared(Photo(pixels, encoding), mask)


def infer(
    prepared: Prepared,
    options: Options,
    encodings: dict[str, Encoding],
    progress: Progress | None = None,
    model: Model | None = None,
    adjust: Callable[[Photo, Receiver], Receiver] | None = None,
) -> MapSet:
    """Run the networks. A map that `encodings` does not name is float, or as the photo is if it is the albedo.

    `model` stands in for the stored one. `adjust` puts a step between the networks and the maps, as relighting does.
    """
    photo, names = prepared.photo, ingredients(options)
    encodings = dict.fromkeys(options.maps, FLOAT) | dict.fromkeys(["albedo", "photo"], photo.encoding) | encodings
    model = model or Model.stored(options.model, options.device, with_maps=needs_features(options, names))
    builder = MapBuilder(photo, options, names, encodings, prepared.mask)
    receive = adjust(photo, builder.receive) if adjust else builder.receive
    coarse_to_fine.run(photo, model, options.tileable, receive, progress)
    return MapSet(builder.maps, builder.encodings, options.tileable, photo.shape[1] / photo.shape[0], np.eye(3))


def make_maps(
    array: Pixels, encoding: Encoding, options: Options, mask: Pixels | None = None, **inference: Any
) -> MapSet:
    """All three stages. The keywords are those of `infer`."""
    return finish(infer(prepare(array, encoding, options, mask), options, **inference), options)


def decompose(
    array: Pixels,
    *,
    model: str | Model = "surface",
    maps: Iterable[str] | None = None,
    mask: Pixels | None = None,
    linear: bool | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Pixels]:
    """Return the model's maps, or those in `maps`. The albedo has the type and alpha of `array`; all else is float32.

    array: uint8, uint16 or float; grey or RGB, with or without straight alpha; top row first. It is not changed.
    mask: height × width; white is de-lit, black is protected, and grey scales the strength.
    linear: whether the values are linear light rather than sRGB. By default floats are and integers are not.
    progress: called with the fraction of the work that is done.
    The other keywords are the fields of `Options`.

    light, and the scene model's shading and shadow: linear, with the channels of `array` and an alpha of 1.
        In linear light, albedo × light is the photo, and shading × shadow is the light.
    normal: height × width × 3, from 0 to 1, with +Y up.
    height, roughness: height × width, from 0 to 1.
    """
    array = np.asarray(array)
    name, networks = (model.name, model) if isinstance(model, Model) else (model, None)
    names = Options(name).spec.maps if maps is None else [maps] if isinstance(maps, str) else maps
    chosen = Options(name, tuple(names), **options)
    made = make_maps(array, Encoding.of(array, linear), chosen, mask, encodings={}, progress=progress, model=networks)
    return {name: _like(array, name, pixels) for name, pixels in made.pixels.items()}


def delight(array: Pixels, **keywords: Any) -> Pixels:
    """Return a photo's albedo, with the shape, type and alpha of `array`. The keywords are those of `decompose`."""
    return decompose(array, maps=["albedo"], **keywords)["albedo"]


def light_of(array: Pixels, *, linear: bool | None = None, device: str = "auto") -> NDArray[np.float32]:
    """The scene model's reading of a photo's light, as six numbers.

    They are the unit direction to the sun (x right, y up, z backwards), and the sun's share of the light in RGB.
    """
    array = np.asarray(array)
    light = coarse_to_fine.light(Photo(with_channels(array), Encoding.of(array, linear)), Model.stored("scene", device))
    light[:3] /= np.linalg.norm(light[:3]) + 1e-9
    return light


def relight(
    array: Pixels,
    depth: Pixels,
    *,
    light_from: Pixels | None = None,
    light: Light | None = None,
    inverse_depth: bool = False,
    field_of_view: float = FIELD_OF_VIEW,
    mask: Pixels | None = None,
    linear: bool | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Pixels:
    """Return a street photo under another light and without cast shadows, with the shape, type and alpha of `array`.

    depth: height × width, at any size with the photo's proportions; distance along the camera's axis, in any unit.
    light_from: the photo whose light is taken. Without this or `light`, it is `array` itself.
    light: six numbers, as `light_of` returns them.
    inverse_depth: `depth` holds 1 ÷ distance, or disparity.
    field_of_view: in degrees, across the photo's longer side.
    The rest is as for `delight`.
    """
    if light_from is not None and light is not None:
        raise ValueError("both light_from and light are given; pass one of them")
    array, depth = np.asarray(array), np.asarray(depth)
    chosen = Options("scene", **options)
    encoding, near = Encoding.of(array, linear), inverse_depth_of(depth, inverse_depth)
    check_proportions(depth.shape, with_channels(array).shape)
    if light is None:
        light = light_of(array if light_from is None else light_from, linear=linear, device=chosen.device)
    adjust = Shading.rendered(near, light, field_of_view, chosen.device).relighting
    made = make_maps(array, encoding, chosen, mask, encodings={}, progress=progress, adjust=adjust)
    return _like(array, "albedo", made.pixels["albedo"])


def render_shading(
    depth: Pixels,
    light: Light,
    *,
    inverse_depth: bool = False,
    field_of_view: float = FIELD_OF_VIEW,
    device: str = "auto",
) -> NDArray[np.float32]:
    """Return the light on a depth map's shape, without cast shadows: linear RGB at the map's size, and 1 in the sky."""
    depth = np.asarray(depth)
    shading = Shading.rendered(inverse_depth_of(depth, inverse_depth), light, field_of_view, device)
    planes = np.exp(resample.resize(shading.logarithm * shading.is_surface, depth.shape, False, axis=1))
    return np.ascontiguousarray(planes.transpose(1, 2, 0))


def _like(array: Pixels, name: str, pixels: Pixels) -> Pixels:
    """Without a channel axis if the map has one channel, or if it follows a photo that has none."""
    return pixels[..., 0] if (MAPS[name].channels == 1 if MAPS[name].channels else array.ndim == 2) else pixels
