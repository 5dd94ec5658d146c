"""`bpy.ops.unshade.delight_scan()`, and the controls of de-lit vertex colours."""

# mypy: disable-error-code="valid-type"

from typing import ClassVar

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Mesh, Object, Operator

from ...errors import UnshadeError
from ..client.job import Job
from ..registry import Registry
from ..scans import delight, vertex_colours
from ..sidebar import Section, draw_note, draw_strength, sub_panels
from .mask import load_black
from .modal import SteppingOperator, Steps


class DelightScan(SteppingOperator):
    """Remove the light from the selected meshes' textures or vertex colours, as one scan under one light"""

    bl_idname = "unshade.delight_scan"
    bl_label = "De-light Scan"

    remove_fixes: BoolProperty(name="Remove Fixes", description="Forget the strokes of Fix Spot", options={"SKIP_SAVE"})

    @classmethod
    def require(cls, context: Context) -> None:
        if not _meshes(context):
            raise UnshadeError("Select the scan's meshes")

    def steps(self, job: Job) -> Steps:
        done = yield from delight.steps(job, _meshes(bpy.context), keeps_fixes=not self.remove_fixes)
        return "De-lit the scan" if done else ""


class _OnVertexColours(Operator):
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("De-light a mesh's vertex colours first")
        return _delit_mesh(context) is not None


class PaintVertexMask(_OnVertexColours):
    """Paint black where the vertex colours should stay as they are, and white to de-light them again"""

    bl_idname = "unshade.paint_vertex_mask"
    bl_label = "Paint Mask"

    def execute(self, context: Context) -> set[str]:
        bpy.ops.object.mode_set(mode="VERTEX_PAINT")
        mesh = context.object.data
        vertex_colours.add_mask(mesh)
        mesh.color_attributes.active_color_name = mesh.unshade.mask
        load_black(context, context.tool_settings.vertex_paint)
        return {"FINISHED"}


class RemoveVertexMask(_OnVertexColours):
    """De-light all of the vertex colours again"""

    bl_idname = "unshade.remove_vertex_mask"
    bl_label = "Remove Mask"

    def execute(self, context: Context) -> set[str]:
        bpy.ops.object.mode_set(mode="OBJECT")  # or the next stroke would land on the albedo
        vertex_colours.remove_mask(context.object.data)
        return {"FINISHED"}


class Scan(Section):
    bl_label = "Scan"
    bl_order: ClassVar[int] = 50
    editors = ("VIEW_3D",)

    def draw(self, context: Context) -> None:
        self.layout.operator(DelightScan.bl_idname, icon="MESH_MONKEY")
        draw_note(self.layout, context, "Takes the selected meshes for one scan")


class VertexColours(Section):
    bl_label = "Retouch"
    bl_order: ClassVar[int] = 20
    bl_options: ClassVar[set[str]] = set()
    editors = ("VIEW_3D",)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _delit_mesh(context) is not None

    def draw(self, context: Context) -> None:
        layout, record = self.layout, context.object.data.unshade
        layout.enabled = context.mode != "EDIT_MESH"
        draw_strength(layout, record)
        row = layout.row(align=True)
        row.operator(PaintVertexMask.bl_idname, icon="BRUSH_DATA")
        if record.mask:
            row.operator(RemoveVertexMask.bl_idname, text="", icon="X")


def register(registry: Registry) -> None:
    registry.classes(DelightScan, PaintVertexMask, RemoveVertexMask, *sub_panels(Scan, VertexColours))


def _meshes(context: Context) -> list[Object]:
    """The active one, if none is selected."""
    chosen = [item for item in context.view_layer.objects.selected if item.type == "MESH"]
    return chosen or [item for item in [context.view_layer.objects.active] if item and item.type == "MESH"]


def _delit_mesh(context: Context) -> Mesh | None:
    item = context.object
    return item.data if item and item.type == "MESH" and vertex_colours.is_delit(item.data) else None
