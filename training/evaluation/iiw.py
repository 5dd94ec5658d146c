"""The weighted human disagreement rate on Intrinsic Images in the Wild (Bell et al. 2014)."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm
from unshade.imaging.colour import Linear, to_linear

from datagen.dataset import DatasetError

from .pictures import read_bytes
from .scores import BASELINE

DELTA = 0.1  # two albedos within this share of each other count as equal


def whdr(albedo: Linear, judgements: dict[str, Any]) -> float | None:
    """The weight of the judgements that `albedo` contradicts, over that of all. None if there is no usable one."""
    height, width, _ = albedo.shape
    lightness = {
        point["id"]: albedo[min(int(point["y"] * height), height - 1), min(int(point["x"] * width), width - 1)].mean()
        for point in judgements["intrinsic_points"]
        if point["opaque"]
    }
    wrong = total = 0.0
    for comparison in judgements["intrinsic_comparisons"]:
        first, second = (lightness.get(comparison[key]) for key in ("point1", "point2"))
        weight = comparison["darker_score"] or 0
        if first is None or second is None or weight <= 0 or comparison["darker"] not in ("1", "2", "E"):
            continue
        darker = "1" if second > first * (1 + DELTA) else "2" if first > second * (1 + DELTA) else "E"
        wrong, total = wrong + weight * (darker != comparison["darker"]), total + weight
    return wrong / total if total else None


def score(methods: Mapping[str, Callable[[Linear], Linear]], folder: Path) -> dict[str, float]:
    """Each method's mean over the folder's photos, N.png with its judgements in N.json."""
    rates = defaultdict(list)
    for path in tqdm(sorted(p for p in folder.glob("*.json") if p.with_suffix(".png").exists()), disable=None):
        photo = to_linear(read_bytes(path.with_suffix(".png")) / 255)
        for name, albedo in ({BASELINE: photo} | {name: method(photo) for name, method in methods.items()}).items():
            try:
                rate = whdr(albedo, json.loads(path.read_bytes()))
            except (ValueError, LookupError, TypeError) as error:
                raise DatasetError(f"{path} does not hold IIW's judgements ({error!r})") from error
            if rate is not None:
                rates[name].append(rate)
    if not rates:
        raise DatasetError(f"{folder} holds no N.png with judgements in N.json; give IIW's data folder")
    return {name: float(np.mean(each)) for name, each in rates.items()}
