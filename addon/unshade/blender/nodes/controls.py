"""The record of an Image Texture node. An albedo's node holds the panel's live controls."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from .photo_nodes import PhotoNodes


def _calling(function: Callable[[PhotoNodes], None]) -> Callable[["NodeRecord", Context], None]:
    def update(record: "NodeRecord", _context: Context) -> None:
        node = next(node for node in record.id_data.nodes if getattr(node, "unshade", None) == record)
        if nodes := PhotoNodes.around(node):
            function(nodes)

    return update


class NodeRecord(PropertyGroup):
    format: IntProperty()
    role: StringProperty(description='"photo", "mask", or the name of a map, such as "albedo"')
    key: StringProperty(description="Shared by the nodes of one photo, so that they can be renamed")
    muted: StringProperty(description="Of a map, during Show Original: a line for each input that the user had muted")
    strength: FloatProperty(
        name="Strength",
        description="How much of the light to remove",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=_calling(PhotoNodes.update_blend),
    )
    show_photo: BoolProperty(
        name="Show Original",
        description="Compare with the photo. This affects renders too",
        options=set(),
        update=_calling(PhotoNodes.update_comparison),
    )
