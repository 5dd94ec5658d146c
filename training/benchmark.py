"""Time the product beside the paper's method, and print a table: python -m training.benchmark [--huge]

Run it on an idle machine. The photos are the shipped sample, mirrored until it fills each size.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import TypeAlias

import numpy as np
import pyvips
from numpy.typing import NDArray
from unshade import delight
from unshade.imaging import parallel, poisson
from unshade.imaging.encoding import Pixels
from unshade.io.reading import read
from unshade.pipeline import runtime
from unshade.pipeline.runtime import Model, Network

SIDE = 2048
HUGE = (8192, 16384)
PRIME = 2039
FOLDER = 8  # photos

Row: TypeAlias = tuple[str, str]
Batches: TypeAlias = list[NDArray[np.float32]]


def seconds(work: Callable[[], object], runs: int) -> float:
    """The median."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def make_photo(path: Path, side: int) -> Path:
    sample = pyvips.Image.new_from_file(str(files("unshade") / "samples/sample.jpg"))
    sample.embed(0, 0, side, side, extend="mirror").jpegsave(str(path), Q=92)
    return path


def command(photo: Path, output: str, *options: str, device: str, runs: int) -> tuple[float, float]:
    """The seconds and the peak GiB of the whole command."""
    peaks = []

    def run() -> None:
        arguments = [sys.executable, "-m", "unshade", photo.name, "-o", output, "--overwrite", "--device", device]
        process = subprocess.Popen([*arguments, *options], cwd=photo.parent, stderr=subprocess.PIPE, text=True)
        _, status, usage = os.wait4(process.pid, 0)
        if (messages := process.communicate()[1]) and status:
            sys.exit(messages)
        peaks.append(usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20))

    return seconds(run, runs), max(peaks)


def rows(folder: Path, side: int, huge: bool, device: str, runs: int) -> Iterator[Row]:
    # The commands go first, since a child's peak memory is never less than that of its parent, which loads PyTorch.
    photo, timed = make_photo(folder / "photo.jpg", side), partial(command, device=device)
    whole, peak = timed(photo, "albedo.png", runs=2 * runs + 1)
    yield f"`unshade photo.jpg -o albedo.png`, {side}²", f"{whole:.2f} s, {peak:.2f} GiB"
    for options in (
        "--tileable",
        "--maps albedo,normal,height,roughness",
        "--model scene --maps albedo,shading,shadow",
    ):
        yield f"With `{options}`", "{:.2f} s, {:.2f} GiB".format(*timed(photo, "maps/", *options.split(), runs=runs))
    (many := folder / "photos").mkdir()
    for number in range(FOLDER):
        shutil.copy(photo, many / f"{number}.jpg")
    yield f"A folder of {FOLDER}, for each photo", f"{timed(many, 'maps/', runs=1)[0] / FOLDER:.2f} s"
    for large in HUGE if huge else ():
        taken, peak = timed(make_photo(folder / "large.jpg", large), "albedo.png", runs=1)
        yield f"{large}²", f"{taken:.1f} s ({taken / whole:.1f}× that of {side}²), {peak:.2f} GiB"

    pixels = read(photo).pixels
    yield from _inside(pixels, whole, device, runs)
    yield from _solver(runs)
    paper = _paper_seconds(pixels)
    yield f"The `paper` preset in eager PyTorch on the CPU, {side}², compute alone", f"{paper:.1f} s"
    yield "That ÷ the whole command", f"{paper / whole:.1f}×"


