"""Loose things as real geometry, for the gaps and overhangs that a height map cannot hold."""

import numpy as np

from ..mesh import Array, Mesh, sheets
from .fields import Canvas

MARGIN = 0.1  # heaps reach this far past the square, so that its edge is shaded like its middle
MOST_POINTS = 300_000


def tints(c: Canvas, colours: list[Array], spread: float, count: int = 512) -> Array:
    """A table of colours for the things in one heap."""
    chosen = np.array(colours)[c.rng.integers(len(colours), size=count)]
    return chosen * np.exp(c.rng.normal(0, spread, (count, 1)) + c.rng.normal(0, spread / 4, (count, 1)) * [1, 0, -1.3])


def stones(c: Canvas, radius: float, cover: float, colours: Array, angular: bool = False, depth: float = 2) -> Mesh:
    """Pebbles or broken rock. `cover` is how many times over they hide the ground; `depth` is in radii."""
    rings = int(np.clip(radius * c.size * 0.9, 5, 24))
    centres, sizes = _packed(c, radius, _count(cover, np.pi * radius**2, 2 * rings**2), depth)
    _, _, ball = _sphere(rings)
    # Each stone is the ball cut by random planes, sharply or with worn edges.
    planes = c.rng.standard_normal((len(sizes), 14, 3))
    planes *= c.rng.uniform(1, 1.5, (len(sizes), 14, 1)) / np.linalg.norm(planes, axis=2, keepdims=True)
    sharp = 24 if angular else 4
    cuts = np.maximum(np.einsum("rck,npk->nrcp", ball, planes), 0)
    reach = 1.25 * (0.75**sharp + (cuts**sharp).sum(-1)) ** (-1 / sharp) * (1 if angular else 1.15)
    axes = np.exp(c.rng.normal(0, 0.15, (len(sizes), 1, 1, 3))) * [1.15, 0.9, 0.65]
    shapes = ball * reach[..., None] * axes * sizes[:, None, None, None]
    return _placed(c, shapes, centres, 0.35, colours, c.vary(0.7, 0.2), smooth=not angular)


def fruit(c: Canvas, radius: float, cover: float, colours: list[Array]) -> Mesh:
    """Smooth ovals, which may have lobes, and a dimple and a dark spot at the stalk."""
    rings = int(np.clip(radius * c.size * 0.9, 8, 20))
    centres, sizes = _packed(c, radius, _count(cover, np.pi * radius**2, 2 * rings**2), 3)
    tilt, turn, ball = _sphere(rings)
    lobes = c.rng.choice([0, 0.12]) * np.abs(np.sin(turn * c.rng.integers(3, 8) / 2)) * np.sin(tilt)
    reach = 1 + lobes - c.rng.choice([0, 0.35]) * np.exp(-((tilt / 0.4) ** 2))
    shapes = ball * reach[..., None] * [c.vary(1.15, 0.25), 0.92, 0.85] * sizes[:, None, None, None]
    spot = 1 - c.rng.choice([0, 0.8]) * (tilt < 0.25)
    return _placed(c, shapes, centres, 0.6, tints(c, colours, c.vary(0.08)), c.rng.uniform(0.18, 0.6), marks=spot)


def leaves(c: Canvas, length: float, cover: float, colours: Array, depth: float, hanging: bool = False) -> Mesh:
    """Folded, curled, pointed leaves, in a layer `depth` lengths thick. Hanging ones point the same way."""
    count = _count(cover, length**2 * 0.4, 13 * 5)
    along, across = np.meshgrid(np.linspace(0, 1, 13), np.linspace(-1, 1, 5), indexing="ij")
    outline = np.sin(np.pi * along ** c.vary(0.7, 0.25)) ** 0.8 * c.vary(0.32) + 0.004
    outline = outline * (1 + c.rng.choice([0, 0.3]) * np.cos(along * 6 * np.pi))
    fold, curl, twist = c.rng.normal(0, 0.45, (3, count, 1, 1))
    x, y = along - 0.5, across * outline
    shapes = np.stack(np.broadcast_arrays(x, y, fold * np.abs(y) + curl * x**2 + 2 * twist * x * y), -1)
    shapes = shapes * length * np.exp(c.rng.normal(0, 0.25, (count, 1, 1, 1)))
    veins = 1 + c.rng.uniform(-0.2, 0.35) * (across == 0)
    centres = _scattered(c, count, length * depth)
    return _placed(c, shapes, centres, 0.35, colours, c.vary(0.55, 0.2), 0.5 if hanging else np.pi, marks=veins)


