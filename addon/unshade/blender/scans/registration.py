"""What a mesh keeps about its de-lit vertex colours."""

import bpy
from bpy.props import PointerProperty

from ..registry import Registry
from .vertex_colours import MeshRecord, follow_masks


def register(registry: Registry) -> None:
    registry.classes(MeshRecord)
    registry.attribute(bpy.types.Mesh, "unshade", PointerProperty(type=MeshRecord))
    registry.append(bpy.app.handlers.depsgraph_update_post, follow_masks)
