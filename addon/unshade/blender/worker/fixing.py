"""The worker's side of the fix brush."""

import shutil
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UnshadeError
from ...imaging import parallel
from ...imaging.encoding import Pixels, Region
from ...maps import MAPS
from ...material import perspective
from ...material.repair import repair
from ...pipeline.map_set import MapSet
from . import cache, image_io
from .protocol import Call, Reading, Stroke

MISSED = "the stroke lies outside the picture; paint on it"


def fix(
    call: Call, images: dict[str, dict[str, Any]], painted: dict[str, list[Any]], to_photo: list[float]
) -> dict[str, Any]:
    """Repair the maps that Blender has, without the networks. Returns their new files, and the `Stroke`s to store.

    images: the files and the reading of each map, and of the photo if it is at hand.
    painted: by a file's name, polygons in its UV coordinates.
    """
    homography, is_periodic = np.reshape(to_photo, (3, 3)), call.options.seamless or call.options.tileable
    written: dict[str, list[Path]] = {role: [] for role in images if role != "photo"}
    strokes = []
    for role in written:
        (call.folder / role).mkdir()
    for name in images["albedo"]["files"]:
        paths = {role: Path(image["files"][name]) for role, image in images.items() if name in image["files"]}
        if name not in painted and all(path.suffix != ".npy" for path in paths.values()):
            for role in written.keys() & paths:
                written[role].append(call.folder / role / f"{name}{paths[role].suffix}")
                shutil.copyfile(paths[role], written[role][-1])
            continue
        loaded = _load(paths, {role: Reading(**image["reading"]) for role, image in images.items()})
        height, width = loaded["albedo"].pixels.shape[:2]
        pixels = {role: each.pixels[..., : MAPS[role].channels or None] for role, each in loaded.items()}
        encodings = {role: each.encoding for role, each in loaded.items()}
        maps = MapSet(pixels, encodings, is_periodic, width / height, homography)
        if name in painted:
            in_pixels = (np.multiply(polygon, [width, -height]) + np.array([0, height]) for polygon in painted[name])
            polygons = [perspective.project(homography, polygon).round(1).tolist() for polygon in in_pixels]
            strokes.append(Stroke(name, polygons, call.options.seamless))
            call.progress(0.3)
            if (fixed := repaired(maps, strokes[-1:])) is maps or fixed.notes:
                raise UnshadeError("; ".join(fixed.notes) or MISSED)
            maps = fixed
            call.progress(0.7)
        for role in written.keys() & paths:
            values = loaded[role].restored(maps.pixels[role]) if MAPS[role].content == "colour" else maps.pixels[role]
            written[role].append(image_io.write(call.folder / role / name, values))
    if not strokes:
        raise UnshadeError(MISSED)
    return {"files": written, "strokes": [asdict(stroke) for stroke in strokes]}


def repaired(maps: MapSet, strokes: list[Stroke]) -> MapSet:
    """One stroke after another, as they were painted."""
    for stroke in strokes:
        if (region := _region(stroke, maps)).any():
            maps = repair(maps, region)
    return maps


def repaired_albedo(albedo: Pixels, photo: image_io.Loaded, name: str, strokes: list[dict[str, Any]]) -> Pixels:
    """For an albedo that lies as the photo's file `name` does, and is stored alike."""
    pixels = {"albedo": albedo, "photo": photo.pixels}
    maps = MapSet(pixels, dict.fromkeys(pixels, photo.encoding), False, albedo.shape[1] / albedo.shape[0], np.eye(3))
    return repaired(maps, [Stroke(**stroke) for stroke in strokes if stroke["tile"] == name]).pixels["albedo"]


def _load(paths: dict[str, Path], readings: dict[str, Reading]) -> dict[str, image_io.Loaded]:
    def load(role: str) -> image_io.Loaded:
        is_lasting = role == "photo"  # the maps are new after each stroke
        return (
            cache.photo(str(paths[role]), readings[role])[1]
            if is_lasting
            else image_io.load(paths[role], readings[role])
        )

    loaded = dict(zip(paths, parallel.each(load, paths), strict=True))
    for role, each in list(loaded.items()):
        if each.pixels.shape[:2] != loaded["albedo"].pixels.shape[:2]:
            if role != "photo":
                raise UnshadeError(f"its {role} and its albedo differ in size; click De-light Again first")
            del loaded[role]
    return loaded


def _region(stroke: Stroke, maps: MapSet) -> Region:
    from PIL import Image, ImageDraw

    height, width = maps.pixels["albedo"].shape[:2]
    canvas, from_photo = Image.new("1", (width, height)), np.linalg.inv(maps.to_photo)
    pen, size = ImageDraw.Draw(canvas), np.array([width, height])
    middle = np.append(perspective.project(maps.to_photo, size / 2), 1)
    for polygon in map(np.array, stroke.polygons):
        if ((polygon @ from_photo[2, :2] + from_photo[2, 2]) * (middle @ from_photo[2]) <= 0).any():
            continue  # beyond the plane's horizon
        points = perspective.project(from_photo, polygon) - 0.5  # Pillow has a pixel's centre at a whole number
        if (points.max(0) >= 0).all() and (points.min(0) < size).all():
            for shift in product((-1, 0, 1), repeat=2) if maps.periodic else [(0, 0)]:
                pen.polygon((points + size * shift).ravel().tolist(), fill=1)
    return np.asarray(canvas, np.uint8) > 0
