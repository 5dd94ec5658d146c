"""The process that de-lights for Blender: `python -m unshade.blender.worker FOLDER`. It never imports bpy."""

import os
import sys
from pathlib import Path

import numpy as np

from ..api import MAX_PIXELS, Progress, delight
from ..encoding import Encoding, Pixels, colour_channels, premultiplied, straight
from ..errors import UnshadeError
from . import stored, task
from .task import Outcome, Task


def main(folder: Path) -> None:
    tasks = task.read(folder / task.TASKS_FILE, Task)
    total = sum(len(each.files) for each in tasks)
    started = 0
    outcomes = []

    def report(files_done: float) -> None:
        os.truncate(folder / task.PROGRESS_FILE, int(task.PROGRESS_STEPS * (started + files_done) / total))

    for each in tasks:
        try:
            outcomes.append(_carry_out(each, report))
        except UnshadeError as error:
            outcomes.append(Outcome(error=str(error)))
        except MemoryError:
            outcomes.append(Outcome(error="not enough memory; close other programs or scale it down"))
        started += len(each.files)
    task.write(folder / task.OUTCOMES_FILE, outcomes)


def _carry_out(order: Task, report: Progress) -> Outcome:
    written: list[str] = []
    for name, path in order.files.items():
        pixels, orientation = stored.read(Path(path))
        height, width, channels = pixels.shape
        if width * height > MAX_PIXELS:
            raise UnshadeError(f"{width}×{height} pixels is past the limit of 16384×16384; scale it down")
        albedo = _albedo(pixels, order, lambda fraction: report(len(written) + 0.05 + 0.85 * fraction))
        written.append(str(stored.write(Path(order.folder, name), albedo)))
    if len({Path(file).suffix for file in written}) > 1:
        raise UnshadeError("some of its files are float and some are not; save them all alike")
    return Outcome("", written, width, height, channels > colour_channels(pixels), orientation)


def _albedo(pixels: Pixels, order: Task, progress: Progress) -> Pixels:
    linear = pixels.dtype.kind == "f" if order.linear is None else order.linear

    def run(array: Pixels) -> Pixels:
        return delight(array, tileable=order.tileable, linear=linear, progress=progress)

    colours = colour_channels(pixels)
    if order.alpha_mode == "STRAIGHT" or pixels.shape[2] == colours:
        return run(pixels)
    if order.alpha_mode == "PREMUL":
        plain = Encoding(pixels.dtype, linear=True)
        return plain.encode(premultiplied(run(straight(plain.decode(pixels)))))
    return np.dstack([run(pixels[..., :colours]), pixels[..., colours:]])  # this alpha hides nothing


if __name__ == "__main__":
    main(Path(sys.argv[1]))
