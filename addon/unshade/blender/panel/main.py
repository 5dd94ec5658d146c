"""The top of the panel: the one button that the moment calls for."""

from bpy.types import Context, Panel, UILayout

from ...errors import UnshadeError
from ..client.worker_process import WORKER
from ..nodes.targets import active_nodes, active_targets
from ..operators.modal import SteppingOperator, draw_progress
from ..operators.panels import draw_tools
from ..properties import map_of
from ..scans.colouring import has_vertex_colours
from ..scans.vertex_colours import is_delit
from ..sidebar import EDITORS, draw_note, in_editor, panel_id


class MainPanel(Panel):
    bl_label = "Unshade"

    @classmethod
    def poll(cls, context: Context) -> bool:
        space = context.space_data
        return space.type != "NODE_EDITOR" or (space.tree_type, space.shader_type) == ("ShaderNodeTree", "OBJECT")

    def draw(self, context: Context) -> None:
        layout, space = self.layout, context.space_data
        if SteppingOperator.running:
            layout.label(text="Esc cancels")
            draw_progress(_tall_row(layout))
            return
        WORKER.warm_up(context.scene.unshade.model)
        try:
            photos = list(dict.fromkeys(target.photo for target in active_targets(context)))
        except UnshadeError as reason:
            if context.object and has_vertex_colours(context.object):
                _draw_button(layout, is_delit(context.object.data))
            else:
                _tall_row(layout).operator("unshade.import_photo", text="Import Photo…", icon="IMPORT")
                draw_note(layout, context, str(reason))
            return
        layout.label(text=", ".join(photo.name for photo in photos), icon="IMAGE_DATA", translate=False)
        _draw_button(layout, bool(map_of(photos[0], "albedo")))
        draw_tools(layout, context)
        if space.type == "VIEW_3D" and space.shading.type in ("SOLID", "WIREFRAME") and active_nodes(context):
            layout.prop_enum(space.shading, "type", "MATERIAL", text="Show Material Preview")


def _draw_button(layout: UILayout, is_repeat: bool) -> None:
    row = _tall_row(layout)
    row.operator("unshade.delight", text="De-light Again" if is_repeat else "De-light")
    row.operator("unshade.import_photo", text="", icon="IMPORT")


def _tall_row(layout: UILayout) -> UILayout:
    row = layout.row(align=True)
    row.scale_x = row.scale_y = 1.5
    return row


PANELS = [in_editor(MainPanel, editor, panel_id(editor)) for editor in EDITORS]
