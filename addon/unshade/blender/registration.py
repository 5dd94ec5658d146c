"""All that Unshade adds to Blender, and its removal. Each package lists its own classes, handlers and menus."""

import bpy
from bpy.props import PointerProperty

from . import command, packing, preferences, properties
from .exporters import hooks, obj_dialog
from .nodes import controls
from .operators import export, maps, mask
from .operators import registration as operators
from .panel import main, sections
from .registry import Registry
from .scans import registration as scans
from .sidebar import sub_panels

RECORDS = {
    bpy.types.Image: properties.ImageRecord,
    bpy.types.ShaderNodeTexImage: controls.NodeRecord,
    bpy.types.Scene: properties.SceneRecord,
}

_registry = Registry()


def register() -> None:
    unregister()  # a script that is run twice registers twice
    for owner, record in RECORDS.items():
        _registry.classes(record)
        _registry.attribute(owner, "unshade", PointerProperty(type=record))
    _registry.append(bpy.app.handlers.save_pre, packing.keep_brush_strokes)
    _registry.append(bpy.app.handlers.load_post, packing.rename_older_files)
    _registry.classes(preferences.Preferences, mask.PaintMask, mask.RemoveMask, maps.RemoveMaps, export.ExportMaps)
    _registry.classes(*main.PANELS, *sub_panels(*sections.SECTIONS))
    operators.register(_registry)
    scans.register(_registry)
    hooks.register(_registry)
    obj_dialog.register(_registry)
    _registry.on_removal(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("unshade", command.run))


def unregister() -> None:
    _registry.remove_all()
