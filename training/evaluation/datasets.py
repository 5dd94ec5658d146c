"""Finds the views in the generator's streets, or in FSVG."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from unshade.imaging.colour import to_linear, to_srgb

from datagen.dataset import HEADER, DatasetError, read_index, read_settings, split_of
from datagen.frames import read_frame, street_under

from ..data.depths import SKY
from . import fsvg
from .pictures import SIZE, resized
from .street import DARKEST, Street

View: TypeAlias = Callable[[], list[Street]]
"""Reads one camera position, under each of its suns."""

SPLITS = ("all", "train", "validation")


def views(folders: list[Path], split: str = "all") -> list[View]:
    found = [view for folder in folders for side, view in _listed(folder) if split in ("all", side)]
    if not found:
        names = ", ".join(map(str, folders))
        raise DatasetError(f"{names}: no frames{'' if split == 'all' else f' in the {split} split'}; add more")
    return found


def _listed(folder: Path) -> list[tuple[str, View]]:
    if (folder / HEADER).exists():
        if (kind := read_settings(folder)["kind"]) != "streets":
            raise DatasetError(f"{folder} holds {kind}; give a dataset of streets")
        return [(record["split"], partial(_rendered, path, record)) for path, record in read_index(folder).items()]
    if photos := sorted(folder.rglob(f"*{fsvg.PHOTO}")):
        return [(split_of(path.relative_to(folder).as_posix()), partial(_played, path)) for path in photos]
    raise DatasetError(f"{folder} holds neither the generator's {HEADER} nor FSVG's *{fsvg.PHOTO}")


def _played(path: Path) -> list[Street]:
    return [fsvg.read(path)]


def _rendered(path: Path, record: dict[str, Any]) -> list[Street]:
    frame, camera = read_frame(path), record["camera"]
    height, width = frame["depth"].shape
    is_sky = frame["depth"] > SKY
    valid = resized(np.maximum(frame["sky_mask"], is_sky)) < 0.01
    disparity = resized(np.where(is_sky, 0, 1 / frame["depth"]))
    focal = (camera["fx"] * SIZE[1] / width, camera["fy"] * SIZE[0] / height)
    streets = []
    for sun in range(len(record["suns"])):
        layers = street_under(frame, record, sun)
        image, albedo = resized(layers["image"]), resized(layers["albedo"])
        unshadowed = resized(np.divide(layers["image"], layers["shadow"]))
        photo = to_linear(np.round(to_srgb(image.clip(0, 1)) * 255) / 255)
        shading = unshadowed / albedo.clip(DARKEST)
        streets.append(Street(photo, albedo, shading, image / unshadowed, valid, disparity, focal))
    return streets
