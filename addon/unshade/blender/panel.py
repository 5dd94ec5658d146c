"""The Unshade tab in the sidebars of the 3D View, the Shader Editor and the Image Editor."""

import textwrap

import bpy
from bpy.types import Context, Panel, UILayout

from ..errors import UnshadeError
from .nodes.groups import SLIDERS
from .nodes.photo_nodes import Chain
from .nodes.targets import active_chain, active_targets
from .operators.delight import Delight, DelightSelected, RemoveMaps
from .operators.importer import ImportPhoto
from .operators.mask import PaintMask, RemoveMask
from .operators.modal import SteppingOperator, draw_options, draw_progress
from .properties import MATERIAL_MAPS, map_of

CHARACTER_WIDTH = 7  # pixels at a scale of 1; Blender cuts a label short rather than wrap it


class _Sidebar(Panel):
    bl_label = "Unshade"
    bl_category = "Unshade"
    bl_region_type = "UI"

    def draw(self, context: Context) -> None:
        layout = self.layout
        _draw_button(layout, context)
        draw_options(layout, context)
        if chain := active_chain(context):
            _draw_adjustments(layout.box(), context, chain)
            _draw_maps(layout, chain)
        layout.separator()
        layout.operator(ImportPhoto.bl_idname, text="Import Photo…", icon="IMPORT")
        layout.operator(DelightSelected.bl_idname, text="De-light All Selected", icon="RESTRICT_SELECT_OFF")


class ViewportPanel(_Sidebar):
    bl_idname = "UNSHADE_PT_view_3d"
    bl_space_type = "VIEW_3D"


class ImagePanel(_Sidebar):
    bl_idname = "UNSHADE_PT_image_editor"
    bl_space_type = "IMAGE_EDITOR"


class ShaderPanel(_Sidebar):
    bl_idname = "UNSHADE_PT_shader_editor"
    bl_space_type = "NODE_EDITOR"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.space_data.tree_type == "ShaderNodeTree" and context.space_data.shader_type == "OBJECT")


def _draw_button(layout: UILayout, context: Context) -> None:
    if SteppingOperator.running:
        layout.label(text="Esc cancels")
    try:
        photo = active_targets(context)[0].photo
    except UnshadeError as reason:
        photo = None
        if not SteppingOperator.running:
            _draw_note(layout, context, str(reason))
    if photo and not SteppingOperator.running:
        layout.label(text=photo.name, icon="IMAGE_DATA", translate=False)

    row = layout.row()
    row.scale_y = 1.5
    if SteppingOperator.running:
        draw_progress(row)
    else:
        row.operator(Delight.bl_idname, text="De-light Again" if photo and map_of(photo, "albedo") else "De-light")


def _draw_adjustments(layout: UILayout, context: Context, chain: Chain) -> None:
    space = context.space_data
    if space.type == "VIEW_3D" and space.shading.type in ("SOLID", "WIREFRAME"):
        layout.prop_enum(space.shading, "type", "MATERIAL", text="Show Material Preview")
    if space.type == "IMAGE_EDITOR":
        _draw_note(layout, context, "These act on the material")
    record = chain.albedo.unshade
    row = layout.row()
    row.active = not record.show_photo
    row.prop(record, "strength")
    layout.prop(record, "show_photo", toggle=True, icon="ARROW_LEFTRIGHT")

    row = layout.row(align=True)
    row.operator(PaintMask.bl_idname, icon="BRUSH_DATA")
    if chain.mask:
        row.operator(RemoveMask.bl_idname, text="", icon="X")
        layout.template_ID(chain.mask, "image", open="image.open")
        _draw_note(layout, context, "Black keeps the photo")


def _draw_maps(layout: UILayout, chain: Chain) -> None:
    if layers := chain.layers:
        column = layout.box().column()
        for name in SLIDERS:
            column.prop(layers.inputs[name], "default_value", text=name)
    if any(map(chain.twin, MATERIAL_MAPS)):
        box = layout.box()
        owner = next((material for material in bpy.data.materials if material.node_tree == chain.tree), None)
        if owner and chain.twin("height"):
            box.prop(owner, "displacement_method", text="")
        box.operator(RemoveMaps.bl_idname, icon="X")


def _draw_note(layout: UILayout, context: Context, text: str) -> None:
    characters = int(context.region.width / context.preferences.system.ui_scale / CHARACTER_WIDTH) - 5
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(characters, 10)):
        column.label(text=line, translate=False)
