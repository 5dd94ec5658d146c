"""Shading from a depth map and a light, and photos that take it in place of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..imaging import parallel, resample
from ..imaging.colour import BLACK, Planes
from ..imaging.encoding import FLOAT, Pixels
from ..imaging.inpaint import inpaint
from ..models import LOG_GAIN
from ..pipeline import log_gain, runtime
from ..pipeline.coarse_to_fine import Receiver
from ..pipeline.photo import Photo
from .depth import InverseDepth
from .features import shape_of

Light: TypeAlias = Sequence[float] | NDArray[np.float32]
"""The direction to the sun (x right, y up, z backwards), and the sun's share of the light in red, green and blue."""

GRID = 8  # the rendering module takes sides that are multiples of this
TEXTURE = 0.01  # a variance of the photo's logarithm; below it, a change in the photo is not taken for an edge


@dataclass(frozen=True)
class Shading:
    """The rendering module's result, at the size that it worked at."""

    logarithm: Planes
    """Continued into the sky, since the photo's outlines are not quite the depth map's."""
    is_surface: NDArray[np.bool_]

    @classmethod
    def rendered(cls, inverse_depth: InverseDepth, light: Light, field_of_view: float, device: str) -> "Shading":
        shape = shape_of(inverse_depth, field_of_view)
        rows, columns = (range(side + -side % GRID) for side in inverse_depth.shape)
        features = np.ascontiguousarray(resample.window(shape.features, rows, columns, False, axis=1))
        renderer = runtime.load(runtime.WEIGHTS / "renderer.onnx", device)
        shading = renderer(features[None], shape.levelled(_checked(light))[None])[0][0]
        shading = inpaint(
            shading.transpose(1, 2, 0)[: len(inverse_depth), : inverse_depth.shape[1]], FLOAT, inverse_depth > 0
        )
        return cls(np.log(np.maximum(shading, 1e-4)).transpose(2, 0, 1).copy(), inverse_depth > 0)

    def relighting(self, photo: Photo, receive: Receiver) -> Receiver:
        """Changes the scene model's log gain, so that it leads to albedo × shading and no longer to the albedo."""
        sharp = Sharpened(self, photo)

        def relit(rows: range, columns: range, result: Planes) -> None:
            seen = photo.window(rows, columns)
            logarithm, cover = sharp.window(rows, columns, seen)
            base = np.maximum(seen, BLACK)
            albedo = base * log_gain.factor(np.exp(result[LOG_GAIN]), base, photo.exposure)
            result[LOG_GAIN] = log_gain.between(seen, albedo * np.exp(logarithm), photo.exposure) * cover
            receive(rows, columns, result)

        return relit

    def over(self, photo: Photo) -> NDArray[np.float32]:
        """Linear RGB at the photo's size, and 1 in the sky."""
        sharp, result = Sharpened(self, photo), np.empty((*photo.shape, 3), np.float32)
        rows, columns = (range(side) for side in photo.shape)

        def fill(band: slice) -> None:
            logarithm, cover = sharp.window(rows[band], columns, photo.window(rows[band], columns))
            result[band] = np.exp(logarithm * cover).transpose(1, 2, 0)

        parallel.each(fill, parallel.bands(*photo.shape))
        return result


class Sharpened:
    """Shading at a photo's size. Where its edges follow the photo's, they are as sharp: a guided filter's slope
    (He et al. 2010) carries over the detail that the photo has beyond the shading's size."""

    def __init__(self, shading: Shading, photo: Photo) -> None:
        self.photo = photo
        layers = np.concatenate([shading.logarithm, _around(shading.is_surface[None]).max(0)], dtype=np.float32)
        if layers[0].size > photo.shape[0] * photo.shape[1]:
            layers = resample.resize(layers, photo.shape, False, axis=1)
        logarithm, cover = layers[:3], layers[3:]
        guide = self._lightness(photo.resized((layers.shape[1], layers.shape[2]), False))
        guides, logarithms = _around(guide), _around(logarithm)
        guides -= guides.mean(0)
        slope = _around((guides * logarithms).mean(0) / (np.square(guides).mean(0) + TEXTURE)).mean(0)
        self.layers = np.concatenate([logarithm, slope, logarithms.min(0), logarithms.max(0), guide, cover])

    def window(self, rows: range, columns: range, seen: Planes) -> tuple[Planes, Planes]:
        """The shading's logarithm, and 0 where the depth map has only sky. `seen` is the photo's same window."""
        y, x = (
            (np.array(span) + 0.5) * count / side
            for span, count, side in zip((rows, columns), self.layers.shape[1:], self.photo.shape, strict=True)
        )
        layers = resample.interpolate(self.layers, y, x, False, axis=1)
        logarithm, slope, least, most, guide, cover = np.split(layers, [3, 6, 9, 12, 13])
        return np.clip(logarithm + slope * (self._lightness(seen) - guide), least, most), cover

    def _lightness(self, picture: Planes) -> Planes:
        return log_gain.logarithm(picture.mean(0, keepdims=True), self.photo.exposure)


def _around(planes: Pixels) -> Pixels:
    """Nine copies, one for each pixel of a 3 × 3 neighbourhood."""
    windows = sliding_window_view(np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge"), planes.shape)
    return windows.reshape(9, *planes.shape)


def _checked(light: Light) -> NDArray[np.float32]:
    code = np.asarray(light, np.float32)
    if code.shape != (6,) or not np.isfinite(code).all() or not code[:3].any() or (np.abs(code[3:] - 0.5) > 0.5).any():
        raise ValueError(f"the light is {code}; pass the direction to the sun, then three shares from 0 to 1")
    return code
