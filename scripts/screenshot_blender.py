"""Retake the manual's pictures of Blender, with the installed add-on and ImageMagick:

python scripts/picture_material.py --photo wall.jpg
xvfb-run -s '-screen 0 1280x760x24' blender -p 0 0 1280 760 --enable-event-simulate \\
    --python scripts/screenshot_blender.py -- wall.jpg docs/images
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from window_driver import call, click, drag, editor, press, region, run, until_done, until_tool, window

PHOTO, FOLDER = sys.argv[-2:]


def shoot(name: str) -> Iterator[float]:
    for _ in range(3):
        while bpy.app.is_job_running("SHADER_COMPILATION"):
            yield 1
        region("UI").active_panel_category = "Unshade"
        editor().tag_redraw()
        yield 2
    # Blender's own screenshots come out black under Xvfb.
    area = editor()
    crop = f"{area.width}x{area.height}+{area.x}+{window().height - area.y - area.height}"
    subprocess.run(["import", "-window", "root", "-crop", crop, "-quality", "82", f"{FOLDER}/{name}"], check=True)


def pictures() -> Iterator[float | None]:
    bpy.data.batch_remove(bpy.data.objects)
    bpy.context.scene.eevee.taa_samples = 1
    bpy.context.scene.view_settings.view_transform = "Standard"
    view = editor().spaces.active
    view.show_region_ui, view.show_region_toolbar, view.show_gizmo, view.overlay.show_overlays = (
        True,
        False,
        False,
        False,
    )
    call(bpy.ops.view3d.view_axis, type="TOP")
    view.region_3d.view_distance, view.region_3d.view_location.x = 2.1, 0.38
    call(bpy.ops.unshade.import_photo, filepath=PHOTO)
    view.shading.type = "SOLID"  # which spares a computer without a GPU much drawing
    yield 1

    click(bpy.ops.unshade.corners)
    yield from until_tool()
    yield from shoot("blender-corners.jpg")
    press("RET")
    yield from until_done()
    call(bpy.ops.unshade.reshape, seamless=True)
    view.shading.type = "MATERIAL"

    click(bpy.ops.unshade.fix)
    yield from drag((330, 430), (345, 250), lets_go=False)
    yield from shoot("blender-fix.jpg")
    press("ESC")
    yield from until_done()

    record = bpy.context.view_layer.objects.active.active_material.node_tree.nodes.active.unshade
    record.size = 1
    yield from shoot("blender-viewport.jpg")

    editor().ui_type = "ShaderNodeTree"
    record.strength = 0.8
    yield 2
    call(bpy.ops.node.view_all)
    for _ in range(8):
        call(bpy.ops.view2d.zoom_in)
    yield from shoot("blender-nodes.jpg")


run(pictures())
