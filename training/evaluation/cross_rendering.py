"""Scores cross rendering: a street takes the light of another photo of it, whose true layers are known."""

from collections.abc import Callable, Mapping
from itertools import permutations
from typing import TypeAlias

import numpy as np
from tqdm import tqdm
from unshade.imaging.colour import Linear

from datagen.dataset import DatasetError

from .datasets import View
from .metrics import BRIGHTEST_LIGHT, errors
from .street import Street
from .table import Table

Relight: TypeAlias = Callable[[Street, Linear], tuple[Linear, Linear]]
"""From a street's `photo`, `disparity` and `focal`, and the photo whose light it takes: the relit picture, and its
shading without cast shadows."""


def score(methods: Mapping[str, Relight], views: list[View]) -> Table:
    """Each method also gets a row with the street's own light, which shows what the swap itself achieves."""
    table = Table()
    for view in tqdm(views, disable=None):
        for street, target in permutations(view(), 2):
            results = {"do nothing": (street.photo, np.ones_like(street.photo))}
            for name, relight in methods.items():
                results[f"{name}, own light"] = relight(street, street.photo)
                results[f"{name}, swapped"] = relight(street, target.photo)
            for name, (picture, shading) in results.items():
                table.add(name, "shading", errors(shading, target.shading, street.valid, BRIGHTEST_LIGHT))
                table.add(name, "shadowless", errors(picture, target.albedo * target.shading, street.valid))
                table.add(name, "render", errors(picture, target.photo, street.valid))
    if not table.frames:
        raise DatasetError("cross rendering needs each street under two suns; render with --suns 2")
    return table
