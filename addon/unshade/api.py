"""The one way from a photo to its maps, prepare → infer → finish, and the functions that users call.

Nothing here reads a picture's file.
"""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .imaging import resample
from .imaging.encoding import FLOAT, Encoding, Pixels, with_channels
from .maps import MAPS
from .material.finishing import check_shape, finish, ingredients
from .options import Options
from .pipeline import exposure, schedule
from .pipeline.coarse_to_fine import Pass, Passes, Progress, Receiver, hand_over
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
    fix: Pixels | None
    aspect: float
    to_photo: NDArray[np.float64]
    notes: tuple[str, ...]
    """These three are handed on to the MapSet."""


def prepare(
    array: Pixels,
    encoding: Encoding,
    options: Options,
    mask: Pixels | None = None,
    fix: Pixels | None = None,
    focal_length: float | None = None,
) -> Prepared:
    """The photo as the networks are to see it, with its masks. `focal_length` is the 35 mm equivalent."""
    pixels, corners, notes = with_channels(array), options.corners, []
    masks = [_checked(name, each, pixels) for name, each in (("mask", mask), ("fix", fix))]
    aspect, to_photo = pixels.shape[1] / pixels.shape[0], np.eye(3)
    if corners == "auto":
        from .material.plane import find_corners

        if (corners := find_corners(pixels, encoding, focal_length)) is None:
            notes.append("no plane was found for sure, so the photo is not straightened; set the corners yourself")
    if corners is not None:
        from .material.straighten import plan, warp

        view = plan(pixels.shape[:2], corners, focal_length)
        pixels, aspect, to_photo = warp(pixels, encoding, view.to_photo, view.shape), view.aspect, view.to_photo
        masks = [each if each is None else warp(each, _plain(each), to_photo, view.shape) for each in masks]
    check_shape(pixels.shape[:2], options)
    return Prepared(Photo(pixels, encoding), masks[0], masks[1], aspect, to_photo, tuple(notes))


def infer(
    prepared: Prepared,
    options: Options,
    encodings: dict[str, Encoding],
    progress: Progress | None = None,
    preview: Callable[[MapSet], None] | None = None,
    model: Model | None = None,
    adjust: Callable[[Photo, Receiver], Receiver] | None = None,
) -> MapSet:
    """Run the networks. A map that `encodings` does not name is float, or as the photo is if it is a colour.

    `preview` is handed a small set early on, unless the photo is small itself. `model` stands in for the stored one.
    `adjust` puts a step between the networks and the maps, as relighting does.
    """
    photo = prepared.photo
    names = list(dict.fromkeys([*ingredients(options), *(["albedo", "photo"] if prepared.fix is not None else [])]))
    encodings = dict.fromkeys(options.maps, FLOAT) | dict.fromkeys(["albedo", "photo"], photo.encoding) | encodings
    model = model or Model.stored(options.model, options.device, with_maps=needs_features(options, names))

    def start(photo: Photo, mask: Pixels | None, coarse: Pass) -> tuple[MapBuilder, MapSet]:
        """The builder fills the set's arrays."""
        level = exposure.level(coarse, prepared.photo, options.spec, encodings["albedo"])
        builder = MapBuilder(photo, options, names, encodings, mask, level)
        scale = np.diag([*np.divide(prepared.photo.shape, photo.shape)[::-1], 1])
        placement = prepared.aspect, prepared.to_photo @ scale, prepared.notes
        return builder, MapSet(builder.maps, builder.encodings, options.tileable, *placement)

    passes = Passes(photo, model, options, progress)
    if preview and max(photo.shape) > schedule.NATIVE:
        early = passes.preview()
        mask = None if prepared.mask is None else resample.nearest(prepared.mask, early.shape)
        builder, maps = start(photo.reduced(early.picture), mask, early)
        hand_over(early.result, builder.receive)
        preview(maps)
    coarse = passes.coarse()
    builder, maps = start(photo, prepared.mask, coarse)
    passes.refine(coarse, adjust(photo, builder.receive) if adjust else builder.receive)
    if prepared.fix is None:
        return maps
    from .material.repair import repair

    return repair(maps, prepared.fix)


