"""Time what an artist waits for in Blender, on a small and a 12-megapixel photo: python scripts/benchmark_blender.py

Each time runs from the click to the wired nodes, and is also given as a share of the first click's, in the same run.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np
import pyvips
import unshade
from unshade.blender.client import previews
from unshade.blender.client.job import Job
from unshade.blender.client.worker_process import WORKER
from unshade.blender.operators import modal

SAMPLE = Path(unshade.__file__).parent / "samples" / "sample.jpg"
PHOTOS = {"1.9 megapixels": (1600, 1200), "12 megapixels": (4000, 3000)}
CORNERS = np.array([(0.06, 0.1), (0.97, 0.02), (0.98, 0.97), (0.04, 0.9)])
BASELINE = "Import, with a warm worker"
THINKING = 1.5  # seconds between opening the tab and the click


def main() -> None:
    parser = argparse.ArgumentParser(description="Time what an artist waits for in Blender.")
    parser.add_argument("--rounds", type=int, default=2, help="the median of this many is shown (default: 2)")
    rounds = parser.parse_args().rounds

    unshade.register()
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder, patch.object(modal, "Job", partial(Job, is_watched=True)):
        for name, size in PHOTOS.items():
            photo = Path(folder, "photo.jpg")
            pyvips.Image.new_from_file(str(SAMPLE)).embed(0, 0, *size, extend="mirror").jpegsave(str(photo), Q=92)
            for _ in range(rounds):
                for step, seconds in walk_through(photo, size).items():
                    times[step][name].append(seconds)
    unshade.unregister()

    print(f"{'':40}{''.join(f'{name:>18}' for name in PHOTOS)}")
    for step, columns in times.items():
        medians = [(statistics.median(columns[name]), statistics.median(times[BASELINE][name])) for name in PHOTOS]
        print(f"{step:40}{''.join(f'{median:9.2f} s{median / baseline:6.2f}×' for median, baseline in medians)}")


def walk_through(photo: Path, size: tuple[int, int]) -> dict[str, float]:
    operators, times = bpy.ops.unshade, {}
    click = partial(operators.import_photo, filepath=str(photo))
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "unshade",
            photo,
            "-o",
            f"{folder}/",
            "--maps",
            "albedo,roughness,normal,height,ao",
        ]
        times["The command, for the same five maps"] = timed(
            partial(subprocess.run, command, check=True, capture_output=True)
        )
    start_over()
    times["Import, with no worker"] = timed(click)

    start_over()
    WORKER.warm_up("surface")
    time.sleep(THINKING)
    shown, cover, start = [], previews.cover_material, time.perf_counter()
    with patch.object(previews, "cover_material", lambda *given: shown.append((cover(*given), time.perf_counter()))):
        times[BASELINE] = timed(click)
    times["    its preview"] = shown[0][1] - start if shown else times[BASELINE]

    times["Corners"] = timed(partial(operators.corners, corners=(CORNERS * size).ravel()))
    times["Seamless"] = timed(partial(operators.reshape, seamless=True))
    times["Fix Spot"] = timed(partial(operators.fix, stroke="0.4,0.4 0.6,0.5", radius=0.04))
    operators.reshape(remove_fixes=True)
    times["Resolution 1024"] = timed(partial(operators.reshape, size=1024))

    start_over()
    times["Import with corners and tiling, no worker"] = timed(
        partial(click, corners=(CORNERS * size).ravel(), seamless=True)
    )
    return times


def start_over() -> None:
    """Stopping the worker also makes it forget the photo."""
    WORKER.stop()
    bpy.ops.wm.read_homefile(use_empty=True)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
