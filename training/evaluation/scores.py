"""Scores decompositions against the true layers: the paper's Table 1, and the shadows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from unshade.imaging.colour import Linear

from .metrics import BRIGHTEST_LIGHT, errors, shadow_overlap
from .street import Street
from .table import Table

BASELINE = "do nothing"


class Layers(NamedTuple):
    albedo: Linear
    shading: Linear
    shadow: Linear


Decompose: TypeAlias = Callable[[Street], Layers]
"""May read the street's `photo` and `disparity`."""


def do_nothing(street: Street) -> Layers:
    return Layers(street.photo, np.ones_like(street.photo), np.ones_like(street.photo))


def score(methods: Mapping[str, Decompose], streets: Iterable[Street]) -> Table:
    table, overlaps = Table(), defaultdict(list)
    for street in (street for street in streets if street.valid.any()):
        for name, decompose in {BASELINE: do_nothing, **methods}.items():
            albedo, shading, shadow = decompose(street)
            table.add(name, "albedo", errors(albedo, street.albedo, street.valid))
            table.add(name, "shading", errors(shading * shadow, street.light, street.valid, BRIGHTEST_LIGHT))
            if street.shadow is not None:
                overlaps[name].append(shadow_overlap(shadow, street.shadow, street.valid))
    for name in table.frames:
        ratio = np.divide(table.mean(name, "albedo").mse, table.mean(BASELINE, "albedo").mse)
        table.extras[name]["albedo MSE ratio"] = ratio
    for name, counts in overlaps.items():
        both, either = np.sum(counts, 0)
        table.extras[name]["shadow IoU"] = both / max(either, 1)
    return table
