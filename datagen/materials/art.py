"""Flat marks and pictures: dark things that are not shadows."""

from collections.abc import Callable

import numpy as np

from ..mesh import Array
from .fields import Canvas, blur, mix, shade, step


def strokes(c: Canvas, paths: Array, width: float) -> Array:
    """Ink along paths, given as rows of closely spaced complex points."""
    width = max(width, 0.9 / c.size)
    ink = np.zeros((c.size, c.size))
    rows, columns = ((axis[:, 1:] * c.size).astype(int) % c.size for axis in (paths.imag, paths.real))
    np.add.at(ink, (rows, columns), np.abs(np.diff(paths)) * c.size**2)
    sigma = width / 2
    soft = min(0.45, 0.5 / (sigma * c.size))
    return step(0.55 - soft, 0.55 + soft, blur(ink, sigma) * sigma * np.sqrt(2 * np.pi))


def lettering(c: Canvas) -> Array:
    """Lines of made-up letters, from small print to signs."""
    lines = c.count(10, 0.6)
    height = 0.65 / lines
    y, x = np.meshgrid(np.arange(lines) / lines, np.arange(0, 1, height * c.vary(0.85, 0.2)))
    origins = np.repeat((x + 1j * y)[c.rng.random(x.shape) < 0.82], 3)[:, None]
    a, b, bend = c.rng.integers(0, 3, (3, len(origins), 1, 2)) @ np.array([0.3, 0.5j]) * height
    bend = np.where(c.rng.random(a.shape) < 0.5, bend, (a + b) / 2)
    t = np.linspace(0, 1, int(height * c.size * 2) + 3)
    return strokes(c, origins + (1 - t) ** 2 * a + 2 * t * (1 - t) * bend + t**2 * b, height * c.vary(0.12, 0.35))


def curls(c: Canvas) -> Array:
    """Brush lines, scribbles and spirals."""
    count, t = c.count(25, 0.8), np.linspace(0, 1, 500)
    heading, turn, tighten, wave = c.rng.standard_normal((4, count, 1))
    angle = heading * c.rng.choice([0.1, 3]) + c.vary(3, 1.0) * (
        turn * t + 2 * tighten * t**3 + wave * np.sin(9 * t) / 5
    )
    paths = np.cumsum(np.exp(1j * angle), 1) / len(t) * min(c.vary(0.4, 0.5), 0.9)
    return strokes(c, paths + c.rng.random((count, 1, 2)) @ [1, 1j], c.vary(0.045, 0.6) / np.sqrt(count))


def _inside(c: Canvas, field: Array) -> Array:
    """Where a field is positive, with an edge one pixel wide."""
    slope = np.hypot(*np.gradient(field)) + 1e-9
    return np.clip(field / slope + 0.5, 0, 1)


def stripes(c: Canvas) -> Array:
    x, y = c.wobbled(c.rng.choice([0, 0, 0.004, 0.03]), c.vary(3), 0.1)
    across, down = np.round(c.vary(8, 0.8) * c.rng.standard_normal(2) * [1, c.chance(0.6)])
    return _inside(c, np.sin(2 * np.pi * (x * across + y * down + 0.1)) - c.rng.uniform(-0.3, 0.9))


def dots(c: Canvas) -> Array:
    cells = c.cells(c.count(14, 0.7), jitter=c.rng.choice([0.01, 0.8]), wobble=0)
    radius = cells.size * c.vary(0.25) * np.exp(cells.each() * c.rng.choice([0, 0.3]))
    return step(-0.7 / c.size, 0.7 / c.size, radius - np.hypot(cells.dx, cells.dy))


def blots(c: Canvas) -> Array:
    return _inside(c, c.noise(c.vary(5, 0.8), c.rng.uniform(-0.3, 0.6), c.vary(1, 0.5)) - c.rng.uniform(0, 1.3))


def contours(c: Canvas) -> Array:
    return _inside(
        c, np.sin(c.noise(c.vary(3, 0.5), c.rng.uniform(-0.5, 0.2)) * c.vary(5, 0.5)) - c.rng.uniform(0, 0.9)
    )


def blocks(c: Canvas) -> Array:
    """Polygons or rectangles: some filled, or all outlined."""
    count = c.count(5, 0.7)
    cells = c.cells(count, wobble=0) if c.chance(0.4) else c.courses(count, c.count(count), c.rng.random(), 1, 0)
    inner = step(-0.7 / c.size, 0.7 / c.size, cells.edge - cells.size * c.vary(0.04, 0.6))
    return 1 - inner if c.chance(0.3) else inner * (cells.each() > c.rng.uniform(-0.5, 1))


MARKS: list[Callable[[Canvas], Array]] = [lettering, lettering, curls, curls, stripes, dots, blots, contours, blocks]


def mark(c: Canvas) -> Array:
    """A mask of any kind of mark."""
    return MARKS[c.rng.integers(len(MARKS))](c).astype(np.float32)


def ink(c: Canvas) -> Array:
    return c.colour("1c1c1e", "303030", "20283a", "3a2a20", "505050", spread=0.5) if c.chance(0.5) else c.any_colour()


def picture(c: Canvas) -> Array:
    """A print: layers of ink and wash on paper."""
    paper = c.colour("e8e4da", "d8c8a0", "c8c8c8", spread=0.12) if c.chance(0.6) else c.any_colour()
    result = c.mottled(paper, c.vary(0.03, 0.6), c.vary(0.02, 0.6))
    for layer in reversed(range(c.count(3, 0.5) - 1)):
        cover = mark(c) if layer == 0 or c.chance(0.5) else blots(c)
        if c.chance(0.5):
            cover = cover * c.patches(c.vary(3), c.rng.uniform(0.3, 0.8), c.rng.choice([0.02, 0.4]), 0.2)
        colour = ink(c) if layer == 0 else c.any_colour()
        result = mix(result, shade(colour, c.noise(c.vary(30, 1), 0.9) * c.vary(0.07, 0.8)), cover)
    return result.clip(0.004, 0.9)
