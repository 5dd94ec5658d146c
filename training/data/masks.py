"""Masks for shadows, for borders between materials, and for paint."""

import string

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from datagen.materials import art
from datagen.materials.fields import Canvas

SIZE = 384
CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2

Outline = NDArray[np.complex128]
"""A polygon's points in the unit square."""

Mask = NDArray[np.uint8]
"""1 × SIZE × SIZE."""


def _spot(rng: np.random.Generator) -> complex:
    return complex(*rng.uniform(0.1, 0.9, 2))


def _turn(rng: np.random.Generator) -> complex:
    return np.exp(2j * np.pi * rng.random())


def _wall(rng: np.random.Generator) -> list[Outline]:
    """A straight, stepped or ragged edge, with all to one side of it covered."""
    along = np.linspace(-1.5, 1.5, 120)
    edge = np.cumsum(rng.normal(0, rng.choice([0, 0, 0.004, 0.02]), 120))
    edge += np.abs(along) * rng.normal(0, 0.6) * (rng.random() < 0.4) + (along > 0.2) * rng.choice([0, 0, 0.15])
    return [np.append(along + 1j * (edge - edge[60]), [3j + 1.5, 3j - 1.5]) * _turn(rng) + _spot(rng)]


def _bars(rng: np.random.Generator) -> list[Outline]:
    """Poles, railings or branches."""
    direction, spread, width = _turn(rng), rng.choice([0, 0.1, 1]), np.exp(rng.uniform(-4.3, -1.6))
    bar = CORNERS.real * rng.uniform(0.6, 3) + 1j * CORNERS.imag * width
    count = rng.integers(1, min(12, 2 + 0.3 / width))
    return [bar * direction * np.exp(1j * rng.normal(0, spread)) + _spot(rng) for _ in range(count)]


def _figure(rng: np.random.Generator) -> list[Outline]:
    """A chain of ovals and boxes: people, signs, bags, vehicles."""
    outlines, at, direction, size = [], _spot(rng), _turn(rng), rng.uniform(0.1, 0.4)
    for _ in range(rng.integers(1, 7)):
        part = CORNERS if rng.random() < 0.35 else np.exp(np.linspace(0, 2j * np.pi, 40)) / 2
        length, width = size * np.exp(rng.normal([0.2, -0.3], 0.45))
        outlines.append((part.real * length + 1j * part.imag * width) * direction + at)
        at, direction = at + direction * length * 0.55, direction * np.exp(1j * rng.normal(0, 0.5))
    return outlines


def _person(rng: np.random.Generator) -> list[Outline]:
    """Whoever holds the camera, or stands beside it: stretched, and reaching in from outside the picture."""
    oval = np.exp(np.linspace(0, 2j * np.pi, 30)) / 2
    limb = np.sign(oval.real) * np.abs(2 * oval.real) ** 0.4 / 2 + 0.5 + 1j * oval.imag
    parts = [oval.real * 0.14 + 0.11j * oval.imag, 0.03 + limb.real * 0.1 + 0.06j * limb.imag]
    girth = rng.uniform(0.18, 0.3)
    parts.append(0.09 + limb.real * 0.45 + 1j * girth * np.tanh(5 * limb.imag) / 2)
    for side in (-1j, 1j):
        shoulder, (upper, lower) = (
            0.13 + side * girth * 0.42,
            np.exp(side * np.cumsum(rng.normal([0.5, 0], [0.6, 1.2]))),
        )
        arm = limb.real * 0.2 + 0.06j * limb.imag
        parts += [shoulder + arm * upper, shoulder + 0.17 * upper + arm * lower]
        parts.append(0.42 + side * girth / 4 + (limb.real * 2 + 0.12j * limb.imag) * np.exp(side * rng.uniform(0, 0.2)))
    size, stretch, direction, head = rng.uniform(0.6, 1.8), np.exp(rng.normal(0.1, 0.3)), _turn(rng), _spot(rng)
    return [(part.real * stretch + 1j * part.imag) * size * direction + head - 0.15 * direction for part in parts]


