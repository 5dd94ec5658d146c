"""The masks, scans and procedural materials that frames are made from. Each is made once, and then read from disk."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

import datagen
from datagen.dataset import drafting, split_of
from datagen.sources import find_sets

from . import masks, materials
from .rendered import CACHE, cache_key
from .sampling import Mipmaps


@dataclass
class Stock:
    seed: int
    count: int  # of procedural materials
    workers: int
    device: torch.device

    def masks(self) -> dict[str, Mipmaps]:
        return {
            kind: Mipmaps(torch.stack(self._cached(self._seeds(kind, self.count * many), draw)))
            for kind, (draw, many) in masks.KINDS.items()
        }

    def procedural(self) -> list[Tensor]:
        return self._cached(self._seeds("material", self.count), materials.draw, materials.from_draw)

    def scans(self, folder: Path) -> list[Tensor]:
        """Those of the training split."""
        sets = (maps for name, maps in find_sets(folder).items() if split_of(name) == "train")
        sources = {f"scan-{cache_key(*maps.values())}": maps for maps in sets}
        return self._cached(sources, materials.read_scan, materials.from_scan)

    def _seeds(self, kind: str, count: int) -> dict[str, tuple[int, int]]:
        return {f"{kind}-{self.seed}-{number}": (self.seed, number) for number in range(count)}

    def _cached(self, sources: dict[str, Any], make: Callable, finish: Callable | None = None) -> list[Tensor]:
        """`make` runs in the workers, and `finish` on the device."""
        folder = CACHE / f"stock-{_code_version()}"
        folder.mkdir(parents=True, exist_ok=True)
        missing = {name: source for name, source in sources.items() if not (folder / f"{name}.npy").exists()}
        with ExitStack() as stack:
            each = stack.enter_context(ProcessPoolExecutor(self.workers)).map if self.workers else map
            for name, made in zip(missing, each(make, missing.values()), strict=True):
                with drafting(folder / f"{name}.npy") as draft:
                    np.save(draft, finish(made, self.device).half().cpu().numpy() if finish else made)
        return [torch.from_numpy(np.load(folder / f"{name}.npy")).to(self.device) for name in sources]


@cache
def _code_version() -> str:
    """Changes when a family, or anything else that makes the stock, is added or edited."""
    generator, here = Path(datagen.__file__).parent, Path(__file__).parent
    files = [generator / "mesh.py", *generator.glob("materials/**/*.py"), here / "masks.py", here / "materials.py"]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:12]
