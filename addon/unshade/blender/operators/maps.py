"""Taking the surface model's maps out of a material."""

from typing import ClassVar

from bpy.types import Context, Operator

from ..client.results import drop_unused
from ..nodes.targets import active_nodes
from ..properties import MATERIAL_MAPS


class RemoveMaps(Operator):
    """Take Unshade's roughness, normal, displacement and occlusion out of this material, and keep the albedo"""

    bl_idname = "unshade.remove_maps"
    bl_label = "Remove Maps"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The material has no maps from Unshade")
        return bool((nodes := active_nodes(context)) and any(map(nodes.texture, MATERIAL_MAPS)))

    def execute(self, context: Context) -> set[str]:
        nodes = active_nodes(context)
        assert nodes
        nodes.remove_maps(MATERIAL_MAPS)
        drop_unused(nodes.photo_image)
        return {"FINISHED"}
