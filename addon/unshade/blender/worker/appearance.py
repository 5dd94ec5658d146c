"""A material's maps as its nodes show them. This repeats on arrays what blender/nodes/groups.py does in the shader."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...imaging import parallel, resample
from ...imaging.colour import BLACK
from ...imaging.encoding import FLOAT, Encoding, Pixels, brightest_channel, colour_channels
from ...maps import DATA_MAPS
from ...material.export import export
from ...pipeline.map_builder import PLAIN_FACTOR
from ...pipeline.map_set import MapSet
from . import image_io
from .adjustments import Adjustments
from .protocol import Call, Reading

Values = NDArray[np.float32]
SRGB = Encoding(np.dtype(np.uint8), False)
LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]], np.float32)  # how a shader makes a number of a colour


@dataclass(frozen=True)
class Layer:
    pixels: Pixels
    encoding: Encoding
    conversion: dict[str, list[float]] = field(default_factory=dict)
    """See `client.colour_spaces.conversion_to_srgb`."""

    @classmethod
    def read(cls, path: str, reading: dict[str, Any], conversion: dict[str, list[float]]) -> "Layer":
        loaded = image_io.load(Path(path), Reading(**reading))
        parts = [part for part in (loaded.pixels, loaded.extra_channel) if part is not None]
        return cls(np.dstack(parts) if len(parts) > 1 else loaded.pixels, loaded.encoding, conversion)

    def resized(self, shape: tuple[int, ...]) -> "Layer":
        """Blender's images wrap at their edges, so this does."""
        if self.pixels.shape[:2] == shape:
            return self
        return Layer(resample.resize(self.colour(slice(None)), shape, periodic=True), FLOAT)

    def colour(self, rows: slice) -> Values:
        light = self.encoding.decode(self.pixels[rows, :, : colour_channels(self.pixels)])
        if "true" in self.conversion:
            light = np.interp(light, self.conversion["decoded"], self.conversion["true"]).astype(np.float32)
        if "matrix" in self.conversion:
            matrix = np.array(self.conversion["matrix"], np.float32).reshape(3, 3)
            light = np.broadcast_to(light, (*light.shape[:2], 3)) @ matrix
        return light


def write_maps(
    call: Call, sources: dict[str, list[Any]], adjustments: dict[str, Any], folder: str, **naming: Any
) -> list[Path]:
    """`sources` has the arguments of `Layer.read` by role. `naming` is for `material.export`."""
    layers = {role: Layer.read(*source) for role, source in sources.items()}
    call.progress(0.3)
    made = adjusted(layers, Adjustments(**adjustments))
    call.progress(0.6)
    pixels, encodings = ({role: getattr(made[role], part) for role in made} for part in ("pixels", "encoding"))
    return export(MapSet(pixels, encodings, False, 1, np.eye(3)), Path(folder), **naming)


def adjusted(layers: dict[str, Layer], adjustments: Adjustments) -> dict[str, Layer]:
    """The albedo and the data maps, all at the albedo's size."""
    albedo, shape = layers["albedo"], layers["albedo"].pixels.shape[:2]
    fitted = {role: layer.resized(shape) for role, layer in layers.items()}
    made = {
        role: _data_map(role, fitted[role], layers[role].encoding, adjustments)
        for role in layers
        if role in (*DATA_MAPS, "metallic")
    }
    colours = colour_channels(albedo.pixels)
    alpha = albedo.pixels[..., colours:]
    if alpha.size and albedo.encoding.plain.decode(alpha.min(keepdims=True)) == 1:
        alpha = alpha[..., :0]  # Blender adds one to what is painted
    encoding = SRGB if adjustments.as_srgb and albedo.encoding.linear else albedo.encoding
    pixels = np.empty((*shape, 3 + alpha.shape[2]), encoding.dtype)

    def fill(rows: slice) -> None:
        pixels[rows, :, :3] = encoding.encode(_colour(fitted, rows, adjustments))
        if alpha.size:
            pixels[rows, :, 3:] = encoding.plain.encode(albedo.encoding.plain.decode(alpha[rows]))

    parallel.each(fill, parallel.bands(*shape))
    return {"albedo": Layer(pixels, encoding)} | made


def _colour(layers: dict[str, Layer], rows: slice, by: Adjustments) -> Values:
    albedo = layers["albedo"].colour(rows) * np.array(by.light_colour, np.float32)  # grey becomes RGB
    for role, exponent in {"shading": by.shading, "shadow": by.shadow}.items():
        if role in layers:
            albedo *= layers[role].colour(rows).clip(min=0) ** exponent
    colour = albedo = albedo.clip(min=BLACK)
    white = brightest_channel(albedo).clip(min=1)
    if "photo" in layers:
        photo = layers["photo"].colour(rows).clip(min=BLACK)
        share = np.float32(by.strength) * (_grey(layers["mask"].colour(rows)).clip(0, 1) if "mask" in layers else 1)
        gain, within = np.log(albedo / photo), np.minimum(share, np.float32(1))
        colour = photo * np.exp(gain * within + gain.clip(max=math.log(PLAIN_FACTOR)) * (share - within))
        white = np.maximum(white, brightest_channel(photo))
    colour = colour * by.brightness
    return (colour / (brightest_channel(colour) / white).clip(min=1)[..., None]).astype(np.float32, copy=False)


def _data_map(role: str, layer: Layer, stored: Encoding, by: Adjustments) -> Layer:
    """Integers again, which is what engines read."""
    encoding = Encoding(np.dtype(np.uint8 if role != "height" and stored.dtype == np.uint8 else np.uint16), True)
    pixels = np.empty((*layer.pixels.shape[:2], 3 if role == "normal" else 1), encoding.dtype)

    def fill(rows: slice) -> None:
        values = layer.colour(rows)
        if role == "normal":
            values = _steepened(values, by.normal_strength)
        elif role == "height":
            values = 0.5 + (_grey(values) - 0.5) * by.depth
        elif role == "roughness":
            (low, high), (black, white) = by.roughness_from, by.roughness
            values = black + ((_grey(values) - low) / (high - low or math.inf)).clip(0, 1) * (white - black)
        else:
            values = _grey(values)
        pixels[rows] = encoding.encode(values)

    parallel.each(fill, parallel.bands(*pixels.shape[:2]))
    return Layer(pixels, encoding)


def _steepened(colours: Values, strength: float) -> Values:
    """As the Normal Map node does it."""
    if strength == 1:
        return colours
    within = min(strength, 1)
    normals = (colours - 0.5) * [2 * strength, 2 * strength, 2 * within] + [0, 0, 1 - within]
    return np.asarray(normals / (2 * np.linalg.norm(normals, axis=2, keepdims=True) + 1e-9) + 0.5, np.float32)


def _grey(values: Values) -> Values:
    return values if values.shape[2] == 1 else values @ LUMINANCE
