"""The worker's side of De-light."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from ... import api
from ...errors import UnshadeError
from ...imaging import parallel
from ...imaging.encoding import Encoding, Pixels, colour_channels
from ...io import orientation
from ...maps import MAPS
from ...material import perspective, straighten
from ...material.finishing import finish, ingredients
from ...options import Options
from ...pipeline.coarse_to_fine import Progress
from ...pipeline.map_set import MapSet
from ...pipeline.runtime import Model
from . import cache, fixing, image_io, thumbnail
from .image_io import Loaded
from .protocol import Call, Outcome, Reading, Stroke

DATA_ENCODINGS = {name: Encoding(np.dtype(map.dtype), True) for name, map in MAPS.items() if map.content != "colour"}
INFERENCE_SHARE = 0.8  # of the progress bar


def warm_up(model: str, device: str) -> None:
    with suppress(UnshadeError, MemoryError):  # the click will meet the same fault, and can report it
        Model.stored(model, device).preload()


def delight(
    call: Call,
    files: dict[str, str],
    reading: dict[str, Any],
    strokes: list[dict[str, Any]],
    folders: dict[str, str],
    preview_maps: list[str],
    with_thumbnail: bool,
) -> dict[str, Any]:
    """Returns an `Outcome`, and sends a coarse one of `preview_maps` ahead of it.

    files: the result's name without a suffix → the file to read.
    folders: where the files of a map go, if not into the call's folder.
    """
    Thread(target=warm_up, args=(call.options.model, call.options.device)).start()  # while the photo is decoded
    written: dict[str, list[str]] = {}

    def send_preview(photo: Loaded, coarse: MapSet) -> None:
        with suppress(ValueError):  # it can be too small to tile where the photo is not
            maps = _finished(
                photo, coarse, replace(call.options, maps=tuple(preview_maps), size=None, square=False), []
            )
            paths = _write(photo, maps, "preview", {}, call.folder)
            call.reply("preview", asdict(_outcome(photo, maps, {role: [path] for role, path in paths.items()})))

    def report(files_done: int, part: float) -> None:
        call.progress((files_done + INFERENCE_SHARE * part) / len(files))

    for number, (name, path) in enumerate(files.items()):
        key, photo = cache.photo(path, Reading(**reading))
        preview = partial(send_preview, photo) if preview_maps else None
        inferred = _inferred(key, photo, call.options, partial(report, number), preview)
        report(number, 1)
        own_strokes = [Stroke(**stroke) for stroke in strokes if stroke["tile"] == name]
        maps = _finished(photo, inferred, call.options, own_strokes)
        for role, file in _write(photo, maps, name, folders, call.folder).items():
            written.setdefault(role, []).append(file)
    if len({Path(file).suffix for file in written["albedo"]}) > 1:
        raise UnshadeError("some of its files are float and some are not; save them all alike")
    outcome = _outcome(photo, maps, written)
    if _is_moved(photo, inferred):
        outline = perspective.UNIT_SQUARE * _shape(inferred)[::-1]
        outcome = replace(outcome, corners=perspective.project(inferred.to_photo, outline).ravel().tolist())
    if with_thumbnail:
        np.save(ball := call.folder / "thumbnail.npy", thumbnail.render(maps))
        outcome = replace(outcome, thumbnail=str(ball))
    return asdict(outcome)


def _inferred(
    key: Hashable, photo: Loaded, options: Options, progress: Progress, preview: Callable[[MapSet], None] | None
) -> MapSet:
    """With the photo as the networks saw it."""
    # The sky must be at the top. A normal map must follow the UVs instead, and corners say for themselves what is up.
    turn = photo.orientation if options.spec.is_upright and options.corners is None else 1

    def turned_back(maps: MapSet) -> MapSet:
        pixels = {name: orientation.as_stored(values, turn) for name, values in maps.pixels.items()}
        return replace(maps, pixels=pixels, aspect=1 / maps.aspect if turn > 4 else maps.aspect)

    def infer() -> MapSet:
        pixels = orientation.upright(photo.pixels, turn)
        prepared = api.prepare(pixels, photo.encoding, options, focal_length=photo.focal_length)
        maps = api.infer(
            prepared, plain, DATA_ENCODINGS, progress, preview and (lambda maps: preview(turned_back(maps)))
        )
        return turned_back(replace(maps, pixels=maps.pixels | {"photo": prepared.photo.original}))

    plain = replace(options, seamless=False, size=None, square=False)
    if not set(ingredients(options)) <= {*ingredients(plain), "photo"}:  # tiling is planned on the relief
        plain = replace(plain, seamless=options.seamless)
    return cache.remembered((key, plain), infer)


def _finished(photo: Loaded, maps: MapSet, options: Options, strokes: list[Stroke]) -> MapSet:
    """The maps in `options`, and the photo too where Blender's own picture of it does not lie as they do."""
    # Tiling joins pixels from two places, so only a stroke that was painted on the tile is right on the tile.
    early = [stroke for stroke in strokes if options.seamless and not stroke.on_tile]
    is_reshaped = options.seamless or options.size or options.square or _is_moved(photo, maps)
    has_photo = "photo" in maps.pixels and (is_reshaped or photo.is_unlike_blenders)
    made = finish(fixing.repaired(maps, early), replace(options, maps=options.maps + ("photo",) * bool(has_photo)))
    if late := [stroke for stroke in strokes if stroke not in early]:
        fixed = fixing.repaired(replace(made, pixels={"photo": photo.pixels} | made.pixels), late)
        return replace(fixed, pixels={name: fixed.pixels[name] for name in made.pixels})
    return made


def _write(photo: Loaded, maps: MapSet, name: str, folders: dict[str, str], elsewhere: Path) -> dict[str, str]:
    if photo.extra_channel is not None and _is_moved(photo, maps):
        channel = straighten.warp(photo.extra_channel, photo.encoding.plain, maps.to_photo, _shape(maps))
        photo = replace(photo, extra_channel=channel)

    def write(role: str) -> tuple[str, str]:
        folder = Path(folders.get(role, elsewhere / role))
        folder.mkdir(exist_ok=True)
        pixels: Pixels = maps.pixels[role]
        pixels = photo.restored(pixels) if MAPS[role].content == "colour" else pixels[..., : colour_channels(pixels)]
        return role, str(image_io.write(folder / name, pixels))

    return dict(parallel.each(write, maps.pixels))


def _outcome(photo: Loaded, maps: MapSet, files: dict[str, list[str]]) -> Outcome:
    height, width = _shape(maps)
    has_alpha = image_io.has_alpha(photo.pixels)
    to_photo, notes = maps.to_photo.ravel().tolist(), list(maps.notes)
    return Outcome(files, width, height, float(maps.aspect), to_photo, None, has_alpha, photo.is_unlike_blenders, notes)


def _shape(maps: MapSet) -> tuple[int, ...]:
    return maps.pixels["albedo"].shape[:2]


def _is_moved(photo: Loaded, maps: MapSet) -> bool:
    return _shape(maps) != photo.pixels.shape[:2] or not np.allclose(maps.to_photo, np.eye(3))
