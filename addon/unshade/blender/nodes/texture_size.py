"""How large a photo is on the object that wears it."""

import math
from dataclasses import dataclass

import bpy
from bpy.types import Node, Object
from mathutils import Vector

from . import texture_mapping

SAMPLED_FACES = 1000  # of a scan's millions, so that Blender does not stand still


@dataclass(frozen=True)
class Measures:
    """Of the square from (0, 0) to (1, 1) in the photo's coordinates, before any Mapping node."""

    span: Vector
    """Its width and height in the world."""
    side: float
    """The root of its area, in the units of the Displacement node's object space."""


def measure(photo: Node) -> Measures:
    item = texture_mapping.coordinates(photo) == "UV" and _wearer(photo)
    if item and (measures := _measure_uvs(item.evaluated_get(bpy.context.evaluated_depsgraph_get()), photo)):
        return measures
    side = extent(photo)
    return Measures(Vector((side, side)) * object_scale(photo), side)


def extent(photo: Node) -> float:
    """An estimate of `Measures.side` from the object's bounds."""
    item = _wearer(photo)
    if not item or texture_mapping.coordinates(photo) == "Object":
        return 1
    return float(max(Vector(item.bound_box[6]) - Vector(item.bound_box[0])) or 1)


def longer_side(photo: Node, side: float, aspect: float) -> float:
    """Of the picture, where the unit square of its coordinates has the area `side`²."""
    repeats = texture_mapping.repeats(photo)
    return side * max(aspect, 1) / math.sqrt(aspect * (abs(repeats.x * repeats.y) or 1))


def object_scale(photo: Node) -> float:
    item = _wearer(photo)
    return float((item and item.matrix_world.median_scale) or 1)


def _wearer(photo: Node) -> Object | None:
    """The active object, if it is one of those that have the photo's material."""
    objects = bpy.context.view_layer.objects
    if objects.active and _wears(objects.active, photo):
        return objects.active
    return next((item for item in objects if item and _wears(item, photo)), None)


def _wears(item: Object, photo: Node) -> bool:
    return any(slot.material and slot.material.node_tree == photo.id_data for slot in item.material_slots)


def _measure_uvs(item: Object, photo: Node) -> Measures | None:
    name = texture_mapping.uv_map(photo)
    layers = item.data.uv_layers if item.type == "MESH" else ()
    layer = next((layer for layer in layers if (layer.name == name if name else layer.active_render)), None)
    if not layer:
        return None
    mesh = item.to_mesh()  # unlike `data`, it has its UVs in Edit Mode too
    uvs = mesh.uv_layers[layer.name].uv
    slots = [slot.material and slot.material.original.node_tree for slot in item.material_slots]
    matrix = item.matrix_world.to_3x3()
    cofactors = matrix.inverted_safe().transposed() * matrix.determinant()  # `adjugated` is wrong in Blender 4.2
    local = world = flat = along_u = along_v = 0.0
    for index in range(0, len(mesh.polygons), len(mesh.polygons) // SAMPLED_FACES + 1):
        face = mesh.polygons[index]
        if slots[min(face.material_index, len(slots) - 1)] == photo.id_data:
            corners = [uvs[loop].vector for loop in face.loop_indices]
            flat += abs(sum(a.cross(b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True))) / 2
            local += face.area
            world += face.area * (cofactors @ face.normal).length
            # The surface's derivatives along U and V at the face's first corner, times the UV area there.
            origin, first, last = (matrix @ mesh.vertices[face.vertices[number]].co for number in (0, 1, -1))
            a, b = corners[1] - corners[0], corners[-1] - corners[0]
            along_u += ((first - origin) * b.y - (last - origin) * a.y).length
            along_v += ((last - origin) * a.x - (first - origin) * b.x).length
    item.to_mesh_clear()
    volume = local * abs(matrix.determinant())  # ÷ world is how much the object's scale stretches a displacement
    if not (flat and volume and along_u and along_v):
        return None
    side, stretch = math.sqrt(world / flat), math.sqrt(along_u / along_v)
    return Measures(Vector((side * stretch, side / stretch)), side * world / volume)
