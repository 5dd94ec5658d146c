"""Cycles frames of one kind and split, decoded once and read from a cache from then on."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from datagen.dataset import drafting, read_index, read_settings
from datagen.frames import read_frame

CACHE = Path("runs/cache/2")  # the number changes whenever what is cached does
FAR = 300  # metres; the sky is put there


def cache_key(*files: Path) -> str:
    stamps = " ".join(f"{path.resolve()} {path.stat().st_mtime_ns}" for path in files)
    return hashlib.sha256(stamps.encode()).hexdigest()[:20]


def index(folders: list[Path], kind: str, split: str) -> dict[Path, dict[str, Any]]:
    folders = [folder for folder in folders if read_settings(folder)["kind"] == kind]
    return {path: r for folder in folders for path, r in read_index(folder).items() if r["split"] == split}


class Rendered:
    """Each item is one frame under one of its suns."""

    def __init__(self, folders: list[Path], kind: str, split: str) -> None:
        records = index(folders, kind, split)
        self.kind = kind
        self.subjects = {record["subject"] for record in records.values()}
        self.items = [(path, record, sun) for path, record in records.items() for sun in range(len(record["suns"]))]

    def __len__(self) -> int:
        return len(self.items)

    def layers(self, number: int) -> Tensor:
        """Channels × height × width, as `_surface` or `_street` lists them."""
        path, record, sun = self.items[number]
        key = cache_key(path)
        if not (CACHE / f"{key}-{sun}.npy").exists():
            frame = read_frame(path)
            CACHE.mkdir(parents=True, exist_ok=True)
            for each in range(len(record["suns"])):
                layers = (_surface if self.kind == "surfaces" else _street)(frame, record, each)
                with drafting(CACHE / f"{key}-{each}.npy") as draft:
                    np.save(draft, np.ascontiguousarray(np.dstack(layers).transpose(2, 0, 1), np.float16))
        return torch.from_numpy(np.load(CACHE / f"{key}-{sun}.npy"))


def _surface(frame: dict[str, NDArray[np.float32]], record: dict[str, Any], sun: int) -> list[NDArray[np.float32]]:
    """Albedo, under the sky, under the sun, the normal's x and y, roughness, and height in picture widths."""
    height = (frame["height"] - np.median(frame["height"])) / record["span"]
    normal = frame["normal"] / np.linalg.norm(frame["normal"], axis=2, keepdims=True).clip(1e-3)
    passes = [frame["albedo"].clip(0.002), frame["sky"].clip(0, 50), frame[f"sun{sun}"].clip(0, 50)]
    return [*passes, normal[..., :2], frame["roughness"], height]


def _street(frame: dict[str, NDArray[np.float32]], record: dict[str, Any], sun: int) -> list[NDArray[np.float32]]:
    """Albedo, under the sky, under the sun, direct light that arrives, and that is blocked, sky mask, and place."""
    camera, (rows, columns) = record["camera"], np.indices(frame["depth"].shape) + 0.5
    rays = np.dstack([(columns - camera["cx"]) / camera["fx"], (camera["cy"] - rows) / camera["fy"], -(rows**0)])
    place = rays @ np.transpose(camera["rotation"]) * frame["depth"].clip(0, FAR)[..., None]
    place[..., 2] += camera["position"][2]
    direct, shadow = frame[f"shading{sun}"], frame[f"shadow{sun}"].clip(0, 1)
    passes = [frame["albedo"], frame["sky"].clip(0, 50), frame[f"sun{sun}"].clip(0, 50)]
    return [*passes, direct * (1 - shadow), direct * shadow, frame["sky_mask"], place]
