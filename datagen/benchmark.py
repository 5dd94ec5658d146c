"""Measure training pairs per CPU-hour, against building and rendering a fresh scene for each pair.

python -m datagen.benchmark --scenes 8 --size 128
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np

from . import commands, stage, surfaces
from .frames import read_frame
from .materials.families import FAMILIES
from .materials.fields import Canvas, srgb
from .mesh import Array
from .settings import Settings

DISTINCT = 10  # a pair counts if its photo is this far from every other of its scene, in RMS 8-bit sRGB levels
DRAWS = 100  # remixes tried for each scene
REFERENCE = 8  # noise is measured against a render with this many times the samples

Light: TypeAlias = tuple[int, Array | float, Array | float]  # which sun, its share, and where it gets through


@dataclass
class Tally:
    seconds: float = 0
    noise: list[float] = field(default_factory=list)  # one entry for each pair

    @property
    def rate(self) -> float:
        return len(self.noise) / self.seconds * 3600


def photo(frame: dict[str, Array], light: Light) -> Array:
    sun, share, gaps = light
    return _levels(frame[f"sun{sun}"] * gaps * share + frame["sky"] * (1 - share))


def _levels(image: Array) -> Array:
    return srgb(image.clip(0, 1)).astype(np.float32) * 255


def distance(a: Array, b: Array) -> float:
    return float(np.sqrt(np.mean((a - b) ** 2)))


def distinct(frame: dict[str, Array], lights: Iterable[Light]) -> list[Light]:
    kept: list[tuple[Light, Array]] = []
    for light in lights:
        candidate = photo(frame, light)
        if all(distance(candidate, other) >= DISTINCT for _, other in kept):
            kept.append((light, candidate))
    return [light for light, _ in kept]


def remixes(settings: Settings, c: Canvas, cast: float) -> Iterator[Light]:
    """Sun and sky in any balance from clear to overcast, with a chance `cast` of a shadow drawn on the sun's pass."""
    for draw in range(DRAWS):
        tint = c.rng.normal(0.2, 0.17) * np.array([-1, 0, 1])
        ambient = np.minimum(np.exp(c.rng.uniform(np.log(0.08), 0) + tint), 1)
        gaps = 1 - c.patches(c.vary(3), c.rng.uniform(0.1, 0.6), rough=0.4)[..., None] if c.chance(cast) else 1.0
        yield draw % settings.suns, 1 - ambient, gaps


def _rendered(render: Callable[..., None], settings: Settings, index: int) -> tuple[dict[str, Array], float]:
    """A frame, and the CPU seconds of all threads from the seed to the arrays."""
    start = time.process_time()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "frame.exr"
        render(surfaces.compose(settings, index)[0], path, settings.resolution, settings.samples)
        return read_frame(path), time.process_time() - start


def measure(settings: Settings, scenes: int) -> dict[str, Tally]:
    _rendered(stage.render, replace(settings, size=16, suns=1), 0)  # neither side pays for Blender's start
    tallies: dict[str, Tally] = defaultdict(Tally)
    fresh = tallies["a fresh scene and render for each pair"]
    for scene in range(scenes):
        index = scene * max(1, len(FAMILIES) // scenes)  # spread over the families
        share = surfaces.compose(settings, index)[0].sun_share
        single, single_seconds = _rendered(stage.render_together, settings, index)
        frame, seconds = _rendered(stage.render, settings, index)
        clean, _ = _rendered(stage.render, replace(settings, samples=settings.samples * REFERENCE), index)
        fresh.seconds += single_seconds
        fresh.noise.append(distance(_levels(single["image"]), _levels(clean["image"])))
        c = Canvas(settings.size, np.random.default_rng([settings.seed, index]))
        ways: dict[str, Iterable[Light]] = {
            "frames, one pair each": [(0, share, 1.0)],
            "frames, a pair for each sun": [(sun, share or 0.7, 1.0) for sun in range(settings.suns)],
            "+ sun and sky rebalanced": remixes(settings, c, cast=0),
            "+ shadows drawn on the sun's pass": remixes(settings, c, cast=0.4),
        }
        for name, lights in ways.items():
            start = time.process_time()
            kept = distinct(frame, lights)
            tallies[name].seconds += seconds + time.process_time() - start
            tallies[name].noise += [distance(photo(frame, light), photo(clean, light)) for light in kept]
    return tallies


def main(arguments: list[str] | None = None) -> None:
    parser = commands.new_parser("python -m datagen.benchmark", __doc__)
    parser.add_argument("--scenes", type=commands.positive, default=8, help="default: %(default)s")
    for name, default in (("size", 128), ("suns", Settings.suns), ("samples", Settings.samples), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
    values = vars(parser.parse_args(arguments))
    scenes = values.pop("scenes")
    commands.die_on_interrupt()
    with commands.plain_errors():
        tallies = measure(Settings(**values), scenes)
    baseline = next(iter(tallies.values()))
    print(f"{'':40}{'pairs':>7}{'CPU s':>8}{'an hour':>9}{'ratio':>7}{'noise':>7}")
    for name, t in tallies.items():
        ratio = t.rate / baseline.rate
        print(f"{name:40}{len(t.noise):7}{t.seconds:8.1f}{t.rate:9.0f}{ratio:7.1f}{np.mean(t.noise):7.2f}")


if __name__ == "__main__":
    main()
