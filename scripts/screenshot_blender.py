"""Retake the pictures of docs/blender.md with the installed add-on and ImageMagick:

xvfb-run -s '-screen 0 1280x760x24' blender -p 0 0 1280 760 --python scripts/screenshot_blender.py -- docs/images
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import bpy

PACKAGE = next(name for name in sys.modules if name.startswith("bl_ext.") and name.endswith(".unshade"))
SAMPLE = Path(sys.modules[PACKAGE].__path__[0], "samples", "sample.jpg")
AREA = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")


def editor() -> AbstractContextManager[None]:
    region = next(region for region in AREA.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=AREA, region=region)


def shoot(name: str) -> Iterator[float]:
    next(region for region in AREA.regions if region.type == "UI").active_panel_category = "Unshade"
    for _ in range(4):  # shaders compile between redraws
        AREA.tag_redraw()
        yield 5
    # Blender's own screenshots come out black under Xvfb.
    top = bpy.context.window_manager.windows[0].height - AREA.y - AREA.height
    crop = f"{AREA.width}x{AREA.height}+{AREA.x}+{top}"
    subprocess.run(["import", "-window", "root", "-crop", crop, "-quality", "88", f"{sys.argv[-1]}/{name}"], check=True)


def pictures() -> Iterator[float]:
    with editor():
        bpy.data.batch_remove(bpy.data.objects)
        bpy.ops.unshade.import_photo(filepath=str(SAMPLE))
        bpy.ops.view3d.view_axis(type="TOP")
        view = AREA.spaces.active
        view.show_region_ui, view.show_gizmo, view.overlay.show_overlays = True, False, False
        view.region_3d.view_distance, view.region_3d.view_location.x = 3, 0.45
    yield 2
    yield from shoot("blender-viewport.jpg")

    AREA.ui_type = "ShaderNodeTree"
    bpy.data.materials["sample"].node_tree.nodes.active.unshade.strength = 0.8
    yield 2
    with editor():
        bpy.ops.node.view_all()
    yield from shoot("blender-nodes.jpg")
    os._exit(0)


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.scene.eevee.taa_samples = 1
bpy.app.timers.register(partial(next, pictures()), first_interval=1)
