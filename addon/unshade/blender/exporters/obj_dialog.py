"""File > Export > Wavefront runs no Python. So its file browser is watched, and the export is repeated after it."""

from pathlib import Path

import bpy
from bpy.types import Menu, Space

from ..registry import Registry

OPERATOR = "WM_OT_obj_export"
INTERVAL = 0.2


def register(registry: Registry) -> None:
    browser = bpy.types.SpaceFileBrowser
    registry.on_removal(
        browser.draw_handler_remove, browser.draw_handler_add(_notice, (), "WINDOW", "POST_PIXEL"), "WINDOW"
    )
    registry.on_removal(lambda: bpy.app.timers.is_registered(_watch) and bpy.app.timers.unregister(_watch))


_before: list[object] = []
"""The last export when the browser opened. If it is the same afterwards, the user cancelled."""


def _notice() -> None:
    if _is_dialog(bpy.context.space_data) and not bpy.app.timers.is_registered(_watch):
        _before[:] = _last_export()
        bpy.app.timers.register(_watch, first_interval=INTERVAL)


def _watch() -> float | None:
    manager = bpy.context.window_manager
    if any(_is_dialog(area.spaces.active) for window in manager.windows for area in window.screen.areas):
        return INTERVAL
    if _last_export() != _before and any(image.unshade.role == "albedo" for image in bpy.data.images):
        last = manager.operator_properties_last(OPERATOR)
        names = (each.identifier for each in last.bl_rna.properties if not each.is_readonly)
        with bpy.context.temp_override(window=manager.windows[0]):
            try:
                bpy.ops.wm.obj_export(**{name: getattr(last, name) for name in names})
            except RuntimeError as error:
                _show(str(error).removeprefix("Error: "))
    return None


def _is_dialog(space: Space | None) -> bool:
    operator = getattr(space, "active_operator", None)
    return bool(operator and operator.bl_idname == OPERATOR)


def _last_export() -> list[object]:
    """Its file, and when that was written."""
    path = Path(bpy.path.abspath(bpy.context.window_manager.operator_properties_last(OPERATOR).filepath))
    return [path, path.stat().st_mtime_ns if path.is_file() else None]


def _show(message: str) -> None:
    def draw(menu: Menu, _context: object) -> None:
        menu.layout.label(text=message, translate=False)

    bpy.context.window_manager.popup_menu(draw, title="The OBJ file has no textures", icon="ERROR")
