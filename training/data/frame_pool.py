"""The frames to remix: a stock that is made once, and a new round of frames every so many batches."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from unshade.models import MODELS

from datagen.dataset import DatasetError, read_settings
from datagen.lighting import Sun

from ..config import Config
from . import materials, synthetic_frames
from .batch_random import BatchRandom
from .depths import true_light
from .rendered import Rendered
from .sampling import Mipmaps
from .stock import Stock
from .synthetic_frames import Origin

SHEEN = 0.03  # what a level card reflects besides its albedo, for a specular level of 1
AT_ONCE = {"cuda": 16, "cpu": 2}  # frames that are lit together; on a CPU, few enough to stay in its cache


@dataclass
class Surfaces:
    textures: Mipmaps  # layers as `rendered._surface` lists them
    origin: NDArray[np.intp]
    is_occluded: NDArray[np.bool_]  # something outside the frame already shades the sun
    strength: NDArray[np.float64]  # how far the sunlit frame is from its albedo; 0 if nothing is in full sun


@dataclass
class Streets:
    textures: Mipmaps  # layers as `rendered._street` lists them
    sun: NDArray[np.float64]  # count × 3, towards it in the world's axes
    light: NDArray[np.float64]  # count × 6: the same in the camera's axes, and the sun's share of red, green and blue
    focal: NDArray[np.float64]  # in pixels


class FramePool:
    def __init__(self, data: list[Path], split: str, config: Config, device: torch.device) -> None:
        self.config, self.device, self.is_held_out = config, device, split != "train"
        self.spec = MODELS.get(config.network, MODELS["surface"])
        self.has_streets = self.spec.is_upright
        kinds = ["surfaces"] + ["streets"] * self.has_streets
        for folder in data:
            if (kind := read_settings(folder)["kind"]) not in kinds:
                raise DatasetError(f"{folder} holds {kind}; this network trains on {' and '.join(kinds)}")
        self.frames = {kind: Rendered(data, kind, split) for kind in ("surfaces", "streets")}
        self.relit = 0 if self.is_held_out else config.mix.relit
        for kind in ["surfaces"] * (self.relit < 1) + ["streets"] * self.has_streets:
            if not self.frames[kind]:
                raise DatasetError(f"no {split} frames of {kind} in {', '.join(map(str, data))}; render more")

        # Validation has masks of its own, whatever the seed.
        seed, count, workers = (0, 48, 0) if self.is_held_out else (config.seed + 1, config.stock, config.workers)
        stock = Stock(seed, count, workers, device)
        self.masks = stock.masks()
        self.scans = stock.scans(Path(config.materials)) if self.relit and config.materials else []
        self.procedural = stock.procedural() if self.relit else []
        self.all_streets: Streets | None = None
        # Nearly flat scans have little light to learn from, so they are lit less often.
        self.scan_odds = np.array([min(float(scan[4:6].float().abs().mean()) + 0.04, 0.16) for scan in self.scans])

    def surfaces(self, count: int, rng: np.random.Generator) -> Surfaces:
        frames, lit = self.frames["surfaces"], round(count * self.relit)
        chosen = rng.permutation(len(frames))[: count - lit]
        layers: list[Tensor] = []
        facts = []
        for number in chosen:
            _, record, sun = frames.items[number]
            size = synthetic_frames.FRAME if lit else layers[0].shape[-1] if layers else None
            layers.append(_matte(self._loaded(frames, number, size), record["specular"]))
            origin = Origin.SCANNED if record["family"] == "library" else Origin.PROCEDURAL
            facts.append((origin, bool(record["suns"][sun]["occluder"])))
        scanned = round(lit * self.config.mix.scans) if self.scans else 0
        cleaned = round(scanned * self.config.mix.cleaned)
        for origin, total in zip(Origin, (scanned - cleaned, cleaned, lit - scanned), strict=True):
            is_scan, at_once = origin != Origin.PROCEDURAL, AT_ONCE[self.device.type]
            for first in range(0, total, at_once):
                random = BatchRandom(min(at_once, total - first), rng, self.device)
                subjects = _some(self.scans, random, self.scan_odds) if is_scan else _some(self.procedural, random)
                grains = _some(self.scans, random) if self.scans and not is_scan else None
                layers.append(_matte(*synthetic_frames.frames(subjects, grains, origin, self.config.mix, random)))
                facts += [(origin, False)] * random.count
                if rng.random() < self.config.mix.tiled:
                    layers.append(synthetic_frames.tiled(layers[-1], int(rng.choice([2, 4]))))
                    facts += [(origin, False)] * random.count
        pictures, origins, is_occluded = torch.cat(layers), np.array(facts)[:, 0], np.array(facts)[:, 1] > 0
        del layers
        albedo, _, sun = pictures[:, :9, ::8, ::8].float().clamp(min=0).sqrt().flatten(2).chunk(3, 1)
        level = albedo.mean((1, 2)) + 1e-3
        strength, sunlit = ((values.mean((1, 2)) / level).cpu().numpy() for values in ((sun - albedo).abs(), sun))
        # With nothing in full sun, no one could tell how bright the surface is.
        return Surfaces(Mipmaps(pictures), origins, is_occluded, strength * (~is_occluded | (sunlit > 0.5)))

    def streets(self, count: int, rng: np.random.Generator) -> Streets:
        total = len(self.frames["streets"])
        if count < total or self.is_held_out:
            return self._streets(rng.permutation(total)[:count])
        self.all_streets = self.all_streets or self._streets(range(total))  # every round would load the same
        return self.all_streets

    def _streets(self, numbers: Iterable[int]) -> Streets:
        frames = self.frames["streets"]
        layers: list[Tensor] = []
        suns, lights, focals = [], [], []
        for number in numbers:
            _, record, index = frames.items[number]
            sun = record["suns"][index]
            layers.append(self._loaded(frames, number, layers[0].shape[2:] if layers else None))
            suns.append(Sun(sun["elevation"], sun["azimuth"]).direction)
            lights.append(true_light(record, index))
            focals.append(record["camera"]["focal"] * layers[0].shape[3])
        pictures = torch.cat(layers)
        del layers
        return Streets(Mipmaps(pictures), np.array(suns), np.array(lights, float), np.array(focals))

    def _loaded(self, frames: Rendered, number: int, size: int | tuple[int, ...] | None) -> Tensor:
        layers = frames.layers(number)[None].to(self.device)
        if size is None or size in (layers.shape[2:], layers.shape[3]):
            return layers
        return functional.interpolate(layers.float(), size, mode="bicubic", antialias=True).half()


def _some(stock: list[Tensor], random: BatchRandom, odds: NDArray[np.float64] | None = None) -> Tensor:
    numbers = random.rng.choice(len(stock), random.count, p=None if odds is None else odds / odds.sum())
    return torch.stack([stock[n].roll(tuple(random.rng.integers(materials.SIZE, size=2)), (1, 2)) for n in numbers])


def _matte(layers: Tensor, specular: Tensor | float) -> Tensor:
    """Even a matte, level card reflects a little besides its albedo, and a level card is to keep its value.

    So this sheen is taken out, and the remix puts it back on relief. Highlights, far stronger, stay.
    """
    layers[:, :9].clamp_(min=0)  # a bicubic resize overshoots
    albedo = layers[:, :3].float().clamp(min=0.002)
    layers[:, 3:9] *= (albedo / (albedo + SHEEN * specular)).repeat(1, 2, 1, 1)
    return layers.half()
