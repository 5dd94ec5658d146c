"""All that Unshade adds to Blender, and its removal."""

from contextlib import ExitStack

import bpy

from . import command, panel, properties
from .client import worker_process
from .operators import delight, importer, mask, modal

CLASSES = (
    properties.ImageRecord,
    properties.NodeRecord,
    properties.SceneRecord,
    delight.Delight,
    delight.DelightSelected,
    delight.RemoveMaps,
    importer.ImportPhoto,
    importer.DropPhoto,
    mask.PaintMask,
    mask.RemoveMask,
    panel.ViewportPanel,
    panel.ShaderPanel,
    panel.ImagePanel,
)
RECORDS = {
    bpy.types.Image: properties.ImageRecord,
    bpy.types.ShaderNodeTexImage: properties.NodeRecord,
    bpy.types.Scene: properties.SceneRecord,
}

_removal = ExitStack()


def register() -> None:
    unregister()  # a script that is run twice registers twice
    for cls in CLASSES:
        bpy.utils.register_class(cls)
        _removal.callback(bpy.utils.unregister_class, cls)
    for owner, record in RECORDS.items():
        owner.unshade = bpy.props.PointerProperty(type=record)
        _removal.callback(delattr, owner, "unshade")

    bpy.types.TOPBAR_MT_file_import.append(importer.draw_menu_entry)
    _removal.callback(bpy.types.TOPBAR_MT_file_import.remove, importer.draw_menu_entry)
    bpy.app.handlers.save_pre.append(properties.keep_brush_strokes)
    _removal.callback(bpy.app.handlers.save_pre.remove, properties.keep_brush_strokes)
    _removal.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("unshade", command.run))


def unregister() -> None:
    if operator := modal.SteppingOperator.running:
        operator.cancel(bpy.context)
    worker_process.WORKER.stop()
    _removal.close()
