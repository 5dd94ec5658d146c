"""The process that de-lights for Blender: `python -m unshade.blender.worker IDLE_SECONDS`. It never imports bpy.

Each line of its input names a folder of tasks. It ends when the input does, or when no line has come for a while.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

import numpy as np

from ...api import make_maps
from ...errors import UnshadeError
from ...imaging.encoding import Encoding, Pixels, colour_channels, premultiplied, straight
from ...maps import MAPS
from ...models import MODELS
from ...options import Options
from ...pipeline.coarse_to_fine import Progress
from . import image_io, protocol
from .protocol import Outcome, Task

DATA_ENCODINGS = {role: Encoding(np.dtype(map.dtype), True) for role, map in MAPS.items() if map.content != "colour"}


def main(idle_seconds: float) -> None:
    folders: SimpleQueue[Path] = SimpleQueue()
    # On Windows a library that is being loaded inspects the standard input, and hangs if a thread is reading that.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        for line in os.fdopen(pipe):
            folders.put(Path(json.loads(line)))
        os._exit(0)  # Blender is gone, so nobody waits for the work in hand

    Thread(target=listen, daemon=True).start()
    with suppress(Empty):
        while True:
            _serve(folders.get(timeout=idle_seconds))


def _serve(folder: Path) -> None:
    tasks = protocol.read(folder / protocol.TASKS_FILE, Task)
    total = sum(len(each.files) for each in tasks)
    started = 0
    outcomes = []

    def report(files_done: float) -> None:
        os.truncate(folder / protocol.PROGRESS_FILE, int(protocol.PROGRESS_STEPS * (started + files_done) / total))

    for each in tasks:
        try:
            outcomes.append(_carry_out(each, report))
        except UnshadeError as error:
            outcomes.append(Outcome(error=str(error)))
        except MemoryError:
            outcomes.append(Outcome(error="not enough memory; close other programs or scale it down"))
        started += len(each.files)
    protocol.write(folder / protocol.OUTCOMES_FILE, outcomes)


def _carry_out(order: Task, report: Progress) -> Outcome:
    written: dict[str, list[str]] = {role: [] for role in order.folders}
    for name, path in order.files.items():
        pixels, orientation = image_io.read(Path(path))
        height, width, channels = pixels.shape
        turn = orientation if MODELS[order.model].is_upright else 1  # a normal map must follow the UVs
        maps = _maps(image_io.upright(pixels, turn), order, lambda part: report(len(written["albedo"]) + 0.9 * part))
        for role, folder in order.folders.items():
            written[role].append(str(image_io.write(Path(folder, name), image_io.as_stored(maps.pop(role), turn))))
    if len({Path(file).suffix for file in written["albedo"]}) > 1:
        raise UnshadeError("some of its files are float and some are not; save them all alike")
    return Outcome("", written, width, height, channels > colour_channels(pixels), orientation)


def _maps(pixels: Pixels, order: Task, progress: Progress) -> dict[str, Pixels]:
    linear = pixels.dtype.kind == "f" if order.linear is None else order.linear

    def run(array: Pixels) -> dict[str, Pixels]:
        options = Options(order.model, tuple(order.folders), tileable=order.tileable)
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


if __name__ == "__main__":
    main(float(sys.argv[1]))
