"""Getting the editors ready to show an import."""

import bpy
from bpy.types import Area, View3DShading


def open_sidebar(area: Area) -> None:
    """On the Unshade tab, where the next steps are. Blender knows its tabs only once it has drawn the sidebar."""
    pointer, tries = area.as_pointer(), iter(range(20))

    def choose_tab() -> float | None:
        areas = (each for window in bpy.context.window_manager.windows for each in window.screen.areas)
        try:
            for region in (region for each in areas if each.as_pointer() == pointer for region in each.regions):
                if region.type == "UI":
                    region.active_panel_category = "Unshade"
                    region.tag_redraw()
        except (AttributeError, TypeError):
            return 0.1 if next(tries, None) is not None else None
        return None

    if area.type in ("VIEW_3D", "NODE_EDITOR"):
        area.spaces.active.show_region_ui = True
        bpy.app.timers.register(choose_tab)


def _shadings() -> dict[int, View3DShading]:
    areas = bpy.context.screen.areas if bpy.context.screen else ()
    return {area.as_pointer(): area.spaces.active.shading for area in areas if area.type == "VIEW_3D"}


def preview_materials() -> list[tuple[int, str]]:
    """Solid shading, which a new user starts in, shows no texture. Returns the views that changed, and from what."""
    changed = []
    for pointer, shading in _shadings().items():
        if shading.type in ("SOLID", "WIREFRAME"):
            changed.append((pointer, shading.type))
            shading.type = "MATERIAL"
    return changed


def restore_shading(views: list[tuple[int, str]]) -> None:
    for pointer, kind in views:
        if shading := _shadings().get(pointer):
            shading.type = kind
