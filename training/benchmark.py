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
from unshade import delight
from unshade.imaging import parallel, poisson
from unshade.imaging.encoding import Pixels
from unshade.io.reading import read, read_header
from unshade.pipeline.devices import DEVICES
from unshade.pipeline.runtime import Model

SIDE = 2048
HUGE = (8192, 16384)
PRIME = 2039
FOLDER = 8  # photos
LADDER = (4, 6, 7, 8, 9, 11, 12, 14)  # sixteenths of the side
FOUR_MAPS = "--maps albedo,normal,height,roughness"
SLANT = np.array([[0.08, 0.1], [0.95, 0.02], [0.97, 0.96], [0.03, 0.88]])

Row: TypeAlias = tuple[str, str]


def seconds(work: Callable[[], object], runs: int) -> float:
    """The median."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def make_photo(path: Path, width: int, height: int) -> Path:
    sample = pyvips.Image.new_from_file(str(files("unshade") / "samples/sample.jpg"))
    sample.embed(0, 0, width, height, extend="mirror").jpegsave(str(path), Q=92)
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


def rows(folder: Path, args: argparse.Namespace) -> Iterator[Row]:
    # The commands go first, since a child's peak memory is never less than that of its parent, which loads PyTorch.
    side, runs, timed = args.side, args.runs, partial(command, device=args.device)
    photo = make_photo(folder / "photo.jpg", side, side)
    whole, peak = timed(photo, "albedo.png", runs=2 * runs + 1)
    yield f"`unshade photo.jpg -o albedo.png`, {side}²", f"{whole:.2f} s, {peak:.2f} GiB"
    for options in ("--tileable", "--detail full", FOUR_MAPS, "--model scene --maps albedo,shading,shadow"):
        yield f"With `{options}`", "{:.2f} s, {:.2f} GiB".format(*timed(photo, "maps/", *options.split(), runs=runs))
    (many := folder / "photos").mkdir()
    for number in range(FOLDER):
        shutil.copy(photo, many / f"{number}.jpg")
    yield f"A folder of {FOLDER}, for each photo", f"{timed(many, 'maps/', runs=1)[0] / FOLDER:.2f} s"
    sides = [side * sixteenths // 16 for sixteenths in LADDER]
    times = (timed(make_photo(folder / "other.jpg", each, each), "albedo.png", runs=runs)[0] for each in sides)
    yield ", ".join(f"{each}²" for each in sides), ", ".join(f"{taken:.2f}" for taken in times) + " s"
    for large in HUGE if args.huge else ():
        taken, peak = timed(make_photo(folder / "huge.jpg", large, large), "albedo.png", runs=1)
        yield f"{large}²", f"{taken:.1f} s ({taken / whole:.1f}× that of {side}²), {peak:.2f} GiB"

    large_photo = (
        Path(shutil.copy(args.photo, folder))
        if args.photo
        else make_photo(folder / "large.jpg", 2 * side, side * 3 // 2)
    )
    header = read_header(large_photo)
    plain, peak = timed(large_photo, "maps/", *FOUR_MAPS.split(), runs=runs)
    yield f"Four maps of {header.width * header.height / 1e6:.0f} megapixels", f"{plain:.2f} s, {peak:.2f} GiB"
    yield from _finishing(large_photo, plain, partial(timed, runs=runs))

    pixels = read(photo).pixels
    yield from _inside(pixels, args.device, runs)
    yield from _solver(runs)
    baselines = {"The `paper` preset in eager PyTorch": _paper_seconds(pixels)}
    if args.baseline:
        baselines["The baseline script"] = float(subprocess.check_output([sys.executable, args.baseline, str(side)]))
    for name, taken in baselines.items():
        yield f"{name}, {side}², compute alone", f"{taken:.1f} s"
        yield f"{name} ÷ the whole command; and ÷ the four maps", f"{taken / whole:.1f}×; {taken / plain:.1f}×"


def _finishing(photo: Path, plain: float, timed: Callable[..., tuple[float, float]]) -> Iterator[Row]:
    """Each step that finishes a material, against the plain maps."""
    height, width = read(photo).pixels.shape[:2]
    corners = "--corners " + ",".join(str(round(value)) for value in (SLANT * [width, height]).ravel())
    stroke = pyvips.Image.black(width, height).draw_circle(255, width // 2, height // 2, width // 10, fill=True)
    stroke.pngsave(str(photo.with_name("stroke.png")))
    steps = [corners, "--corners auto", "--seamless", "--size 2048", "--fix stroke.png", "--preset unreal"]
    for options in [*steps, " ".join([corners, *steps[2:]])]:
        taken = timed(photo, "finished/", *FOUR_MAPS.split(), *options.split())[0]
        yield f"With `{options.replace(corners, '--corners …')}`", f"{taken / plain:.2f}× that"


def _inside(pixels: Pixels, device: str, runs: int) -> Iterator[Row]:
    model = Model.stored("surface", device, with_maps=False)
    albedo = delight(pixels, model=model)
    yield "`unshade.delight` with the model loaded", f"{seconds(partial(delight, pixels, model=model), runs):.2f} s"
    tile = [np.zeros(shape, np.float32) for shape in ((1, 3, 512, 512), (1, 10, 256, 256))]
    yield "The U-Net on one 512² tile", f"{1000 * seconds(partial(model.unet, *tile), 2 * runs + 1):.1f} ms"
    if device != "cpu":
        difference = np.abs(albedo.astype(int) - delight(pixels, device="cpu"))
        yield (
            "Difference from the CPU's albedo, in 8-bit steps",
            f"mean {difference.mean():.2f}, most {difference.max()}",
        )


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
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.add_argument("--side", type=int, default=SIDE)
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of at least this many")
    parser.add_argument("--photo", type=Path, help="a large photo of your own, for the four maps")
    parser.add_argument("--baseline", type=Path, help="a Python script that takes a side and prints its seconds")
    args = parser.parse_args()
    print(f"| Measure | {args.device}, {parallel.CORES} cores |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for measure, figure in rows(Path(folder), args):
            print(f"| {measure} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
