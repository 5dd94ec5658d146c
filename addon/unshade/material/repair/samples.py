"""Reading and writing the same pixels of every map in a set, as one stack of planes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...imaging.colour import Planes
from ...imaging.encoding import colour_channels
from ...maps import DATA_MAPS
from ...pipeline import surface
from ...pipeline.map_set import MapSet

Place: TypeAlias = tuple[NDArray[np.intp], NDArray[np.intp]]
"""Rows and columns."""

CAST_LIGHT = {"light", "shadow"}  # these make up for a change in the albedo, and the shading stays
WRITTEN = {"albedo", *CAST_LIGHT, *DATA_MAPS}
FLOOR = 0.002  # added before a logarithm, so that the noise in a black does not count
BRIGHTEST = 1e6
OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, 0, -0.5], [-0.25, 0.5, -0.25]], np.float32)
"""Brightness, warmth and green. A tint is plain on these axes even where the brightness varies far more."""


def _data_maps(maps: MapSet) -> dict[str, int]:
    """With how many channels of each are repaired. A normal's z follows from its x and y."""
    return {name: min(pixels.shape[2], 2) for name, pixels in maps.pixels.items() if name in DATA_MAPS}


def _decode(maps: MapSet, name: str, place: Place) -> Planes:
    return maps.encodings[name].decode(np.moveaxis(maps.pixels[name][place], -1, 0))


def _logarithm(light: Planes) -> Planes:
    return np.log(np.nan_to_num(light).clip(0, BRIGHTEST) + np.float32(FLOOR))


def _mixed(matrix: NDArray[np.floating], planes: Planes) -> Planes:
    return np.tensordot(matrix, planes, 1) if len(planes) == 3 else planes


def read(maps: MapSet, place: Place) -> Planes:
    """The log albedo on the opponent axes, and then the data maps."""
    albedo = _decode(maps, "albedo", place)[: colour_channels(maps.pixels["albedo"])]
    data = [_decode(maps, name, place)[:count] for name, count in _data_maps(maps).items()]
    return np.concatenate([_mixed(OPPONENT, _logarithm(albedo)), *data])


def log_photo(maps: MapSet, place: Place) -> Planes:
    """Its brightness. Where the set has neither the photo nor the light, the albedo stands in."""
    colours = colour_channels(maps.pixels["albedo"])
    photo = _decode(maps, "photo" if "photo" in maps.pixels else "albedo", place)[:colours]
    if "light" in maps.pixels and "photo" not in maps.pixels:
        photo *= _decode(maps, "light", place)[:colours]
    return _logarithm(photo).mean(0)


def write(maps: MapSet, place: Place, planes: Planes) -> None:
    """The reverse of `read`. The light makes up for the albedo's change, rounding included."""

    def store(name: str, values: Planes) -> None:
        maps.pixels[name][(*place, slice(len(values)))] = maps.encodings[name].encode(values).T

    colours = colour_channels(maps.pixels["albedo"])
    before, (logarithm, planes) = _decode(maps, "albedo", place)[:colours], np.split(planes, [colours])
    # The light could not make up for a black, and no surface gives back more than it receives.
    albedo = np.maximum(
        np.exp(_mixed(np.linalg.inv(OPPONENT), logarithm)) - np.float32(FLOOR),
        np.maximum(before / 16, maps.encodings["albedo"].darkest),
    )
    albedo /= np.maximum(albedo.max(0) / np.maximum(before.max(0), 1), 1)
    store("albedo", np.where(before > 0, albedo, before))
    ratio = np.divide(before, _decode(maps, "albedo", place)[:colours], out=np.ones_like(before), where=before > 0)
    for name in maps.pixels.keys() & CAST_LIGHT:
        store(name, _decode(maps, name, place)[:colours] * ratio)

    for name, count in _data_maps(maps).items():
        values, planes = np.split(planes, [count])
        if name == "normal":
            values = surface.normal(values * 2 - 1) / 2 + 0.5
        store(name, values if name == "slopes" else values.clip(0, 1))
