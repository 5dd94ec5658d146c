"""The worker's side of De-light."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ...api import make_maps
from ...errors import UnshadeError
from ...imaging.encoding import Encoding, Pixels, colour_channels, premultiplied, straight
from ...maps import MAPS
from ...options import Options
from ...pipeline.coarse_to_fine import Progress
from . import image_io
from .protocol import Call, Outcome, Task

DATA_ENCODINGS = {role: Encoding(np.dtype(map.dtype), True) for role, map in MAPS.items() if map.content != "colour"}


def delight(call: Call, **task: Any) -> dict[str, Any]:
    order, options = Task(**task), call.options

    def report(part: float) -> None:
        call.progress((len(written["albedo"]) + 0.9 * part) / len(order.files))

    written: dict[str, list[str]] = {role: [] for role in order.folders}
    for name, path in order.files.items():
        pixels, orientation = image_io.read(Path(path))
        height, width, channels = pixels.shape
        turn = orientation if options.spec.is_upright else 1  # a normal map must follow the UVs
        maps = _maps(image_io.upright(pixels, turn), order, options, report)
        for role, folder in order.folders.items():
            written[role].append(str(image_io.write(Path(folder, name), image_io.as_stored(maps.pop(role), turn))))
    if len({Path(file).suffix for file in written["albedo"]}) > 1:
        raise UnshadeError("some of its files are float and some are not; save them all alike")
    return asdict(Outcome(written, width, height, channels > colour_channels(pixels), orientation))


def _maps(pixels: Pixels, order: Task, options: Options, progress: Progress) -> dict[str, Pixels]:
    linear = pixels.dtype.kind == "f" if order.linear is None else order.linear

    def run(array: Pixels) -> dict[str, Pixels]:
        maps = make_maps(
            array, Encoding(array.dtype, linear), options, encodings=DATA_ENCODINGS, progress=progress
        ).pixels
        return {role: values if role == "albedo" else _opaque(values) for role, values in maps.items()}

    colours = colour_channels(pixels)
    if order.alpha_mode == "STRAIGHT" or pixels.shape[2] == colours:
        return run(pixels)
    if order.alpha_mode == "PREMUL":
        plain = Encoding(pixels.dtype, linear=True)
        maps = run(straight(plain.decode(pixels)))
        return maps | {"albedo": plain.encode(premultiplied(maps["albedo"]))}
    maps = run(pixels[..., :colours])  # this alpha hides nothing
    return maps | {"albedo": np.dstack([maps["albedo"], pixels[..., colours:]])}


def _opaque(values: Pixels) -> Pixels:
    values = np.atleast_3d(values)
    return values[..., : colour_channels(values)]