def twigs(c: Canvas, length: float, radius: float, cover: float, colours: Array, spread: float = np.pi) -> Mesh:
    """Bent rods: twigs, needles, straw. `spread` is how far their directions differ, in radians."""
    count = _count(cover, 2 * length * radius, 6 * 6)
    along, turn = np.meshgrid(np.linspace(-0.5, 0.5, 6), np.linspace(0, 2 * np.pi, 6), indexing="ij")
    bend, long, thick = c.rng.normal(0, 0.35, (3, count, 1, 1))
    rod = radius * np.exp(thick) * (1 - 0.5 * along) * (np.abs(along) < 0.5).clip(0.5)
    x = along * length * np.exp(long)
    shapes = np.stack([x, bend * x * along + rod * np.cos(turn), rod * np.sin(turn)], -1)
    return _placed(c, shapes, _scattered(c, count, radius * (2 + 4 * cover)), 0.08, colours, 0.7, spread)


def blades(c: Canvas, length: float, width: float, cover: float, colours: Array) -> Mesh:
    """Grass: tapering blades that rise in tufts and bend over."""
    count = _count(cover, length * width * 0.5, 5 * 2)
    along, across = np.meshgrid(np.linspace(0, 1, 5), [-0.5, 0.5], indexing="ij")
    lean, long = c.rng.uniform(0.2, 1, (count, 1, 1)), length * np.exp(c.rng.normal(0, 0.3, (count, 1, 1)))
    x, z = long * lean * along**1.5, long * along * (1 - 0.65 * lean * along)
    shapes = np.stack(np.broadcast_arrays(x, across * width * (1.05 - along**2), z), -1)
    tufts = _scattered(c, count // c.count(12, 0.8) + 1, 0)
    roots = tufts[c.rng.integers(len(tufts), size=count)] + c.rng.normal(0, length / 6, (count, 3)) * [1, 1, 0]
    return _placed(c, shapes, roots, 0.2, colours, 0.55)


def _sphere(rings: int) -> tuple[Array, Array, Array]:
    """A grid over the unit sphere: its angles from the pole and round it, and its points."""
    tilt, turn = np.meshgrid(np.linspace(np.pi, 0, rings), np.linspace(0, 2 * np.pi, 2 * rings), indexing="ij")
    return tilt, turn, np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], -1)


def _count(cover: float, area: float, points: int) -> int:
    return int(np.clip(cover * (1 + 2 * MARGIN) ** 2 / area, 1, MOST_POINTS // points))


def _scattered(c: Canvas, count: int, depth: float) -> Array:
    return c.rng.uniform([-MARGIN, -MARGIN, 0], [1 + MARGIN, 1 + MARGIN, depth], (count, 3))


def _packed(c: Canvas, radius: float, count: int, depth: float) -> tuple[Array, Array]:
    """Drop each stone into the lowest of a few spots, so that they rest on each other and hardly intersect."""
    sizes = radius * np.exp(c.rng.normal(0, c.vary(0.25), count).clip(-0.8, 0.8))
    cell = radius / 2
    top = np.zeros((int((1 + 2 * MARGIN) / cell) + 1,) * 2)
    centres = np.empty((count, 3))
    for number, (size, spots) in enumerate(zip(sizes, _scattered(c, count * 6, 0).reshape(count, 6, 3), strict=True)):
        reach = round(0.7 * size / cell)
        places = ((spots[:, :2] + MARGIN) / cell).astype(int).tolist()
        under = [top[max(i - reach, 0) : i + reach + 1, max(j - reach, 0) : j + reach + 1] for i, j in places]
        floors = [patch.max() for patch in under]
        best = floors.index(min(floors))
        centres[number] = *spots[best, :2], min(floors[best], depth * radius) + 0.3 * size
        under[best][:] = np.maximum(under[best], centres[number, 2] + 0.35 * size)
    return centres, sizes


def _placed(
    c: Canvas,
    shapes: Array,
    centres: Array,
    tip: float,
    colours: Array,
    roughness: float,
    spread: float = np.pi,
    smooth: bool = True,
    marks: Array | float = 1.0,
) -> Mesh:
    """Tip, turn, move and colour each shape."""
    count = len(shapes)
    points = shapes.astype(np.float32)
    angles = (*c.rng.normal(0, tip, (2, count, 1, 1)), c.rng.uniform(-spread, spread, (count, 1, 1)))
    for (a, b), angle in zip(((1, 2), (2, 0), (0, 1)), angles, strict=True):
        turned = (points[..., a] + 1j * points[..., b]) * np.exp(1j * angle)
        points[..., a], points[..., b] = turned.real, turned.imag
    tint = np.full((*shapes.shape[:3], 4), min(roughness, 1), float)
    tint[..., :3] = colours[c.rng.integers(len(colours), size=count), None, None] * np.asarray(marks)[..., None]
    uv = shapes[..., :2] + 0.4 * shapes[..., 2:] + c.rng.random((count, 1, 1, 2))
    texture = np.dstack([c.mottled(np.ones(3), 0.13, 0.1), np.ones_like(c.x)])
    return sheets(points + centres[:, None, None], tint, uv, texture, smooth)
