"""From a set of maps to textures on disk, for the command and for Blender alike."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

import numpy as np

from ..imaging import parallel
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..io.formats import default_suffix, encoding_for
from ..io.names import FORBIDDEN
from ..io.picture import Picture, as_rgb
from ..io.stamp import Stamp
from ..io.writing import objection, write
from ..maps import MAPS
from ..pipeline.map_set import MapSet
from .presets import METALLIC, NEUTRAL, PRESETS, Texture, plain

LONGEST_STEM = 200  # bytes; most file systems take 255


def export(
    maps: MapSet,
    folder: Path,
    stem: str,
    preset: str | None = None,
    *,
    source: str,
    constants: Mapping[str, float] = NEUTRAL,
    number: str = "",
) -> list[Path]:
    """Write a preset's textures, or without one each map as it is. Return their paths.

    `source` names what the maps were made from. An earlier export of it is replaced if it is untouched. If any other
    file is in the way, the whole set takes the next free stem: wall_2, wall_3 and so on.
    `constants` has the metallic value, and may have a roughness for a set without that map. A map "metallic"
    in the set overrides it. `number` is that of a UDIM tile or a frame, as in T_rock_BC.1001.png.
    """
    if preset:
        textures = [each for each in PRESETS[preset].textures if each.maps <= {*maps.pixels, *NEUTRAL}]
    else:
        textures = [plain(name) for name in maps.pixels if name != "metallic"]
        textures += [METALLIC] if constants.get("metallic") or "metallic" in maps.pixels else []
    stem = FORBIDDEN.sub("_", stem).encode()[:LONGEST_STEM].decode(errors="ignore").replace(".", "_").strip()
    stamp = Stamp.of(source, source, preset)
    name = "albedo" if "albedo" in maps.pixels else next(iter(maps.pixels))
    like = Picture(maps.pixels[name], maps.encodings[name])  # stands in for the photo, whose depth plain maps take
    for copy in count(1):
        paths = paths_of(textures, folder, stem if copy == 1 else f"{stem}_{copy}", like.encoding.is_float)
        if number:
            paths = {texture: path.with_suffix(f".{number}{path.suffix}") for texture, path in paths.items()}
        if not any(objection(path, stamp) for path in paths.values()):
            break
    pictures = {path: packed(each, maps, encoding_of(each, path, like), constants) for each, path in paths.items()}
    return write({path: (picture, stamp) for path, picture in pictures.items()})


def paths_of(textures: list[Texture], folder: Path, stem: str, is_float: bool) -> dict[Texture, Path]:
    return {
        texture: folder / (texture.name.format(stem) + default_suffix(texture.map, is_float and not texture.bits))
        for texture in textures
    }


def encoding_of(texture: Texture, path: Path, photo: Picture) -> Encoding:
    encoding = encoding_for(path, photo, texture.map)
    return Encoding(np.dtype(f"uint{texture.bits}"), MAPS[texture.map].content == "data") if texture.bits else encoding


def packed(texture: Texture, maps: MapSet, encoding: Encoding, constants: Mapping[str, float] = NEUTRAL) -> Picture:
    content = MAPS[texture.map].content
    names = texture.maps | {channel.source for channel in texture.channels}
    sources = {name: _recoded(maps, name, encoding) for name in names & maps.pixels.keys()}
    if not texture.channels:
        pixels = sources[texture.map]
        if content != "colour":
            pixels = pixels[..., : colour_channels(pixels)]
        elif texture.bits:  # an engine may take a grey file for a mask
            pixels = as_rgb(pixels)
        return Picture(pixels, encoding, is_data=content == "data")
    pixels = np.empty((*next(iter(maps.pixels.values())).shape[:2], len(texture.channels)), encoding.dtype)
    for plane, channel in zip(np.moveaxis(pixels, 2, 0), texture.channels, strict=True):
        if channel.source in sources:
            values = sources[channel.source][..., channel.index]
        else:
            values = encoding.encode(np.array([{**NEUTRAL, **constants}[channel.source]], np.float32))
        plane[:] = ~values if channel.inverted else values
    return Picture(pixels, encoding, is_data=True)


def _recoded(maps: MapSet, name: str, wanted: Encoding) -> Pixels:
    pixels, stored = maps.pixels[name], maps.encodings[name]
    if stored == wanted:
        return pixels
    result, colours = np.empty(pixels.shape, wanted.dtype), colour_channels(pixels)

    def recode(rows: slice) -> None:
        result[rows, :, :colours] = wanted.encode(stored.decode(pixels[rows, :, :colours]))
        result[rows, :, colours:] = wanted.plain.encode(stored.plain.decode(pixels[rows, :, colours:]))

    parallel.each(recode, parallel.bands(*pixels.shape[:2]))
    return result
