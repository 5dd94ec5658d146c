"""Try the installed add-on in a real window: what the tests cannot reach without Blender's event loop.

    xvfb-run blender --enable-event-simulate --python-exit-code 1 --python scripts/try_window.py

It interrupts runs in five ways, takes a photo through the corner tool and the fix brush with the mouse, and measures
the longest stall on 4096² images. It exits with 1 on a failure.
"""

import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

sys.path.insert(0, str(Path(__file__).parent))
from window_driver import PACKAGE, STEPPING, call, click, drag, editor, press, region, run, until_done, until_tool

LONGEST_STALL = 0.2
SAMPLE = Path(sys.modules[PACKAGE].__path__[0], "samples", "sample.jpg")


def workers() -> list[int]:
    return [int(pid) for pid in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()]


def base_colour() -> bpy.types.Image:
    return bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs[0].links[0].from_node.image


def delight(image: bpy.types.Image) -> None:
    """Put `image` on the default cube, and start de-lighting it."""
    tree = bpy.data.materials["Material"].node_tree
    for old in [node for node in tree.nodes if node.type not in ("BSDF_PRINCIPLED", "OUTPUT_MATERIAL")]:
        tree.nodes.remove(old)
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    call(bpy.ops.ed.undo_push, message="Add the photo")
    click(bpy.ops.unshade.delight)


def wait() -> Iterator[None]:
    yield from until_done()
    assert len(workers()) <= 1 and not list(Path(tempfile.gettempdir()).glob("unshade-job-*"))


def interruptions() -> Iterator[None]:
    actions = {
        "Esc": lambda: press("ESC"),
        "a killed worker": lambda: os.kill(workers()[0], signal.SIGKILL),
        "an undo": lambda: call(bpy.ops.ed.undo),
        "a deleted material": lambda: bpy.data.materials.remove(bpy.data.materials["Material"]),
        "another file": lambda: call(bpy.ops.wm.read_homefile, load_ui=False),
    }
    for name, action in actions.items():
        bpy.ops.wm.read_homefile(load_ui=False)
        yield
        delight(bpy.data.images.load(str(SAMPLE)))
        while not STEPPING.running.job.progress:
            yield
        action()
        yield from wait()
        assert name != "Esc" or not workers(), "the worker went on after Esc"
        assert not any(image.unshade.format or image.packed_file for image in bpy.data.images), name
        print(f"{name} during a run: no harm", flush=True)

    delight(bpy.data.images.load(str(SAMPLE)))
    yield from wait()
    assert base_colour().name == "sample_albedo"
    call(bpy.ops.ed.undo)
    assert base_colour().name == "sample.jpg" and not any(image.unshade.format for image in bpy.data.images)
    print("one undo reverts a finished run", flush=True)

    warm = workers()
    delight(base_colour())
    yield from wait()
    assert base_colour().name == "sample_albedo" and workers() == warm
    print("a second click reuses the worker", flush=True)


def tools() -> Iterator[None]:
    bpy.ops.wm.read_homefile(load_ui=False)
    yield
    delight(bpy.data.images.load(str(SAMPLE)))
    yield from wait()
    click(bpy.ops.unshade.corners)
    yield from until_tool()
    tool = STEPPING.running.tool
    wanted = np.array([(0.1, 0.2), (0.9, 0.1), (0.95, 0.9), (0.15, 0.8)]) * tool.size
    for start, end in zip(tool.on_screen(tool.corners), tool.on_screen(wanted), strict=True):
        yield from drag(start, end)
    press("RET")
    yield from wait()
    assert np.allclose(base_colour().unshade.corners, wanted.ravel(), atol=0.01 * tool.size.max())
    print("the dragged corners are stored", flush=True)

    cube, view = bpy.data.objects["Cube"], editor().spaces.active.region_3d
    top = next(face for face in cube.data.polygons if face.normal.z > 0.9)
    uv = np.mean([cube.data.uv_layers[0].uv[loop].vector for loop in top.loop_indices], 0)
    place = np.array(location_3d_to_region_2d(region(), view, top.center))
    before = pixels(base_colour())
    click(bpy.ops.unshade.fix)
    yield from until_tool()
    type(STEPPING.running.tool).radius = 10
    yield from drag(place - (4, 0), place + np.array([4, 0]))
    yield from wait()
    changed = np.argwhere((pixels(base_colour()) != before).any(2))
    assert np.allclose(changed.mean(0)[::-1] / base_colour().size, uv, atol=0.05)
    call(bpy.ops.ed.undo)
    assert np.array_equal(pixels(base_colour()), before) and not base_colour().unshade.strokes
    print("a stroke repairs the place under the mouse, and one undo takes it back", flush=True)


def pixels(image: bpy.types.Image) -> np.ndarray:
    values = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(values.ravel())
    return values


def stalls(folder: Path) -> Iterator[None]:
    """In CPU time of the main thread, so that other work on the machine does not count."""
    painted = bpy.data.images.load(str(SAMPLE))
    painted.scale(4096, 4096)
    painted.save(filepath=str(folder / "large.jpg"))
    painted.pixels[0] = 0
    for name in ("a file", "unsaved paint"):
        image = painted if name == "unsaved paint" else bpy.data.images.load(str(folder / "large.jpg"))
        yield
        times = [time.thread_time()]
        delight(image)
        for _ in wait():
            times.append(time.thread_time())
            yield
        assert base_colour().unshade.photo == image
        start = time.thread_time()
        maps = [each for each in bpy.data.images if each.unshade.photo == image]
        assert [each.size[:] for each in maps] == [(4096, 4096)] * len(maps)
        stall, decoding = np.diff(times).max(), time.thread_time() - start
        print(f"4096², {name}: longest stall {stall:.3f} s; Blender decodes the maps in {decoding:.3f} s", flush=True)
        assert stall <= LONGEST_STALL


def trial() -> Iterator[None]:
    press("ESC")  # the splash screen
    yield
    yield from interruptions()
    yield from tools()
    with tempfile.TemporaryDirectory() as folder:
        yield from stalls(Path(folder))


run(trial())
