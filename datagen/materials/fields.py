"""The expression layer that families are written in: tileable fields over the unit square.

A field is an n × n array whose first row is y = 0. Lengths and heights are in widths of the square.
"""

from dataclasses import dataclass

import numpy as np

from ..mesh import Array

WARMER = np.array([1, 0, -1.3], np.float32)


def step(low: float | Array, high: float | Array, value: Array) -> Array:
    """Rise smoothly from 0 at `low` to 1 at `high`."""
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def dome(distance: Array, radius: float | Array) -> Array:
    """A rounded shoulder: 0 at an edge, 1 from `radius` inside it."""
    return np.sqrt(1 - (1 - np.clip(distance / radius, 0, 1)) ** 2)


def mix(under: Array, over: Array, cover: Array) -> Array:
    """Lay one colour, or field of colours, over another."""
    return under + (over - under) * cover[..., None]


def shade(colour: Array, amount: Array) -> Array:
    """Make a colour lighter or darker by a factor of e to the `amount`."""
    return colour * np.exp(amount)[..., None]


def linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb(light: Array) -> Array:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light.clip(0) ** (1 / 2.4) - 0.055)


def sample(field: Array, x: Array, y: Array) -> Array:
    """Read a repeating field between its samples."""
    rows, columns = field.shape
    x, y = x * columns - 0.5, y * rows - 0.5
    left, low = np.floor(x), np.floor(y)
    u, v = x - left, y - low
    i, j = low.astype(int) % rows, left.astype(int) % columns
    k, m = (i + 1) % rows, (j + 1) % columns
    return (field[i, j] * (1 - u) + field[i, m] * u) * (1 - v) + (field[k, j] * (1 - u) + field[k, m] * u) * v


def _radius(shape: tuple[int, ...], stretch: float = 1) -> Array:
    """Each bin's frequency in a real FFT, in cycles per square."""
    return np.hypot(np.fft.fftfreq(shape[0], 1 / shape[0])[:, None] * stretch, np.fft.rfftfreq(shape[1], 1 / shape[1]))


def blur(field: Array, sigma: float) -> Array:
    return np.fft.irfft2(np.fft.rfft2(field) * np.exp(-2 * (np.pi * sigma * _radius(field.shape)) ** 2), field.shape)


@dataclass
class Cells:
    """The square cut into pieces: stones, bricks, flakes."""

    index: Array  # which piece a point is in
    edge: Array  # distance to the piece's edge
    dx: Array  # offset from the piece's centre
    dy: Array
    size: float  # a piece's typical short side
    rng: np.random.Generator

    def each(self) -> Array:
        """A standard normal value for each piece."""
        return self.rng.standard_normal(self.index.max() + 1)[self.index]

    def tilt(self, slope: float) -> Array:
        return (self.dx * self.each() + self.dy * self.each()) * slope

    def tinted(self, colour: Array, spread: float, hue: float = 0.04) -> Array:
        count = self.index.max() + 1
        tints = np.exp(self.rng.normal(0, spread, (count, 1)) + self.rng.normal(0, hue, (count, 1)) * [1, 0, -1.3])
        return colour * tints[self.index]


