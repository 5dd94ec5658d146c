"""Time a click in Blender beside the command, on one JPEG: python scripts/benchmark_blender.py [--size 2048]"""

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

import bpy
import pyvips
import unshade

SAMPLE = Path(unshade.__file__).parent / "samples" / "sample.jpg"
COMMAND = "unshade photo.jpg -o albedo.png"
CLICKS: dict[str, dict[str, object]] = {
    "whole material": {},
    "albedo only": {"whole_material": False},
    "scene layers": {"model": "scene"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a click in Blender beside the command.")
    parser.add_argument("--size", type=int, default=2048, help="the photo's side in pixels (default: 2048)")
    parser.add_argument("--rounds", type=int, default=5, help="the median of this many is shown (default: 5)")
    options = parser.parse_args()

    times: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        photo, albedo = Path(folder, "photo.jpg"), Path(folder, "albedo.png")
        sample = pyvips.Image.new_from_file(str(SAMPLE))
        sample.embed(0, 0, options.size, options.size, extend="mirror").jpegsave(str(photo), Q=92)
        command = [Path(sys.executable).with_name("unshade"), photo, "-o", albedo]
        for _ in range(options.rounds):
            times[COMMAND].append(seconds(partial(subprocess.run, command, check=True, capture_output=True)))
            albedo.unlink()
            for name, arguments in CLICKS.items():
                unshade.register()
                for which in ("first", "second"):
                    put_on_a_plane(photo)
                    times[f"{which} click, {name}"].append(seconds(partial(bpy.ops.unshade.delight, **arguments)))
                unshade.unregister()  # ends the worker

    for name, values in times.items():
        median = statistics.median(values)
        print(f"{name:32}{median:6.2f} s{median / statistics.median(times[COMMAND]):6.2f}×")


def put_on_a_plane(photo: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.active_material = material = bpy.data.materials.new("Material")
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(photo))
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