def make_maps(
    array: Pixels,
    encoding: Encoding,
    options: Options,
    mask: Pixels | None = None,
    fix: Pixels | None = None,
    focal_length: float | None = None,
    **inference: Any,
) -> MapSet:
    """All three stages. The other keywords are those of `infer`."""
    return finish(infer(prepare(array, encoding, options, mask, fix, focal_length), options, **inference), options)


def decompose(
    array: Pixels,
    *,
    model: str | Model = "surface",
    maps: Iterable[str] | None = None,
    mask: Pixels | None = None,
    fix: Pixels | None = None,
    focal_length: float | None = None,
    linear: bool | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Pixels]:
    """Return the model's maps, or those in `maps`. The albedo has the type and alpha of `array`; all else is float32.

    array: uint8, uint16 or float; grey or RGB, with or without straight alpha; top row first. It is not changed.
    mask: height × width; white is de-lit, black is protected, and grey scales the strength.
    fix: height × width; white is a rough stroke over a leftover shadow.
    focal_length: the lens's 35 mm equivalent, which helps `corners`.
    linear: whether the values are linear light rather than sRGB. By default floats are and integers are not.
    progress: called with the fraction of the work that is done.
    The other keywords are the fields of `Options`.

    light, and the scene model's shading and shadow: linear, with the channels of `array` and an alpha of 1.
        In linear light, albedo × light is the photo, and shading × shadow is the light.
    normal: height × width × 3, from 0 to 1, with +Y up.
    height, roughness, ao: height × width, from 0 to 1.
    """
    array = np.asarray(array)
    name, networks = (model.name, model) if isinstance(model, Model) else (model, None)
    names = Options(name).spec.maps if maps is None else [maps] if isinstance(maps, str) else maps
    chosen = Options(name, tuple(names), **options)
    inference: dict[str, Any] = {"encodings": {}, "progress": progress, "model": networks}
    made = make_maps(array, Encoding.of(array, linear), chosen, mask, fix, focal_length, **inference)
    for note in made.notes:
        warnings.warn(note, stacklevel=2)
    return {name: _like(array, name, pixels) for name, pixels in made.pixels.items()}


def delight(array: Pixels, **keywords: Any) -> Pixels:
    """Return a photo's albedo, with the shape, type and alpha of `array`. The keywords are those of `decompose`."""
    return decompose(array, maps=["albedo"], **keywords)["albedo"]


def light_of(array: Pixels, *, linear: bool | None = None, device: str = "auto") -> NDArray[np.float32]:
    """The scene model's reading of a photo's light, as six numbers.

    They are the unit direction to the sun (x right, y up, z backwards), and the sun's share of the light in RGB.
    """
    array = np.asarray(array)
    photo = Photo(with_channels(array), Encoding.of(array, linear))
    light = Passes(photo, Model.stored("scene", device), Options("scene")).light()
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
    strength: float = 1.0,
    mask: Pixels | None = None,
    linear: bool | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Pixels:
    """Return a street photo under another light and without cast shadows, with the shape, type and alpha of `array`.

    depth: height × width, at any size with the photo's proportions; distance along the camera's axis, in any unit.
    light_from: the photo whose light is taken. Without this or `light`, it is `array` itself.
    light: six numbers, as `light_of` returns them.
    inverse_depth: `depth` holds 1 ÷ distance, or disparity.
    field_of_view: in degrees, across the photo's longer side.
    The rest is as for `decompose`.
    """
    if light_from is not None and light is not None:
        raise ValueError("both light_from and light are given; pass one of them")
    array, depth = np.asarray(array), np.asarray(depth)
    chosen = Options("scene", strength=strength, device=device)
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


def _checked(name: str, mask: Pixels | None, pixels: Pixels) -> Pixels | None:
    if mask is not None and (mask := np.asarray(mask)).shape != pixels.shape[:2]:
        raise ValueError(
            f"the {name}'s shape is {mask.shape}; it must be the photo's height × width, {pixels.shape[:2]}"
        )
    return mask


def _plain(mask: Pixels) -> Encoding:
    return FLOAT if mask.dtype == bool else Encoding.of(mask, linear=True)


def _like(array: Pixels, name: str, pixels: Pixels) -> Pixels:
    """Without a channel axis if the map has one channel, or if it follows a photo that has none."""
    return pixels[..., 0] if (MAPS[name].channels == 1 if MAPS[name].channels else array.ndim == 2) else pixels