class Canvas:
    """Draws a family's random parameters and fields."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self.size, self.rng = size, rng
        self.y, self.x = (np.mgrid[:size, :size].astype(np.float32) + 0.5) / size

    def vary(self, default: float, spread: float = 0.3) -> float:
        """A positive parameter whose logarithm is Gaussian around the default's, cut at two deviations."""
        return float(default * np.exp(spread * np.clip(self.rng.standard_normal(), -2, 2)))

    def count(self, default: float, spread: float = 0.4) -> int:
        return max(2, round(self.vary(default, spread)))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def colour(self, *choices: str, spread: float = 0.25) -> Array:
        """A linear colour near one of some sRGB hex codes."""
        base = linear(np.array(list(bytes.fromhex(self.rng.choice(choices)))) / 255)
        return base * self.vary(1, spread) * np.exp(self.rng.normal(0, spread / 8, 3))

    def any_colour(self) -> Array:
        """Paint or ink: any lightness, mostly muted, sometimes vivid."""
        vivid = self.rng.choice([0.02, 0.08, 0.3])
        return linear(np.clip(self.rng.uniform(0.08, 0.95) + self.rng.normal(0, vivid, 3), 0.04, 0.96))

    def noise(self, frequency: float, rough: float = 0.5, stretch: float = 1) -> Array:
        """Fractal noise of unit deviation, `frequency` bumps across. `stretch` draws it out along y."""
        radius = _radius(self.x.shape, stretch) / (0.65 * frequency)
        spectrum = radius / (1 + radius**2) ** (2.3 - 1.4 * rough)
        white = self.rng.standard_normal((*radius.shape, 2), np.float32).view(np.complex64)[..., 0]
        field = np.fft.irfft2(white * spectrum, self.x.shape).astype(np.float32)
        return field / field.std()

    def patches(self, frequency: float, share: float, soft: float = 0.1, rough: float = 0.7) -> Array:
        """A mask of irregular patches that cover `share` of the square."""
        field = self.noise(frequency, rough)
        level = np.quantile(field[::4, ::4], 1 - min(share, 1))
        return step(level - soft, level + soft, field)

    def mottled(self, colour: Array, amount: float = 0.15, grain: float = 0.1) -> Array:
        """A colour with the blotches, drift of hue and speckle of a natural material."""
        blotches = self.noise(self.vary(8, 0.7), 0.88) * self.vary(amount, 0.4)
        speckle = self.noise(self.vary(130, 0.4), 0.8) * self.vary(grain, 0.5)
        hue = self.noise(self.vary(10, 0.7), 0.9)[..., None] * self.vary(amount / 4, 0.5) * WARMER
        return colour * np.exp((blotches + speckle)[..., None] + hue)

    def wobbled(self, amount: float, frequency: float, rough: float = 0.5) -> tuple[Array, Array]:
        """The coordinates x and y, pushed about by noise."""
        return self.x + self.noise(frequency, rough) * amount, self.y + self.noise(frequency, rough) * amount

    def cells(self, across: int, down: int = 0, jitter: float = 0.9, wobble: float = 0.04, round_: float = 0) -> Cells:
        """Voronoi pieces. `wobble` bends their edges and `round_` wears their corners, in piece sizes."""
        down = down or across
        x, y = self.wobbled(wobble / across, across * 1.2, 0.6)
        x, y = x * across, y * down
        column, row = np.floor(x).astype(np.int32), np.floor(y).astype(np.int32)
        seeds = (0.5 + jitter * (self.rng.random((2, across * down)) - 0.5)).astype(np.float32)
        near = np.mgrid[-1:2, -1:2].astype(np.int8).reshape(2, 9, 1, 1)
        index = (row + near[0]) % down * across + (column + near[1]) % across
        dx = (x - np.floor(x)) - near[1] - seeds[0][index]
        dy = (y - np.floor(y)) - near[0] - seeds[1][index]
        square = dx**2 + dy**2
        own = square.argmin(0)[None]
        own_dx, own_dy, own_square, own_index = (np.take_along_axis(a, own, 0)[0] for a in (dx, dy, square, index))
        edges = (square - own_square) / (2 * np.hypot(dx - own_dx, dy - own_dy) + 1e-9)
        np.put_along_axis(edges, own, 9, 0)
        edge = -round_ * np.log(np.exp(-edges / round_).sum(0) + 1e-30) if round_ else edges.min(0)
        return Cells(own_index, edge / across, own_dx / across, own_dy / down, 1 / across, self.rng)

    def courses(self, across: int, down: int, bond: float = 0.5, uneven: float = 0, wobble: float = 0.01) -> Cells:
        """Rectangles laid in rows, each shifted by `bond`. `uneven` (0 to 1) varies their lengths and shifts."""
        size = 1 / max(across, down)
        x, y = self.wobbled(wobble * size, 1.5 / size, 0.7)
        row = np.floor(y * down).astype(int) % down
        x = x * across + (np.arange(down) * bond + uneven * self.rng.random(down))[row]
        joints = self.rng.uniform(-0.35, 0.35, (down, across)) * uneven
        column = np.round(x).astype(int)
        column -= x < column + joints[row, column % across]
        left, right = (at + joints[row, at % across] for at in (column, column + 1))
        dx, dy = (x - (left + right) / 2) / across, (y * down % 1 - 0.5) / down
        edge = np.minimum((right - left) / across / 2 - np.abs(dx), 0.5 / down - np.abs(dy))
        return Cells(row * across + column % across, edge, dx, dy, size, self.rng)
