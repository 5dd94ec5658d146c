"""The Export Maps button: `bpy.ops.unshade.export_maps(directory=..., preset=...)`."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from typing import ClassVar

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ...errors import UnshadeError
from ..client.exporting import Order, write_maps
from ..client.job import Job
from ..client.sources import absolute
from ..nodes import appearance
from ..nodes.photo_nodes import PhotoNodes, all_in
from ..nodes.targets import active_nodes
from ..properties import EXPORT_PRESETS, SEPARATE_MAPS
from .modal import SteppingOperator, Steps

TAKES_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class ExportMaps(SteppingOperator):
    """Write the selected objects' de-lit materials as you see them, named and packed for an engine"""

    bl_idname = "unshade.export_maps"
    bl_label = "Export Maps"
    bl_options: ClassVar[set[str]] = set()  # it changes nothing that could be undone
    activity = "Exporting"

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options=TAKES_RELATIVE)
    preset: EnumProperty(name="For", items=EXPORT_PRESETS, options={"SKIP_SAVE"})

    _is_browsing = False

    @classmethod
    def require(cls, context: Context) -> None:
        if not _chosen(context):
            raise UnshadeError("Select an object whose texture has been de-lit")

    def invoke(self, context: Context, _event: Event) -> set[str]:
        if self.properties.is_property_set("directory", ghost=False):
            return self.start(context)
        self.preset, self._is_browsing = self._preset(), True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        if not self._is_browsing:
            return super().execute(context)
        context.scene.unshade.export_preset = self.preset
        self.start_another(directory=self.directory, preset=self.preset)
        return {"FINISHED"}

    def steps(self, job: Job) -> Steps:
        if not self.directory or (self.directory.startswith("//") and not bpy.data.filepath):
            raise UnshadeError("there is no folder to export to; give its whole path, or save the .blend first")
        folder, preset = absolute(self.directory), self._preset()
        orders = [_order(nodes, job) for nodes in _chosen(bpy.context)]
        count = 0
        for order in job.each(orders):
            try:
                written = yield from write_maps(job, order, folder, None if preset == SEPARATE_MAPS else preset)
                count += sum(map(len, written.values()))
            except UnshadeError as error:
                job.failures.append(f"{order.stem}: {error}")
        return f"Wrote {count} map{'s' if count > 1 else ''} to {folder}" if count else ""

    def _preset(self) -> str:
        is_given = self.properties.is_property_set("preset")
        return str(self.preset if is_given else bpy.context.scene.unshade.export_preset)


def _chosen(context: Context) -> list[PhotoNodes]:
    """The panel's photo, and those of the selected objects."""
    active = active_nodes(context)
    slots = (slot for item in context.view_layer.objects.selected for slot in item.material_slots)
    trees = dict.fromkeys(slot.material.node_tree for slot in slots if slot.material and slot.material.node_tree)
    found = [
        *([active] if active and active.albedo.image else []),
        *(nodes for tree in trees for nodes in all_in(tree)),
    ]
    return list(dict.fromkeys(found))


def _order(nodes: PhotoNodes, job: Job) -> Order:
    shown = appearance.of_material(nodes)
    if nodes.albedo.unshade.show_photo:
        job.notes.append("Show Original is on, so that is the photo")
    job.notes += [f"your own nodes for the {name} are not in them" for name in dict.fromkeys(shown.left_out)]
    return Order.of(nodes, shown)
