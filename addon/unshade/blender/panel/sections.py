"""The sub-panels that adjust a de-lit material."""

from typing import ClassVar

from bpy.types import Context, UILayout

from ..nodes import finish
from ..nodes.groups import SLIDERS
from ..nodes.photo_nodes import PhotoNodes
from ..nodes.targets import active_nodes
from ..operators.export import ExportMaps
from ..operators.maps import RemoveMaps
from ..operators.mask import PaintMask, RemoveMask
from ..properties import MATERIAL_MAPS
from ..scans.delight import is_scan
from ..sidebar import Section, draw_note, draw_strength


class MaterialSection(Section):
    """Shown once the active photo has been de-lit in a material."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_nodes(context) is not None

    def draw(self, context: Context) -> None:
        if nodes := active_nodes(context):
            self.draw_controls(self.layout, context, nodes)

    def draw_controls(self, layout: UILayout, context: Context, nodes: PhotoNodes) -> None:
        raise NotImplementedError


class Retouch(MaterialSection):
    bl_label = "Retouch"
    bl_order: ClassVar[int] = 20

    def draw_controls(self, layout: UILayout, context: Context, nodes: PhotoNodes) -> None:
        draw_strength(layout, nodes.albedo.unshade)
        row = layout.row(align=True)
        row.operator(PaintMask.bl_idname, icon="BRUSH_DATA")
        if nodes.mask:
            row.operator(RemoveMask.bl_idname, text="", icon="X")
            layout.template_ID(nodes.mask, "image", open="image.open")
            draw_note(layout, context, "Black keeps the photo")
        if layers := nodes.layers:
            column = layout.column()
            for name in SLIDERS:
                column.prop(layers.inputs[name], "default_value", text=name)


class Finish(MaterialSection):
    bl_label = "Finish"
    bl_order: ClassVar[int] = 30

    def draw_controls(self, layout: UILayout, context: Context, nodes: PhotoNodes) -> None:
        record, shader = nodes.albedo.unshade, nodes.shader
        column = layout.column()
        column.active = not record.show_photo
        if finish.can_resize(nodes) and not is_scan(nodes.photo_image):
            column.prop(record, "size")
        if nodes.converter("normal") or nodes.converter("height"):
            column.prop(record, "depth")
        if nodes.texture("roughness"):
            pair = column.column(align=True)
            pair.prop(record, "roughness_min")
            pair.prop(record, "roughness_max")
        column.prop(record, "brightness")
        if shader and not shader.inputs["Metallic"].is_linked:
            column.prop(shader.inputs["Metallic"], "default_value", text="Metallic")
        if nodes.material and nodes.texture("height"):
            layout.prop(nodes.material, "displacement_method", text="")
        if any(map(nodes.texture, MATERIAL_MAPS)):
            layout.operator(RemoveMaps.bl_idname, icon="X")


class Export(MaterialSection):
    bl_label = "Export"
    bl_order: ClassVar[int] = 40

    def draw_controls(self, layout: UILayout, context: Context, nodes: PhotoNodes) -> None:
        layout.prop(context.scene.unshade, "export_preset", text="")
        layout.operator(ExportMaps.bl_idname, text="Export Maps…", icon="EXPORT")


SECTIONS = (Retouch, Finish, Export)
