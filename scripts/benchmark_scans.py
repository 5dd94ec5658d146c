"""Time De-light Scan on a small scan and on a million triangles with an 8192² atlas: python scripts/benchmark_scans.py

The time runs from the click to the wired nodes. The memory is the peak of Blender and its worker together.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np
import psutil
import pyvips
import unshade
from unshade.blender.client.worker_process import WORKER
from unshade.blender.nodes.wiring import new_material
from unshade.blender.operators.modal import SteppingOperator
from unshade.imaging.encoding import Encoding
from unshade.scans.rays import RayCaster
from unshade.scans.scan import Floats, unit

SIZES = {"small": (20_000, 1024), "large": (1_000_000, 8192)}
LIMITS = (180, 6)  # seconds and GiB, on two cores
CHARTS, GUTTER = 16, 0.02  # along each side of the atlas; of a chart
SUN = unit(np.array([0.7, -0.4, 0.55]))
SAMPLE = Path(unshade.__file__).parent / "samples" / "sample.jpg"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time De-light Scan, and measure its memory.")
    parser.add_argument("--only", choices=SIZES, help="one of the two scans")
    only = parser.parse_args().only
    unshade.register()
    is_within = True
    for name, (triangles, side) in SIZES.items():
        if only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                bpy.ops.wm.read_homefile(use_empty=True)
                count = build_terrain(triangles, side, Path(folder, "atlas.jpg"))
                seconds, cpu, memory, pause = measure()
            figures = f"{seconds:.0f} s, {cpu:.0f} CPU s, {memory:.1f} GiB; Blender's longest step took {pause:.2f} s"
            print(f"{count:,} triangles, {side}²: {figures}", flush=True)
            is_within &= seconds <= LIMITS[0] and memory <= LIMITS[1]
    unshade.unregister()
    sys.exit(0 if is_within else f"past the limit of {LIMITS[0]} s or {LIMITS[1]} GiB")


def measure() -> tuple[float, float, float, float]:
    """Seconds, CPU seconds, GiB, and the seconds for which Blender stood still at most."""
    blender, advance = psutil.Process(), SteppingOperator._advance
    memory, pauses = [0], [0.0]

    def watched(operator: SteppingOperator) -> set[str]:
        began = time.perf_counter()
        status = advance(operator)
        pauses.append(time.perf_counter() - began)
        if WORKER.process:
            memory.append(blender.memory_info().rss + psutil.Process(WORKER.process.pid).memory_info().rss)
        return status

    WORKER.stop()
    start, cpu = time.perf_counter(), time.process_time()
    with patch.object(SteppingOperator, "_advance", watched):
        bpy.ops.unshade.delight_scan()
    cpu = time.process_time() - cpu + sum(sum(worker.cpu_times()[:2]) for worker in blender.children())
    return time.perf_counter() - start, cpu, max(memory) / 2**30, max(pauses)


def on_terrain(x: Floats, y: Floats) -> Floats:
    rng = np.random.default_rng(0)
    waves = [(rng.normal(0, 9 * 1.25**n, 2), 0.03 / 1.3**n) for n in range(16)]
    return np.stack([x, y, sum(np.sin(x * a + y * b + a) * height for (a, b), height in waves)], -1)


def build_terrain(triangles: int, side: int, path: Path) -> int:
    """Hills in shuffled square charts, with a sun's shadows and a tree's baked in. Returns the count of triangles."""
    steps = int(np.ceil(np.sqrt(triangles / 2) / CHARTS))
    cells = np.random.default_rng(0).permutation(CHARTS**2)  # the part of the ground that each chart shows
    inside = np.dstack(np.meshgrid(*[np.linspace(0, 1, steps + 1)] * 2))
    ground, uv = (
        (np.stack(np.divmod(numbers, CHARTS)[::-1], 1)[:, None, None] + part) / CHARTS
        for numbers, part in ((cells, inside), (np.arange(CHARTS**2), GUTTER + inside * (1 - 2 * GUTTER)))
    )
    points = on_terrain(ground[..., 0], ground[..., 1]).reshape(-1, 3)
    grid = np.arange(len(points)).reshape(ground.shape[:3])
    quads = np.stack([grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]], -1)
    faces = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

    chart, within = np.divmod((np.dstack(np.meshgrid(*[np.arange(1024)] * 2)) + 0.5) * CHARTS / 1024, 1)
    row, column = np.divmod(cells[(chart @ (1, CHARTS)).astype(int)], CHARTS)
    x, y = np.moveaxis(np.dstack([column, row]) + (within - GUTTER) / (1 - 2 * GUTTER), 2, 0) / CHARTS
    places = on_terrain(x, y)
    normals = unit(np.cross(on_terrain(x + 1e-4, y) - places, on_terrain(x, y + 1e-4) - places))
    is_lit = RayCaster(points, faces).is_open((places + 2e-3 * normals).reshape(-1, 3), SUN).reshape(x.shape)
    sun = np.maximum(normals @ SUN, 0) * is_lit * np.clip(np.hypot(x - 0.4, y - 0.5) * 50 - 10, 0, 1)
    light = sun[..., None] * (0.8, 0.75, 0.65) + (1 + normals[..., 2:]) * (0.08, 0.1, 0.13)
    levels = Encoding(np.dtype(np.uint8), linear=False).encode(light[::-1].astype(np.float32))
    grain = pyvips.Image.new_from_file(str(SAMPLE)).embed(0, 0, side, side, extend="mirror") / 1020 + 0.6
    (pyvips.Image.new_from_array(levels, interpretation="srgb").resize(side / 1024) * grain).jpegsave(str(path), Q=90)

    mesh = bpy.data.meshes.new("Terrain")
    mesh.from_pydata(points, [], faces, shade_flat=False)
    mesh.uv_layers.new().uv.foreach_set("vector", uv.reshape(-1, 2)[faces].astype(np.float32).ravel())
    mesh.materials.append(new_material("Terrain", bpy.data.images.load(str(path)), has_alpha=False)[0])
    bpy.context.scene.collection.objects.link(item := bpy.data.objects.new("Terrain", mesh))
    item.select_set(True)
    return len(faces)


if __name__ == "__main__":
    main()
