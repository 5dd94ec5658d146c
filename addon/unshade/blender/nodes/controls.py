"""The record of an Image Texture node. An albedo's node holds the panel's live controls."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ...options import MAX_STRENGTH
from . import finish
from .blending import update_blend, update_comparison
from .groups import MAX_BRIGHTNESS
from .photo_nodes import PhotoNodes


def _nodes_of(record: "NodeRecord") -> PhotoNodes | None:
    nodes = PhotoNodes.around(next(node for node in record.id_data.nodes if getattr(node, "unshade", None) == record))
    return nodes if nodes and nodes.albedo.image else None


def _calling(function: Callable[[PhotoNodes], None]) -> Callable[["NodeRecord", Context], None]:
    return lambda record, _context: function(nodes) if (nodes := _nodes_of(record)) else None


def _derived(read: Callable[[PhotoNodes], float], write: Callable[[PhotoNodes, float], None]) -> dict[str, object]:
    """The keywords of a property that is not stored, because the nodes hold it."""
    return {
        "get": lambda record: read(nodes) if (nodes := _nodes_of(record)) else 0,
        "set": lambda record, value: write(nodes, value) if (nodes := _nodes_of(record)) else None,
        "options": set(),
    }


def _slider(name: str, description: str, default: float, most: float, update: Callable[[PhotoNodes], None]) -> object:
    limits = {"default": default, "min": 0, "max": most, "subtype": "FACTOR"}
    return FloatProperty(name=name, description=description, options=set(), update=_calling(update), **limits)


class NodeRecord(PropertyGroup):
    format: IntProperty()
    role: StringProperty(description='"photo", "prepared", "mask", or the name of a map, such as "albedo"')
    key: StringProperty(description="Shared by the nodes of one photo, so that they can be renamed")
    muted: StringProperty(description="Of a map, during Show Original: a line for each input that the user had muted")
    is_set_aside: BoolProperty(description="Of a normal map: Unshade unplugged it, because the photo left the UVs")
    uv_side: FloatProperty(description="The root of the UV square's area on the object, were the object's scale 1")
    true_scale: FloatProperty(description="The Displacement node's Scale at a depth of 1")
    chosen_size: FloatProperty(description="The size that the user set; 0 for none")
    fitted_scale: FloatVectorProperty(default=(1, 1, 1), description="What Unshade last set in the Mapping node")
    fitted_aspect: FloatProperty(description="The picture's aspect at that time")

    strength: _slider("Strength", "How much of the light to remove. Above 1 exaggerates", 1, MAX_STRENGTH, update_blend)
    brightness: _slider("Brightness", "Multiplies the colour", 1, MAX_BRIGHTNESS, update_blend)
    roughness_min: _slider("Roughness Min", "What black in the roughness map becomes", 0, 1, finish.update_roughness)
    roughness_max: _slider("Roughness Max", "What white in the roughness map becomes", 1, 1, finish.update_roughness)
    size: FloatProperty(
        name="Size",
        description="The length of the picture's longer side on the object. It repeats from there on",
        min=0.001,
        soft_max=100,
        step=1,
        subtype="DISTANCE",
        **_derived(finish.size, finish.set_size),
    )
    depth: FloatProperty(
        name="Relief Depth",
        description="Scales the normal map and the displacement together. 1 is the relief as it was estimated",
        default=1,
        min=0,
        soft_max=4,
        subtype="FACTOR",
        **_derived(finish.depth, finish.set_depth),
    )
    show_photo: BoolProperty(
        name="Show Original",
        description="Compare with the photo. This affects renders too",
        options=set(),
        update=_calling(update_comparison),
    )
