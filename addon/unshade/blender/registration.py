"""All that Unshade adds to Blender, and its removal."""

from contextlib import ExitStack

import bpy

from . import command, delight, importer, mask, panel, records, stepping, warm

CLASSES = (
    records.ImageRecord,
    records.NodeRecord,
    records.SceneRecord,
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
    bpy.types.Image: records.ImageRecord,
    bpy.types.ShaderNodeTexImage: records.NodeRecord,
    bpy.types.Scene: records.SceneRecord,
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
    bpy.app.handlers.save_pre.append(records.keep_brush_strokes)
    _removal.callback(bpy.app.handlers.save_pre.remove, records.keep_brush_strokes)
    _removal.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("unshade", command.run))


def unregister() -> None:
    if operator := stepping.SteppingOperator.running:
        operator.cancel(bpy.context)
    warm.WORKER.stop()
    _removal.close()
