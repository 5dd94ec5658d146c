"""Between a texture's texels and the surface's nodes. The light is found from texels whose centre lies on a face."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..imaging import parallel
from ..imaging.encoding import Encoding, Pixels, brightest_channel, colour_channels
from ..imaging.inpaint import inpaint
from . import padding
from .rays import Hits, RayCaster
from .scan import Floats, Indices, sums, uv_areas
from .surface import Surface

SAMPLES_PER_FACE = 3
DOWN = np.array([0, 0, -1], np.float32)


@dataclass(frozen=True)
class Texture:
    pixels: Pixels
    """Height × width × channels, top row first, with straight alpha."""
    encoding: Encoding


class Atlas:
    """The faces of one texture, laid flat. Where several share a texel, it belongs to the uppermost."""

    def __init__(self, surface: Surface, faces: Indices, texture: Texture) -> None:
        self._surface, self._texture = surface, texture
        self._height, self._width = texture.pixels.shape[:2]
        size = np.array([self._width, self._height], np.float32)
        texels = surface.faces.texels[faces]
        self._faces, texels = _wrapped(faces, texels - np.floor(texels.mean(1, keepdims=True) / size) * size, size)
        areas = uv_areas(texels)
        # The unmirrored side lies on top, and then the earlier triangle, so that one copy owns a whole island.
        rank = (areas > 0) + surface.faces.origin[self._faces] / np.float32(len(surface.corners))
        corners = np.dstack([texels, np.repeat(-rank[:, None], 3, 1) / 4]).reshape(-1, 3)
        self._rays = RayCaster(corners, np.arange(len(corners)).reshape(-1, 3))
        column, row = np.clip(texels.mean(1), 0, size - 1).astype(np.int32).T
        self._centres = row * self._width + column
        self._step = max(1, int(np.sqrt(np.abs(areas).sum() / max(len(faces), 1) / SAMPLES_PER_FACE)))

    def colours(self) -> Floats:
        """For each node, the sums of the linear RGB around it and of their weights."""
        pixels, step = self._texture.pixels[:: self._step, :: self._step], self._step

        def gather(band: slice) -> tuple[Indices, Floats, Floats]:
            hits = self._cast(np.arange(0, self._width, step), np.arange(band.start, band.stop)[:, None] * step)
            light = self._texture.encoding.decode(pixels[band].reshape(len(hits.is_hit), -1)[hits.is_hit])
            colour, alpha = np.split(light, [colour_channels(pixels)], axis=1)
            is_shown = np.isfinite(colour).all(1) & ((alpha > 0).all(1) | is_alpha_unused)
            rgb = np.broadcast_to(np.maximum(colour, 0), (len(colour), 3))
            return self._faces[hits.triangle[is_shown]], hits.weights[is_shown], rgb[is_shown]

        is_alpha_unused = not pixels[..., colour_channels(pixels) :].any()
        parts = parallel.each(gather, parallel.bands(*pixels.shape[:2]))
        face, weights, rgb = map(np.concatenate, zip(*parts, strict=True))
        nodes, rgb = self._surface.faces.nodes[face], np.column_stack([rgb, np.ones(len(rgb), np.float32)])
        return sum(sums(nodes[:, i], rgb * weights[:, i, None], self._surface.count) for i in range(3))  # type: ignore[return-value]

    def multiplied(self, gain: Floats, progress: Callable[[float], None]) -> Pixels:
        """The texture times a gain on the nodes, with its gutters padded from the islands."""
        shape, encoding = self._texture.pixels.shape, self._texture.encoding
        channels, pixels = colour_channels(self._texture.pixels), self._texture.pixels.reshape(-1, shape[2])
        result, is_covered = np.zeros(pixels.shape, pixels.dtype), np.zeros(len(pixels), bool)
        gain = gain if channels == 3 else gain.mean(1, keepdims=True)

        def multiply(texels: Indices, face: Indices, weights: Floats) -> None:
            values, factor = pixels.take(texels, 0), self._surface.at(gain, self._faces[face], weights)
            values[:, :channels] = encoding.encode(under_white(encoding.decode(values[:, :channels]), factor))
            result[texels], is_covered[texels] = values, True

        def multiply_band(band: slice) -> int:
            hits = self._cast(np.arange(self._width), np.arange(band.start, band.stop)[:, None])
            multiply(np.flatnonzero(hits.is_hit) + band.start * self._width, hits.triangle, hits.weights)
            return band.stop

        for row in parallel.results(multiply_band, parallel.bands(self._height, self._width)):
            progress(row / self._height)
        if not is_covered.any():
            return self._texture.pixels
        texels, nearest, is_filtered = padding.rings(is_covered.reshape(shape[:2]))
        result[texels], is_covered[texels[is_filtered]] = result[nearest], True
        margin = np.flatnonzero(is_filtered)
        margin = margin[padding.is_margin(pixels[texels[margin]], pixels[nearest[margin]], encoding)]
        hits = self._cast(*np.divmod(nearest[margin], self._width)[::-1])
        multiply(texels[margin], hits.triangle, hits.weights)
        slivers = np.flatnonzero(~is_covered[self._centres])  # islands too thin to cover the centre of any texel
        multiply(self._centres[slivers], slivers, np.full((len(slivers), 3), 1 / 3, np.float32))
        is_covered[texels] = True
        return inpaint(result.reshape(shape), encoding, is_covered.reshape(shape[:2]))

    def _cast(self, columns: Indices, rows: Indices) -> Hits:
        """At the centres of these texels, whose coordinates are broadcast together."""
        origins = np.full((*np.broadcast_shapes(columns.shape, rows.shape), 3), 0.1, np.float32)
        origins[..., 0], origins[..., 1] = columns + 0.5, rows + 0.5
        return self._rays.cast(origins.reshape(-1, 3), DOWN)


def under_white(colours: Floats, factor: Floats) -> Floats:
    """Their product, with all channels lowered alike where one would pass white: clipping would shift the hue."""
    colours = np.nan_to_num(colours, posinf=0, neginf=0)
    product = colours * factor
    ceiling = np.maximum(brightest_channel(colours[None])[0], 1)
    return product / np.maximum(brightest_channel(product[None])[0] / ceiling, 1)[:, None]  # type: ignore[no-any-return]


def _wrapped(faces: Indices, texels: Floats, size: Floats) -> tuple[Indices, Floats]:
    """With a copy of each face that hangs over the texture's edge, at the opposite edge."""
    for axis in (0, 1):
        shift = size * (np.arange(2) == axis)
        under, over = (texels[..., axis] < 0).any(1), (texels[..., axis] > size[axis]).any(1)
        faces = np.concatenate([faces, faces[under], faces[over]])
        texels = np.concatenate([texels, texels[under] + shift, texels[over] - shift])
    return faces, texels
