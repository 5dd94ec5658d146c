"""Working Blender's window from a script. Start Blender with --enable-event-simulate and the add-on enabled."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

PACKAGE = next(name for name in sys.modules if name.rpartition(".")[2] == "unshade")
STEPPING = import_module(f"{PACKAGE}.blender.operators.modal").SteppingOperator


def window() -> bpy.types.Window:
    return bpy.context.window_manager.windows[0]


def editor() -> bpy.types.Area:
    return max(window().screen.areas, key=lambda area: area.width * area.height)


def region(kind: str = "WINDOW") -> bpy.types.Region:
    return next(each for each in editor().regions if each.type == kind)


def call(operator: Callable[..., object], *arguments: object, **options: object) -> None:
    with bpy.context.temp_override(window=window(), area=editor(), region=region()):
        operator(*arguments, **options)


def click(operator: Callable[..., object], **options: object) -> None:
    """As its button does: it returns at once, and makes an undo step."""
    call(operator, "INVOKE_DEFAULT", True, **options)


def press(key: str, **modifiers: bool) -> None:
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=300, y=300, **modifiers)


def drag(start: ArrayLike, end: ArrayLike, lets_go: bool = True) -> Iterator[None]:
    """In pixels of the editor's main region."""
    events = [("MOUSEMOVE", "NOTHING", start), ("LEFTMOUSE", "PRESS", start), ("MOUSEMOVE", "NOTHING", end)]
    for kind, value, place in events + [("LEFTMOUSE", "RELEASE", end)] * lets_go:
        x, y = np.add(place, (region().x, region().y)).round().astype(int)
        window().event_simulate(kind, value, x=x, y=y)
        yield


def until_tool() -> Iterator[None]:
    while not STEPPING.running.tool:
        yield


def until_done() -> Iterator[None]:
    while STEPPING.running:
        yield
    for _ in range(5):
        yield


def run(steps: Iterator[Any]) -> None:
    """Blender has its turn at each yield, for the seconds that are yielded. It exits at the end, with 1 on a fault."""
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.app.timers.register(partial(_tick, steps), first_interval=1, persistent=True)


def _tick(steps: Iterator[Any]) -> float:
    try:
        return float(next(steps) or 0.02)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)
