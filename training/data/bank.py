"""The frames of one split, decoded once and memory-mapped from then on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from datagen.dataset import DatasetError, drafting, read_index, read_settings
from datagen.frames import read_frame

CACHE = Path("runs/cache/1")  # the number changes whenever `_decoded` does
SHEEN = 0.03  # what a level card reflects besides its albedo, for a specular level of 1


@dataclass
class Frame:
    """One frame under one of its suns."""

    layers: Tensor  # channels × height × width: albedo, sky and sun as RGB, then height in picture widths
    relief: float  # from 0 for a level card to 1 where light and shade are plain to see
    is_scan: bool
    is_occluded: bool  # something outside the frame already shades this sun


class Bank:
    def __init__(self, folders: list[Path], split: str, cache: Path) -> None:
        for folder in folders:
            if (kind := read_settings(folder)["kind"]) != "surfaces":
                raise DatasetError(f"{folder} holds {kind}; this network trains on surfaces")
        index = {path: r for folder in folders for path, r in read_index(folder).items() if r["split"] == split}
        if not index:
            raise DatasetError(f"no {split} frames in {', '.join(map(str, folders))}; render more")
        self.subjects = {record["subject"] for record in index.values()}
        self.choices = []
        strengths = []
        for path, record in index.items():
            decoded = _decoded(path, record, cache)
            small = np.load(decoded, mmap_mode="r")[:, ::8, ::8].astype(np.float32).clip(0)
            for number, sun in enumerate(record["suns"]):
                albedo, lit = small[:3], small[7 + 3 * number : 10 + 3 * number]
                # With nothing in full sun, no one could tell how bright the surface is.
                if not sun["occluder"] or lit.mean() > 0.3 * albedo.mean():
                    self.choices.append((decoded, number, record))
                    strengths.append(np.abs(np.sqrt(lit) - np.sqrt(albedo)).mean() / (np.sqrt(albedo).mean() + 1e-3))
        self.scans = np.array([record["family"] == "library" for *_, record in self.choices])
        self.reliefs = np.interp(strengths, [0.04, 0.16], [0, 1])
        # Nearly flat frames have little light to learn from, so they are drawn less often.
        self.odds = np.clip(strengths, 0.05, 0.3) * np.where(self.scans, 1.6, 1)

    def draw(self, rng: np.random.Generator, unlit: bool = False) -> Frame:
        """A frame with strong relief or, if `unlit`, the albedo alone of any frame, most often a scan."""
        odds = np.where(self.scans, 6.0, 1.0) if unlit else self.odds.astype(float)
        choice = rng.choice(len(odds), p=odds / odds.sum())
        path, number, record = self.choices[choice]
        stored = np.load(path, mmap_mode="r")
        channels = [0, 1, 2] if unlit else [*range(6), *range(7 + 3 * number, 10 + 3 * number), 6]
        layers = torch.from_numpy(stored[channels]).float()
        is_occluded = bool(record["suns"][number]["occluder"])
        return Frame(layers, float(self.reliefs[choice]), bool(self.scans[choice]), is_occluded)


def _decoded(path: Path, record: dict[str, Any], cache: Path) -> Path:
    key = hashlib.sha256(f"{path.resolve()} {path.stat().st_mtime_ns}".encode()).hexdigest()[:20]
    target = cache / f"{key}.npy"
    if not target.exists():
        frame = read_frame(path)
        height = (frame["height"] - np.median(frame["height"])) / record["span"]
        # Even a matte, level card reflects a little besides its albedo, and a level card is to keep its value.
        # So this sheen is taken out, and the remix puts it back on relief. Highlights, far stronger, stay.
        albedo = frame["albedo"].clip(0.002)
        matte = albedo / (albedo + SHEEN * record["specular"])
        names = ["sky", *(f"sun{number}" for number in range(len(record["suns"])))]
        sky, *suns = (frame[name].clip(0, 50) * matte for name in names)
        layers = np.dstack([albedo, sky, height, *suns])
        cache.mkdir(parents=True, exist_ok=True)
        with drafting(target) as draft:
            np.save(draft, np.ascontiguousarray(layers.transpose(2, 0, 1), np.float16))
    return target
