"""From the networks' result to the maps, a piece at a time and straight into the types that they are stored in."""

from functools import reduce

import numpy as np

from . import parallel, scene, surface
from .colour import BLACK, Planes
from .encoding import Encoding, Pixels, colour_channels
from .maps import DATA_MAPS, LIGHT_MAPS
from .passes import FLOOR
from .photo import BRIGHTEST, Photo

PLAIN_FACTOR = 4.0  # the most that a pixel is brightened by beyond what the network was asked about
LEAST_FACTOR = 0.1  # no light is so strong that it hides nine tenths of a pixel, so the albedo stays positive


class Layers:
    """The maps named in `encodings`. The light makes up for the albedo's rounding to `target`."""

    def __init__(
        self,
        pixels: Pixels,
        photo: Photo,
        model: str,
        target: Encoding,
        encodings: dict[str, Encoding],
        strength: float,
        mask: Pixels | None,
    ) -> None:
        self.pixels, self.photo, self.model, self.target, self.encodings = pixels, photo, model, target, encodings
        self.strength, self.mask = np.float32(strength), mask
        self.colours = colour_channels(pixels)
        self.ceiling = np.float32(photo.peak if target.is_float else 1)
        channels = {"normal": 3, "height": 1, "roughness": 1}
        self.maps = {
            name: np.empty((*photo.shape, channels.get(name, pixels.shape[2])), encoding.dtype)
            for name, encoding in encodings.items()
        }
        self.slopes = np.empty((2, *photo.shape) if "height" in encodings else 0, np.float16)

    def receive(self, rows: range, columns: range, result: Planes) -> None:
        place = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
        if self.maps.keys() - DATA_MAPS:
            self._factorise(place, self.photo.window(rows, columns), result)
        if self.maps.keys() & {"normal", "height"}:
            normals = surface.normal(result[3:])
            if "normal" in self.maps:
                self._store("normal", place, normals / 2 + 0.5)
            if "height" in self.maps:
                self.slopes[:, place[0], place[1]] = surface.slopes(normals)
        if "roughness" in self.maps:
            self._store("roughness", place, surface.roughness(result[3:]))

    def finished(self, periodic: bool) -> dict[str, Pixels]:
        if "height" in self.maps:
            height = surface.height(self.slopes, periodic)
            for band in parallel.bands(*height.shape):
                self._store("height", (band, slice(None)), height[None, band])
        return self.maps

    def _factorise(self, place: tuple[slice, slice], seen: Planes, result: Planes) -> None:
        source, target = self.photo.encoding, self.target
        factor = _factor(result[:3], seen, self.photo.exposure)
        if self.colours == 1:
            factor = np.exp(np.log(factor).mean(0, keepdims=True))
        lit, base = self._lit(place, seen[: self.colours], factor)
        weight = self._weight(place, result)
        # Limited first, so that a strength below 1 is photo^(1 - s) × albedo^s, as Blender's slider has it.
        _limit(factor, base, self.ceiling)
        if weight is not None:
            logarithm = np.log(factor)
            beyond = np.minimum(logarithm, np.float32(np.log(PLAIN_FACTOR))) * np.maximum(weight - 1, 0)
            factor = np.exp(logarithm * np.minimum(weight, 1) + beyond)
            _limit(factor, base, self.ceiling)
        lifted = (
            np.minimum(np.where(factor > 1, base, lit) * factor, self.ceiling) if target.is_float else base * factor
        )
        # An albedo that rounded to 0 could not be multiplied back.
        albedo = target.encode(np.maximum(lifted, np.minimum(lit, target.darkest), out=lifted))
        if "albedo" in self.maps:
            _interleave(albedo, self.maps["albedo"][place])
            if (alpha := self.pixels[place][..., self.colours :]).size:
                alpha = np.nan_to_num(alpha, posinf=1, neginf=0)
                is_alike = source.dtype == target.dtype
                alpha = alpha if is_alike else target.plain.encode(source.plain.decode(alpha))
                self.maps["albedo"][place][..., self.colours :] = alpha
        if self.maps.keys() & LIGHT_MAPS:
            rounded = target.decode(albedo)
            layers = {"light": np.divide(lit, rounded, out=1 / factor, where=rounded != 0)}
            if self.model == "scene" and weight is not None:
                logarithm = scene.log_shadow(result[3:]) * weight
                layers["shadow"] = np.exp(logarithm if self.colours == 3 else logarithm.mean(0, keepdims=True))
                layers["shading"] = layers["light"] / layers["shadow"]
            for name in layers.keys() & self.maps:
                self._store(name, place, layers[name])
                self.maps[name][place][..., self.colours :] = 1

    def _lit(self, place: tuple[slice, slice], seen: Planes, factor: Planes) -> tuple[Planes, Planes]:
        """The photo's own light, and what the factor multiplies. Tames the factor where the network saw otherwise."""
        source, valid = self.photo.encoding, self.photo.valid
        if valid is None and not source.is_float:
            return seen, np.maximum(seen, BLACK)
        lit = source.decode(np.moveaxis(self.pixels[place][..., : self.colours], 2, 0))
        if source.is_float:
            lit = np.where(np.abs(lit) < BRIGHTEST, lit, seen)
        # On a crushed black the factor is in the millions. That only suits the very value that the network saw.
        is_other = lit < 0 if valid is None else (lit < 0) | ~valid[place]
        np.minimum(factor, PLAIN_FACTOR, out=factor, where=is_other)
        return lit, np.where(is_other, lit, np.maximum(lit, BLACK))

    def _weight(self, place: tuple[slice, slice], result: Planes) -> Planes | None:
        """How much of the log gain each pixel takes; None if every pixel takes all of it."""
        if self.strength == 1 and self.mask is None and self.model != "scene":
            return None
        weight = np.full((1, 1, 1), self.strength)
        if self.mask is not None:
            mask = self.mask[place]
            shades = mask.astype(np.float32) if mask.dtype == bool else Encoding.of(mask, linear=True).decode(mask)
            weight = weight * np.clip(np.nan_to_num(shades), 0, 1)
        return weight * scene.ground(result[3:]) if self.model == "scene" else weight

    def _store(self, name: str, place: tuple[slice, slice], planes: Planes) -> None:
        _interleave(self.encodings[name].encode(planes), self.maps[name][place])


def _factor(lift: Planes, seen: Planes, exposure: float) -> Planes:
    """The factor for which albedo = max(photo, BLACK) × factor. A lift of 0 gives exactly 1."""
    gain = np.exp(lift)
    factor = gain - 1
    factor *= FLOOR * exposure
    factor /= np.maximum(seen, BLACK)
    factor += gain
    return np.maximum(factor, LEAST_FACTOR, out=factor)


def _limit(factor: Planes, lit: Planes, ceiling: np.float32) -> None:
    """Lower all channels alike where one would pass the ceiling: clipping each on its own would shift the hue."""
    factor /= np.maximum(reduce(np.maximum, lit * factor) / ceiling, 1)


def _interleave(planes: Pixels, pixels: Pixels) -> None:
    # Many times faster than one assignment, which would loop over three numbers at a time.
    for channel, plane in enumerate(planes):
        pixels[..., channel] = plane
