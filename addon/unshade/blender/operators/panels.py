"""The panel's controls for a photo's shape."""

from typing import ClassVar

from bpy.types import Context, Menu, UILayout

from ...errors import UnshadeError
from ..client.recipe import Recipe
from ..nodes.targets import active_targets
from ..properties import SIZE_PRESETS
from ..scans.delight import is_scan
from ..sidebar import Section
from .delight import DelightSelected
from .fix import FixSpot
from .importer import draw_options
from .reshape import Reshape, SetCorners
from .scan import DelightScan


class PhotoSection(Section):
    bl_label = "Photo"
    bl_order: ClassVar[int] = 10

    def draw(self, context: Context) -> None:
        layout, recipe = self.layout, _active_recipe(context)
        if recipe:
            column = layout.column(align=True)
            column.menu(ResolutionMenu.bl_idname, text=f"Resolution: {_size_name(recipe.size)}")
            row = column.row(align=True)
            row.operator(Reshape.bl_idname, text="Square", depress=recipe.square).square = not recipe.square
            is_full = recipe.detail == "full"
            row.operator(Reshape.bl_idname, text="Full Detail", depress=is_full).detail = "fast" if is_full else "full"
            layout.label(text="For the next click")
        draw_options(layout, context, with_shape=not recipe)
        layout.operator(DelightSelected.bl_idname, text="De-light All Selected")


class ResolutionMenu(Menu):
    """Pixels along the maps' longer side"""

    bl_idname = "UNSHADE_MT_resolution"
    bl_label = "Resolution"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for size in SIZE_PRESETS:
            self.layout.operator(Reshape.bl_idname, text=_size_name(size)).size = size


def draw_tools(layout: UILayout, context: Context) -> None:
    """What comes after the first click, in the order of the work."""
    if not (recipe := _active_recipe(context)):
        return
    column = layout.column(align=True)
    column.scale_y = 1.2
    if not (on_scan := is_scan(active_targets(context)[0].photo)):
        row = column.row(align=True)
        row.operator(SetCorners.bl_idname, text="Corners", icon="MOD_LATTICE", depress=bool(recipe.corners))
        tile = row.operator(Reshape.bl_idname, text="Seamless", icon="MESH_GRID", depress=recipe.seamless)
        tile.seamless = not recipe.seamless
    if context.space_data.type != "NODE_EDITOR":
        row = column.row(align=True)
        row.operator(FixSpot.bl_idname, icon="BRUSH_DATA")
        if recipe.strokes:
            row.operator((DelightScan if on_scan else Reshape).bl_idname, text="", icon="X").remove_fixes = True


def _active_recipe(context: Context) -> Recipe | None:
    try:
        return Recipe.behind(active_targets(context)[0].photo)
    except UnshadeError:
        return None


def _size_name(size: int) -> str:
    return str(size or "As the Photo")
