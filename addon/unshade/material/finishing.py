"""The steps that follow the networks: tiling, size, and the maps that are worked out from others."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ..imaging import parallel
from ..imaging.encoding import FLOAT, Encoding, Pixels, colour_channels
from ..imaging.poisson import Field
from ..maps import MAPS
from ..options import SIZES, Options
from ..pipeline.map_set import MapSet
from . import occlusion, relief, seamless
from .padding import padded
from .resizing import Shape, decode_finite, encode_light, resize, resized, shape_of

OF_RELIEF: dict[str, tuple[str, ...]] = {"height": ("slopes",), "ao": ("slopes",)}
QUOTIENTS = {"light": ("photo", "albedo"), "shading": ("photo", "albedo", "shadow")}
"""Each is its first map ÷ the others. Worked out last, they multiply back however the others were resampled."""


def ingredients(options: Options) -> list[str]:
    """The maps that `finish` needs of the networks."""
    return list(dict.fromkeys([*_sources(options), *_guides(options)]))


def check_shape(shape: tuple[int, ...], options: Options) -> None:
    """Refuse a photo that `finish` would, before the networks spend time on it."""
    if _is_cut(options):
        seamless.check_shape(shape)


def finish(maps: MapSet, options: Options) -> MapSet:
    """Exactly the maps in `options`."""
    if _is_cut(options):
        colours = [name for name in maps.pixels if MAPS[name].content == "colour"]
        pixels = {name: padded(maps.pixels[name], maps.encodings[name]) for name in colours}
        maps = replace(maps, pixels=maps.pixels | pixels)
    guides = _only(maps, _guides(options))
    maps = _only(maps, _sources(options))
    if not maps.pixels:
        return maps
    if _is_cut(options):
        layout = seamless.plan(guides)
        shape, final = _shapes(layout.tile_shape(shape_of(maps)), layout.tile_aspect(maps.aspect), options)
        maps = seamless.tiled(maps, layout, shape)
    else:
        shape, final = _shapes(shape_of(maps), maps.aspect, options)
        maps = resized(maps, shape)
    made = _of_relief(maps, options, final)
    maps = resized(maps, final)
    for name in _recipes(options).keys() & options.maps - made.keys():
        made[name] = _quotient(maps, name) if name in QUOTIENTS else _normal(maps)
    maps = _only(replace(maps, pixels=maps.pixels | made), options.maps)
    return seamless.recentred(maps, shape) if _is_cut(options) else maps


def _is_cut(options: Options) -> bool:
    return options.seamless and not options.tileable


def _recipes(options: Options) -> dict[str, tuple[str, ...]]:
    """The maps that are worked out here, and from what."""
    is_resampled = _is_cut(options) or options.size is not None or options.square
    return OF_RELIEF | QUOTIENTS | {"normal": ("slopes",)} if is_resampled else OF_RELIEF


def _sources(options: Options) -> list[str]:
    return [source for name in options.maps for source in _recipes(options).get(name, [name])]


def _guides(options: Options) -> list[str]:
    """What the cut is planned on, whichever maps are asked for."""
    return ["albedo", *["slopes"] * ("height" in options.spec.maps)] if _is_cut(options) else []


def _only(maps: MapSet, names: Iterable[str]) -> MapSet:
    return replace(maps, pixels={name: maps.pixels[name] for name in names})


def _shapes(shape: Shape, aspect: float, options: Options) -> tuple[Shape, Shape]:
    """The shape to work at, whose pixels are square and no more than there are, and the shape of the result."""
    if options.size is None and not options.square:
        return shape, shape
    side = int(options.size or np.clip(2 ** round(np.log2(max(shape))), *SIZES))
    final = (side, side) if options.square else _proportioned(side, aspect)
    return shape if side >= max(shape) else _proportioned(side, aspect), final


def _proportioned(side: int, aspect: float) -> Shape:
    return (max(1, round(side / aspect)), side) if aspect > 1 else (side, max(1, round(side * aspect)))


def _of_relief(maps: MapSet, options: Options, shape: Shape) -> dict[str, Pixels]:
    if OF_RELIEF.keys().isdisjoint(options.maps):
        return {}

    def scaled(field: Field, shape: Shape) -> Field:
        return resize(field[..., None], FLOAT, False, shape, maps.periodic)[..., 0]

    def stored(field: Field, name: str) -> Pixels:
        field = scaled(field, shape)
        return _encoded(shape, 1, maps.encodings[name], lambda band: field[band, :, None].clip(0, 1))

    height = relief.height(maps.pixels["slopes"], maps.periodic)
    made = {"height": stored(height, "height")} if "height" in options.maps else {}
    if "ao" in options.maps:
        if max(height.shape) > occlusion.LARGEST:
            height = scaled(height, _proportioned(occlusion.LARGEST, maps.aspect))
        made["ao"] = stored(occlusion.occlusion(height, maps.periodic), "ao")
    return made


def _normal(maps: MapSet) -> Pixels:
    def values(band: slice) -> Pixels:
        slopes = maps.encodings["slopes"].decode(np.moveaxis(maps.pixels["slopes"][band], 2, 0))
        return np.stack(list(relief.normals(slopes) / 2 + 0.5), 2)

    return _encoded(shape_of(maps), 3, maps.encodings["normal"], values)


def _quotient(maps: MapSet, name: str) -> Pixels:
    first, encoding = maps.pixels[QUOTIENTS[name][0]], maps.encodings[name]
    result, colours = np.ones(first.shape, encoding.dtype), colour_channels(first)

    def fill(band: slice) -> None:
        light, *divisors = (
            decode_finite(maps.pixels[source][band, :, :colours], maps.encodings[source]) for source in QUOTIENTS[name]
        )
        with np.errstate(over="ignore"):
            for divisor in divisors:
                light = np.divide(light, divisor, out=np.ones_like(light), where=divisor != 0)
        result[band, :, :colours] = encode_light(light, encoding)

    parallel.each(fill, parallel.bands(*first.shape[:2]))
    return result


def _encoded(shape: Shape, channels: int, encoding: Encoding, values: Callable[[slice], Pixels]) -> Pixels:
    result = np.empty((*shape, channels), encoding.dtype)
    parallel.each(lambda band: np.copyto(result[band], encoding.encode(values(band))), parallel.bands(*shape))
    return result
