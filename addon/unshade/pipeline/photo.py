"""A photo as the networks see it. It stays in its stored type, and is decoded a window at a time."""

from functools import cached_property
from itertools import cycle

import numpy as np

from ..imaging import parallel, resample
from ..imaging.atlas import atlas_background
from ..imaging.colour import BLACK, Planes
from ..imaging.encoding import Encoding, Pixels, Region, brightest_channel, colour_channels
from ..imaging.inpaint import inpaint
from .log_gain import exposure_of, logarithm

BRIGHTEST = 1e20  # a float past this counts as infinite, since sums of such floats overflow
FIREFLY = 16  # times the brightness that 99% of a float photo stays under
SAMPLES = 400  # statistics are taken from about this many pixels, squared


class Photo:
    """All that is not surface is inpainted: transparent and broken pixels, and an atlas's background."""

    def __init__(self, pixels: Pixels, encoding: Encoding) -> None:
        self.shape = height, width = pixels.shape[0], pixels.shape[1]
        self.original, self.encoding = pixels, encoding
        colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
        valid = np.ones(self.shape, bool)
        if (opaque := alpha > 0).any():  # an alpha that is 0 everywhere is an unused channel, as in many TGA files
            valid = opaque[..., 0]

        def peak_of(rows: slice) -> float:
            """Also marks the broken pixels."""
            light = encoding.decode(colour[rows])
            valid[rows] &= brightest_channel(np.abs(light)) < BRIGHTEST
            return float(brightest_channel(light).max(initial=1, where=valid[rows]))

        self.peak = max(parallel.each(peak_of, parallel.bands(height, width))) if encoding.is_float else 1.0
        """The brightest surface, or 1 if that is more."""
        if (background := atlas_background(colour, encoding, valid)) is not None:
            valid &= ~background
        self.valid: Region | None = valid if valid.any() and not valid.all() else None
        """Where the surface is; None for everywhere."""
        self.pixels = colour if valid.all() else inpaint(colour, encoding, valid)

        step = int(np.sqrt(height * width) / SAMPLES) | 1  # odd, so that it does not lock on to JPEG's blocks
        sample, shown = np.maximum(encoding.decode(self.pixels[::step, ::step]), 0), valid[::step, ::step]
        # One firefly would otherwise light up its whole neighbourhood in the reduced copies.
        self._limit = max(1, FIREFLY * float(np.quantile(sample, 0.99))) if self.peak > 1 else 1
        sample = np.minimum(sample[shown] if shown.any() and not shown.all() else sample, self._limit)
        self.exposure = max(float(exposure_of(sample, dtype=np.float64)), BLACK)
        """The typical brightness. The networks see the photo divided by it, so that exposure does not matter."""

    def ceiling(self, target: Encoding) -> float:
        """The brightest that an albedo may be in this encoding."""
        return self.peak if target.is_float else 1

    def is_one_colour(self) -> bool:
        first = self.window(range(1), range(1))
        rows, columns = (range(side) for side in self.shape)
        bands = (self.window(rows[band], columns) for band in parallel.bands(*self.shape))
        return all(np.allclose(band, first, rtol=1e-5, atol=0) for band in bands)

    def window(self, rows: range, columns: range, periodic: bool = False) -> Planes:
        """Red, green and blue in linear light."""
        light = self.encoding.decode(np.moveaxis(resample.window(self.pixels, rows, columns, periodic), 2, 0))
        if self.encoding.is_float:
            np.clip(light, 0, self._limit, out=light)
        return light if len(light) == 3 else light.repeat(3, 0)

    def log_window(self, rows: range, columns: range, periodic: bool, out: Planes) -> None:
        """The `window` as the networks take it."""
        if self.encoding.is_float:
            out[:] = logarithm(self.window(rows, columns, periodic), self.exposure)
            return
        samples = np.moveaxis(resample.window(self.pixels, rows, columns, periodic), 2, 0)
        for plane, channel in zip(out, cycle(samples)):
            self._logarithms.take(channel, out=plane, mode="wrap")

    @cached_property
    def _logarithms(self) -> Planes:
        """Of every value of an integer sample."""
        return logarithm(self.encoding.decode(np.arange(np.iinfo(self.encoding.dtype).max + 1)), self.exposure)

    def reduced(self, picture: Planes) -> "Photo":
        """A small copy, from a `resized` picture of it."""
        pixels, colours = resample.nearest(self.original, picture.shape[1:]), colour_channels(self.original)
        pixels[..., :colours] = np.moveaxis(self.encoding.encode(picture[:colours]), 0, 2)
        return Photo(pixels, self.encoding)

    def resized(self, shape: tuple[int, int], periodic: bool) -> Planes:
        """As `resample.resize` would make of the whole."""
        if shape == self.shape:
            return self.window(range(shape[0]), range(shape[1]))
        spacings = [side / count for side, count in zip(self.shape, shape, strict=True)]
        y, x = ((np.arange(count) + 0.5) * spacing for count, spacing in zip(shape, spacings, strict=True))
        radius, result = max(1, *spacings), np.empty((3, *shape), np.float32)

        def fill(band: slice) -> None:
            rows = range(int(y[band][0] - radius - 1), int(y[band][-1] + radius + 1))
            strip = self.window(rows, range(self.shape[1]), periodic)
            result[:, band] = resample.interpolate(strip, y[band] - rows.start, x, periodic, radius, axis=1)

        parallel.each(fill, parallel.bands(*shape, max(parallel.BAND // 4, 12 * shape[1])))
        return result
