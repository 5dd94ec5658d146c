"""From the networks' result to the maps, a piece at a time and straight into the types that they are stored in."""

from functools import reduce

import numpy as np

from ..imaging.colour import BLACK, Planes
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..maps import DATA_MAPS, LIGHT_MAPS, MAPS
from ..models import FEATURES, LOG_GAIN
from ..options import Options
from . import log_gain, scene, surface
from .photo import BRIGHTEST, Photo

PLAIN_FACTOR = 4.0  # the most that a pixel is brightened by beyond what the network was asked about


def needs_features(options: Options, names: list[str]) -> bool:
    """Whether these maps take more than the log gain."""
    return options.spec.is_upright or not DATA_MAPS.isdisjoint(names)


class MapBuilder:
    """The maps in `names`. The light makes up for the albedo's rounding, whether or not the albedo is among them.

    `level` is a factor on the whole albedo.
    """

    def __init__(
        self,
        photo: Photo,
        options: Options,
        names: list[str],
        encodings: dict[str, Encoding],
        mask: Pixels | None,
        level: float,
    ) -> None:
        self.photo, self.has_sky, self.mask = photo, options.spec.is_upright, mask
        self.encodings = {name: Encoding(np.dtype(MAPS[name].dtype), linear=True) for name in names} | encodings
        self.strength, self.colours = np.float32(options.strength), colour_channels(photo.original)
        self.level = np.float32(level)
        self.ceiling = np.float32(photo.ceiling(encodings["albedo"]))
        self.maps = {
            name: np.empty((*photo.shape, MAPS[name].channels or photo.original.shape[2]), self.encodings[name].dtype)
            for name in names
        }
        if "photo" in names and self.encodings["photo"] == photo.encoding:
            self.maps["photo"] = photo.original

    def receive(self, rows: range, columns: range, result: Planes) -> None:
        place = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
        if "photo" in self.maps and self.encodings["photo"] != self.photo.encoding:
            self._store_colour("photo", place, self.encodings["photo"].encode(self._light(place)))
        if self.maps.keys() - DATA_MAPS - {"photo"}:
            self._factorise(place, self.photo.window(rows, columns), result)
        if self.maps.keys() & {"normal", "slopes"}:
            normals = surface.normal(result[FEATURES])
            if "normal" in self.maps:
                self._store("normal", place, normals / 2 + 0.5)
            if "slopes" in self.maps:
                self._store("slopes", place, surface.slopes(normals))
        if "roughness" in self.maps:
            self._store("roughness", place, surface.roughness(result[FEATURES]))

    def _factorise(self, place: tuple[slice, slice], seen: Planes, result: Planes) -> None:
        target = self.encodings["albedo"]
        filled = np.maximum(seen, BLACK)
        factor = log_gain.factor(np.exp(result[LOG_GAIN]), filled, self.photo.exposure)
        if self.level != 1:
            factor *= self.level
        if self.colours == 1:
            factor = np.exp(np.log(factor).mean(0, keepdims=True))
        lit, base = seen[: self.colours], filled[: self.colours]
        if self.photo.valid is not None or self.photo.encoding.is_float:
            lit, base = self._lit(place, lit, factor)
        weight = self._weight(place, result)
        # Limited first, so that a strength below 1 is photo^(1 - s) × albedo^s, as Blender's slider has it.
        _limit(factor, base, self.ceiling)
        if weight is not None:
            logarithm = np.log(factor)
            beyond = np.minimum(logarithm, np.float32(np.log(PLAIN_FACTOR))) * np.maximum(weight - 1, 0)
            factor = np.exp(logarithm * np.minimum(weight, 1) + beyond)
            _limit(factor, base, self.ceiling)
        unlit = np.minimum(np.where(factor > 1, base, lit) * factor, self.ceiling) if target.is_float else base * factor
        # An albedo that rounded to 0 could not be multiplied back.
        albedo = target.encode(np.maximum(unlit, np.minimum(lit, target.darkest), out=unlit))
        if "albedo" in self.maps:
            self._store_colour("albedo", place, albedo)
        if self.maps.keys() & LIGHT_MAPS:
            rounded = target.decode(albedo)
            layers = {"light": np.divide(lit, rounded, out=1 / factor, where=rounded != 0)}
            if self.has_sky and weight is not None:
                logarithm = scene.log_shadow(result[FEATURES]) * weight
                layers["shadow"] = np.exp(logarithm if self.colours == 3 else logarithm.mean(0, keepdims=True))
                layers["shading"] = layers["light"] / layers["shadow"]
            for name in layers.keys() & self.maps:
                self._store(name, place, layers[name])
                self.maps[name][place][..., self.colours :] = 1

    def _lit(self, place: tuple[slice, slice], seen: Planes, factor: Planes) -> tuple[Planes, Planes]:
        """The photo's own light, and what the factor multiplies. Tames the factor where the network saw otherwise."""
        source, valid = self.photo.encoding, self.photo.valid
        lit = self._light(place)
        if source.is_float:
            lit = np.where(np.abs(lit) < BRIGHTEST, lit, seen)
        # On a crushed black the factor is in the millions. That only suits the very value that the network saw.
        is_other = lit < 0 if valid is None else (lit < 0) | ~valid[place]
        np.minimum(factor, PLAIN_FACTOR, out=factor, where=is_other)
        return lit, np.where(is_other, lit, np.maximum(lit, BLACK))

    def _weight(self, place: tuple[slice, slice], result: Planes) -> Planes | None:
        """How much of the log gain each pixel takes; None if every pixel takes all of it."""
        if self.strength == 1 and self.mask is None and not self.has_sky:
            return None
        weight = np.full((1, 1, 1), self.strength)
        if self.mask is not None:
            mask = self.mask[place]
            shades = mask.astype(np.float32) if mask.dtype == bool else Encoding.of(mask, linear=True).decode(mask)
            weight = weight * np.clip(np.nan_to_num(shades), 0, 1)
        return weight * scene.ground(result[FEATURES]) if self.has_sky else weight

    def _light(self, place: tuple[slice, slice]) -> Planes:
        return self.photo.encoding.decode(np.moveaxis(self.photo.original[place][..., : self.colours], 2, 0))

    def _store_colour(self, name: str, place: tuple[slice, slice], encoded: Pixels) -> None:
        """With the photo's alpha."""
        source, target = self.photo.encoding, self.encodings[name]
        _interleave(encoded, self.maps[name][place])
        if (alpha := self.photo.original[place][..., self.colours :]).size:
            alpha = np.nan_to_num(alpha, posinf=1, neginf=0)
            is_alike = source.dtype == target.dtype
            alpha = alpha if is_alike else target.plain.encode(source.plain.decode(alpha))
            self.maps[name][place][..., self.colours :] = alpha

    def _store(self, name: str, place: tuple[slice, slice], planes: Planes) -> None:
        _interleave(self.encodings[name].encode(planes), self.maps[name][place])


def _limit(factor: Planes, lit: Planes, ceiling: np.float32) -> None:
    """Lower all channels alike where one would pass the ceiling: clipping each on its own would shift the hue."""
    factor /= np.maximum(reduce(np.maximum, lit * factor) / ceiling, 1)


def _interleave(planes: Pixels, pixels: Pixels) -> None:
    # Many times faster than one assignment, which would loop over three numbers at a time.
    for channel, plane in enumerate(planes):
        pixels[..., channel] = plane