def _inside(pixels: Pixels, whole: float, device: str, runs: int) -> Iterator[Row]:
    """The networks' time is what is saved when they hand back recorded results instead of running."""
    model = Model.stored("surface", device, with_maps=False)
    calls: list[tuple[str, list[tuple[int, ...]]]] = []
    results: dict[tuple[str, tuple[int, ...]], Batches] = {}

    def recording(name: str, part: Network, *batches: NDArray[np.float32]) -> Batches:
        calls.append((name, [batch.shape for batch in batches]))
        return results.setdefault((name, batches[0].shape), part(*batches))

    def replaying(name: str, *batches: NDArray[np.float32]) -> Batches:
        return results[name, batches[0].shape]

    recorder = Model("surface", partial(recording, "", model.unet), partial(recording, "refiner", model.refiner))
    delight(pixels, model=recorder)
    warm = seconds(partial(delight, pixels, model=model), runs)
    player = Model("surface", partial(replaying, ""), partial(replaying, "refiner"))
    rest = seconds(partial(delight, pixels, model=player), runs)
    yield "`unshade.delight` with the model loaded", f"{warm:.2f} s"
    yield "Of that, all but the networks: colour, tiling, joining", f"{rest:.2f} s, {rest / whole:.0%} of the command"

    rate, peak = _flops(calls) / (warm - rest) / 1e9, _matrix_peak() / 1e9
    yield "The networks' convolutions, margins included", f"{rate:.0f} GFLOP/s"
    yield "The CPU's peak in float32 matrix products", f"{peak:.0f} GFLOP/s, so the networks reach {rate / peak:.0%}"

    tile = [np.zeros(shape, np.float32) for shape in ((1, 3, 512, 512), (1, 10, 256, 256))]
    yield "The U-Net on one 512² tile", f"{1000 * seconds(partial(model.unet, *tile), 2 * runs + 1):.1f} ms"
    if device != "cpu":
        difference = np.abs(delight(pixels, model=model).astype(int) - delight(pixels, device="cpu"))
        yield (
            "Difference from the CPU's albedo, in 8-bit steps",
            f"mean {difference.mean():.4f}, most {difference.max()}",
        )


def _flops(calls: list[tuple[str, list[tuple[int, ...]]]]) -> int:
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from .registry import NETWORKS

    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        parts = NETWORKS["surface"]().parts()
        for name, shapes in calls:
            parts[name](*map(torch.empty, shapes))
    skipped = counter.get_flop_counts().get("Refiner.head_for_maps", {})
    return counter.get_total_flops() - sum(skipped.values())


def _matrix_peak(side: int = 2048) -> float:
    """The best of numpy's and PyTorch's libraries."""
    import torch

    matrix = np.ones((side, side), np.float32)
    products = partial(np.matmul, matrix, matrix), partial(torch.mm, *[torch.from_numpy(matrix)] * 2)
    return 2 * side**3 / min(seconds(product, 1) for product in products for _ in range(5))


def _solver(runs: int) -> Iterator[Row]:
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    rng = np.random.default_rng(0)
    sources = (rng.standard_normal((side, side), np.float32) for side in (SIDE, PRIME))
    even, prime = (seconds(partial(poisson.solve, source, "free"), 2 * runs + 1) for source in sources)
    yield f"A Poisson solve of {SIDE}², and of {PRIME}² (a prime)", f"{even:.3f} s, {prime:.3f} s"

    source = rng.standard_normal((251, 307), np.float32)
    down, across = (sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], (side, side)) for side in source.shape)
    exact = spsolve(sparse.kronsum(across, down, "csc"), source.ravel()).reshape(source.shape)
    error = np.abs(poisson.solve(source, "fixed") - exact).max() / np.abs(exact).max()
    yield "Its largest relative difference from a sparse direct solver, 251×307", f"{error:.0e}"


def _paper_seconds(pixels: Pixels) -> float:
    """The weights are random, since only the time counts."""
    from .networks.paper import PaperNet

    paper, photo = PaperNet().eval(), pixels.astype(np.float32) / 255
    paper.delight(photo[:64, :64])
    return seconds(partial(paper.delight, photo), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also run 8192² and 16384²")
    parser.add_argument("--device", choices=runtime.DEVICES, default="cpu")
    parser.add_argument("--side", type=int, default=SIDE)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of at least this many")
    args = parser.parse_args()
    print(f"| Measure | {args.device}, {parallel.CORES} cores |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for measure, figure in rows(Path(folder), args.side, args.huge, args.device, args.runs):
            print(f"| {measure} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
