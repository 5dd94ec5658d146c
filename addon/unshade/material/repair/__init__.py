"""The fix brush: what lies under a rough stroke takes the level and colour of its surroundings, and keeps its grain."""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...imaging import filters, parallel, resample
from ...imaging.colour import Planes
from ...imaging.encoding import Pixels, Region, colour_channels
from ...maps import DATA_MAPS
from ...pipeline import surface
from ...pipeline.map_set import MapSet
from . import leftover
from .strokes import Patch, painted, patches

FLOOR = 0.002  # added to the albedo before its logarithm, so that the noise in a black does not count
FEATHER = 2.0  # a stroke's effect fades out over about twice this many pixels of the studied copy
TILE = 192
NO_SURROUNDINGS = "a stroke covers all there is to compare it with, and was left out; paint only over the flaw"

Place = tuple[NDArray[np.intp], NDArray[np.intp]]


def repair(maps: MapSet, strokes: Pixels) -> MapSet:
    """`strokes` is height × width, and white where it is painted. The set must hold the albedo.

    With the light or the photo in it too, the outline of a shadow that the network saw is known exactly.
    """
    size = maps.pixels["albedo"].shape[:2]
    if strokes.shape != size:
        raise ValueError(f"the strokes' shape is {strokes.shape}; it must be the maps' height × width, {size}")
    region = painted(strokes)
    if not region.any():
        return maps
    changed = DATA_MAPS | {"albedo", "light", "shadow"}
    result = replace(maps, pixels={name: map.copy() if name in changed else map for name, map in maps.pixels.items()})
    if not all([_repair_patch(result, region, patch) for patch in patches(region, maps.periodic)]):
        return replace(result, notes=(*maps.notes, NO_SURROUNDINGS))
    return result


def _repair_patch(maps: MapSet, region: Region, patch: Patch) -> bool:
    """In place. False if there are no surroundings."""
    albedo = maps.pixels["albedo"]
    colours, places = colour_channels(albedo), list(patch.places(region.shape))
    own = np.any([region[y, x] & patch.cells[y // patch.cell, x // patch.cell] for y, x in places], 0)
    effect = (filters.blur(own.astype(np.float32), FEATHER, patch.periodic) * 2.5 - 0.1).clip(0, 1)
    is_shown = np.all([(albedo[place][..., colours:] > 0).all(2) for place in places], 0)
    is_shown |= not is_shown.any()  # an alpha that is 0 everywhere is an unused channel
    stroke, around = (effect > 0.2) & is_shown, (effect == 0) & ~region[places[0]] & is_shown
    if not stroke.any():
        return True
    if around.sum() < 0.02 * stroke.sum() or min(patch.shape) < 2:
        return False

    planes = np.mean([_read(maps, place) for place in places], 0)
    if not is_shown.all():
        planes = np.where(is_shown, planes, filters.spread(planes * is_shown, is_shown.astype(np.float32), 1))
    light = None
    if name := next((name for name in ("light", "photo") if name in maps.pixels), None):
        light = np.mean([_logarithm(_decode(maps, name, place)[:colours]) for place in places], 0)
        light -= planes[:colours] if name == "photo" else 0
    gain, offset = leftover.correction(planes, colours, light, stroke, around, patch.periodic)
    change = np.concatenate([gain - 1, offset]) * (effect * is_shown)

    def apply(tile: tuple[slice, slice]) -> None:
        spans = patch.rows, patch.columns
        y, x = ((np.arange(t.start, t.stop) + 0.5) * n / len(s) for t, s, n in zip(tile, spans, own.shape, strict=True))
        rows, columns = (range(int(at[0]) - 1, int(at[-1]) + 2) for at in (y, x))
        if (part := resample.window(change, rows, columns, patch.periodic, axis=1)).any():
            part = resample.interpolate(part, y - rows.start, x - columns.start, False, axis=1)
            down, across = np.nonzero(is_changed := part.any(0))
            place = (down + spans[0][tile[0]].start) % len(region), (across + spans[1][tile[1]].start) % region.shape[1]
            before, (more, added) = _read(maps, place), np.split(part[:, is_changed], 2)
            _write(maps, place, before + more * before + added)

    parallel.each(apply, product(*(parallel.bands(len(span), 1, TILE) for span in (patch.rows, patch.columns))))
    return True


def _data_maps(maps: MapSet) -> dict[str, int]:
    """With how many channels of each are repaired. A normal's z follows from its x and y."""
    return {name: min(pixels.shape[2], 2) for name, pixels in maps.pixels.items() if name in DATA_MAPS}


def _decode(maps: MapSet, name: str, place: Place) -> Planes:
    return maps.encodings[name].decode(np.moveaxis(maps.pixels[name][place], -1, 0))


def _logarithm(light: Planes) -> Planes:
    return np.log(np.maximum(light, 0) + np.float32(FLOOR))


def _read(maps: MapSet, place: Place) -> Planes:
    """The log albedo, and then the data maps."""
    albedo = _decode(maps, "albedo", place)[: colour_channels(maps.pixels["albedo"])]
    data = [_decode(maps, name, place)[:count] for name, count in _data_maps(maps).items()]
    return np.concatenate([_logarithm(albedo), *data])


def _write(maps: MapSet, place: Place, planes: Planes) -> None:
    """The reverse of `_read`. The light makes up for the albedo's change, rounding included."""

    def store(name: str, values: Planes) -> None:
        maps.pixels[name][(*place, slice(len(values)))] = maps.encodings[name].encode(values).T

    colours = colour_channels(maps.pixels["albedo"])
    before, (logarithm, planes) = _decode(maps, "albedo", place)[:colours], np.split(planes, [colours])
    # The light could not make up for a black, and no surface gives back more than it receives.
    albedo = np.maximum(
        np.exp(logarithm) - np.float32(FLOOR), np.maximum(before / 16, maps.encodings["albedo"].darkest)
    )
    albedo /= np.maximum(albedo.max(0) / np.maximum(before.max(0), 1), 1)
    store("albedo", np.where(before > 0, albedo, before))
    ratio = np.divide(before, _decode(maps, "albedo", place)[:colours], out=np.ones_like(before), where=before > 0)
    for name in maps.pixels.keys() & {"light", "shadow"}:
        store(name, _decode(maps, name, place)[:colours] * ratio)

    for name, count in _data_maps(maps).items():
        values, planes = np.split(planes, [count])
        if name == "normal":
            values = surface.normal(values * 2 - 1) / 2 + 0.5
        store(name, values if name == "slopes" else values.clip(0, 1))