def _foliage(rng: np.random.Generator) -> list[Outline]:
    leaf, reach = np.exp(rng.uniform(-4.4, -2.8)), rng.uniform(0.04, 0.12)
    clumps = rng.uniform(-0.1, 1.1, (rng.integers(4, 22), 2)) @ [1, 1j]
    count = int(np.clip(len(clumps) * rng.uniform(1, 4) * (reach / leaf) ** 2, 10, 900))
    oval = np.exp(np.linspace(0, 2j * np.pi, 8, endpoint=False))
    turns = np.exp(rng.normal(0, 0.3, (count, 1)) + 2j * np.pi * rng.random((count, 1)))
    centres = rng.choice(clumps, (count, 1)) + rng.normal(0, reach, (count, 1, 2)) @ [1, 1j]
    return list((oval.real + 0.6j * oval.imag) * leaf * turns + centres)


def _sprigs(rng: np.random.Generator) -> list[Outline]:
    """Drawn plants: the outlines of a shadow, but in ink."""
    along, size, slim = np.linspace(0, 1, 7), np.exp(rng.uniform(-3.4, -1.9)), rng.uniform(0.06, 0.3)
    side = along + 1j * slim * np.sin(np.pi * along)
    leaf, outlines = np.append(side, side[::-1].conj()), []
    for _ in range(int(rng.uniform(0.1, 0.5) / size**2 / slim / 5) + 1):
        spot, heading = complex(*rng.random(2)), _turn(rng)
        outlines += [leaf * size * rng.uniform(0.5, 1.3) * heading * np.exp(1j * rng.normal()) + spot for _ in range(4)]
        if rng.random() < 0.2:
            outlines.append((CORNERS.real * 5 + 0.08j * CORNERS.imag) * size * heading + spot)
    return outlines


def _drawn(outlines: list[Outline], blur: float) -> Image.Image:
    image = Image.new("L", (2 * SIZE, 2 * SIZE))
    pen = ImageDraw.Draw(image)
    for outline in outlines:
        pen.polygon((outline * 2 * SIZE).view(float).tolist(), 255)
    return image.reduce(2).filter(ImageFilter.GaussianBlur(blur))


def shadow(seed: tuple[int, int]) -> Mask:
    """White where the sun is hidden, with edges that soften towards one side. At least a quarter stays lit."""
    rng = np.random.default_rng([0, *seed])
    kinds = [_wall, _wall, _bars, _figure, _figure, _person, _person, _foliage, _foliage, _foliage]
    outlines = [outline for kind in rng.choice(len(kinds), rng.choice([1, 1, 1, 2])) for outline in kinds[kind](rng)]
    sharp = _drawn(outlines, float(np.exp(rng.uniform(-1.2, 1.8))))
    soft = sharp.filter(ImageFilter.GaussianBlur(float(np.exp(rng.uniform(-0.5, 1.6)))))
    mask = np.array(Image.composite(sharp, soft, Image.linear_gradient("L").resize(sharp.size)))[None]
    return 255 - mask if mask.mean() > 184 else mask


def region(seed: tuple[int, int]) -> Mask:
    rng = np.random.default_rng([1, *seed])
    return np.array(_drawn([_wall, _wall, _wall, _bars, _figure][rng.integers(5)](rng), 0.3))[None]


def wash(seed: tuple[int, int]) -> Mask:
    """A soft cloud of thinned ink."""
    rng = np.random.default_rng([2, *seed])
    cloud = Canvas(SIZE, rng).noise(rng.uniform(1.5, 7), rng.uniform(0, 0.8))
    return ((cloud * 0.5 + 0.3).clip(0, 1) * 255).astype(np.uint8)[None]


def mark(seed: tuple[int, int]) -> Mask:
    """Lettering, strokes or a pattern."""
    rng = np.random.default_rng([3, *seed])
    kind = rng.random()
    if kind < 0.15:
        return np.array(_drawn(_sprigs(rng), 0.2))[None]
    if kind < 0.85:
        return (art.mark(Canvas(SIZE, rng)) * 255).astype(np.uint8)[None]
    height, image = int(np.exp(rng.uniform(2.4, 4.6))), Image.new("L", (SIZE, SIZE))
    letters = list(rng.choice([string.ascii_lowercase, string.ascii_uppercase + string.digits]) + "   ")
    text = "\n".join("".join(rng.choice(letters, 3 * SIZE // height)) for _ in range(SIZE // height + 1))
    bold = int(rng.uniform(0, height / 14))
    ImageDraw.Draw(image).text((0, 0), text, 255, ImageFont.load_default(height), stroke_width=bold)
    return np.array(image)[None]


# Drawing a mask takes longer than using it, so a stock is reused. Each kind has so many for each unit of `stock`.
KINDS = {"shadow": (shadow, 4), "region": (region, 1), "wash": (wash, 1), "mark": (mark, 2)}
