"""File > Export > Wavefront runs no Python. So its file browser is watched, and the export is repeated after it."""

import bpy
from bpy.types import Menu, Space

from ..registry import Registry

OPERATOR = "WM_OT_obj_export"
INTERVAL = 0.2
NOT_SETTINGS = ("rna_type", "sort_method")

_earlier = {"filepath": ""}


def register(registry: Registry) -> None:
    browser = bpy.types.SpaceFileBrowser
    registry.on_removal(
        browser.draw_handler_remove, browser.draw_handler_add(_notice, (), "WINDOW", "POST_PIXEL"), "WINDOW"
    )
    registry.on_removal(lambda: bpy.app.timers.is_registered(_watch) and bpy.app.timers.unregister(_watch))


def _notice() -> None:
    """Blender stores an operator's settings only if it ran, so a path that is cleared here tells OK from Cancel."""
    if _is_dialog(bpy.context.space_data) and not bpy.app.timers.is_registered(_watch):
        last = bpy.context.window_manager.operator_properties_last(OPERATOR)
        _earlier["filepath"], last.filepath = last.filepath, ""
        bpy.app.timers.register(_watch, first_interval=INTERVAL)


def _watch() -> float | None:
    manager = bpy.context.window_manager
    if any(_is_dialog(area.spaces.active) for window in manager.windows for area in window.screen.areas):
        return INTERVAL
    last = manager.operator_properties_last(OPERATOR)
    if not last.filepath:
        last.filepath = _earlier["filepath"]
    elif any(image.unshade.role == "albedo" for image in bpy.data.images):
        names = (each.identifier for each in last.bl_rna.properties if last.is_property_set(each.identifier))
        with bpy.context.temp_override(window=manager.windows[0]):
            try:
                bpy.ops.wm.obj_export(**{name: getattr(last, name) for name in names if name not in NOT_SETTINGS})
            except RuntimeError as error:
                _show(str(error).removeprefix("Error: "))
    return None


def _is_dialog(space: Space | None) -> bool:
    operator = getattr(space, "active_operator", None)
    return bool(operator and operator.bl_idname == OPERATOR)


def _show(message: str) -> None:
    def draw(menu: Menu, _context: object) -> None:
        menu.layout.label(text=message, translate=False)

    bpy.context.window_manager.popup_menu(draw, title="The OBJ file has no textures", icon="ERROR")
