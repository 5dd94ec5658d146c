"""Try the installed add-on in a real window: what the tests cannot reach without Blender's event loop.

    xvfb-run blender --enable-event-simulate --python-exit-code 1 --python scripts/try_window.py

It interrupts runs in five ways, then measures the longest stall on 4096² images. It exits with 1 on a failure.
"""

import os
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import bpy
import numpy as np

LONGEST_STALL = 0.2
PACKAGE = next(name for name in sys.modules if name.startswith("bl_ext.") and name.endswith(".unshade"))
SAMPLE = Path(sys.modules[PACKAGE].__path__[0], "samples", "sample.jpg")
STEPPING = sys.modules[f"{PACKAGE}.blender.operators.modal"].SteppingOperator


def window() -> bpy.types.Window:
    return bpy.context.window_manager.windows[0]


def call(operator: Callable[..., object], *arguments: object, **options: object) -> None:
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window(), area=area):
        operator(*arguments, **options)


def press(key: str, **modifiers: bool) -> None:
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=300, y=300, **modifiers)


def workers() -> list[int]:
    return [int(pid) for pid in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()]


def base_colour() -> bpy.types.Image:
    return bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs[0].links[0].from_node.image


def click(image: bpy.types.Image) -> None:
    """Put `image` on the default cube, and start de-lighting it."""
    tree = bpy.data.materials["Material"].node_tree
    for old in [node for node in tree.nodes if node.type not in ("BSDF_PRINCIPLED", "OUTPUT_MATERIAL")]:
        tree.nodes.remove(old)
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    call(bpy.ops.ed.undo_push, message="Add the photo")
    call(bpy.ops.unshade.delight, "INVOKE_DEFAULT", True)


def wait() -> Iterator[None]:
    while STEPPING.running:
        yield
    for _ in range(5):
        yield
    assert len(workers()) <= 1 and not list(Path(tempfile.gettempdir()).glob("unshade-*"))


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
        click(bpy.data.images.load(str(SAMPLE)))
        while not STEPPING.running.job.progress:
            yield
        action()
        yield from wait()
        assert name != "Esc" or not workers(), "the worker went on after Esc"
        assert not any(image.unshade.format or image.packed_file for image in bpy.data.images), name
        print(f"{name} during a run: no harm", flush=True)

    click(bpy.data.images.load(str(SAMPLE)))
    yield from wait()
    assert base_colour().name == "sample_albedo"
    call(bpy.ops.ed.undo)
    assert base_colour().name == "sample.jpg" and not any(image.unshade.format for image in bpy.data.images)
    print("one undo reverts a finished run", flush=True)

    warm = workers()
    click(base_colour())
    yield from wait()
    assert base_colour().name == "sample_albedo" and workers() == warm
    print("a second click reuses the worker", flush=True)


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
        click(image)
        for _ in wait():
            times.append(time.thread_time())
            yield
        assert base_colour().unshade.photo == image
        start = time.thread_time()
        maps = [each for each in bpy.data.images if each.unshade.photo == image]
        assert [each.size[:] for each in maps] == [(4096, 4096)] * 4
        stall, decoding = np.diff(times).max(), time.thread_time() - start
        print(f"4096², {name}: longest stall {stall:.3f} s; Blender decodes the maps in {decoding:.3f} s", flush=True)
        assert stall <= LONGEST_STALL


def trial() -> Iterator[None]:
    press("ESC")  # the splash screen
    yield
    yield from interruptions()
    with tempfile.TemporaryDirectory() as folder:
        yield from stalls(Path(folder))


def tick(steps: Iterator[None]) -> float:
    try:
        next(steps)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    return 0.02


bpy.app.timers.register(partial(tick, trial()), first_interval=1, persistent=True)
