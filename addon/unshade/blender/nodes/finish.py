"""The live controls that finish a material: its size, the relief's depth and the range of its roughness."""

import math

from bpy.types import Node
from mathutils import Vector

from ...maps import HEIGHT_RANGE
from ..properties import aspect_of
from . import layout, texture_mapping, texture_size
from .blending import relink
from .photo_nodes import PhotoNodes

OWN_MAPPING = "unshade_mapping_format"
"""The custom property of a Mapping node that Unshade made."""
NEAR_ONE = 0.02  # a scale this close to 1 is a plane of the picture's own shape, measured a little off


def add_mapping(photo: Node) -> Node:
    """A Mapping node before `photo`, and before every other image that has the same coordinates."""
    tree = photo.id_data
    sources = [link.from_socket for link in photo.inputs["Vector"].links]
    textures = [node.inputs["Vector"] for node in tree.nodes if node.type == "TEX_IMAGE"]
    followers = [socket for socket in textures if [link.from_socket for link in socket.links] == sources]
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping[OWN_MAPPING], mapping.select = 1, False
    layout.place_before(mapping, photo)
    if not sources:
        coordinates = tree.nodes.new("ShaderNodeTexCoord")
        coordinates.select = False
        layout.place_before(coordinates, mapping)
        sources = [coordinates.outputs["UV"]]
    tree.links.new(sources[0], mapping.inputs["Vector"])
    relink(mapping.outputs[0], [(socket, False) for socket in followers])
    return mapping


def can_resize(nodes: PhotoNodes) -> bool:
    mapping = texture_mapping.mapping_node(nodes.photo)
    is_free = not (mapping and mapping.inputs["Scale"].is_linked) and nodes.albedo.image.source != "TILED"
    return is_free and texture_mapping.uv_matrix(nodes.photo) is not None


def size(nodes: PhotoNodes) -> float:
    """Of the picture's longer side on the object. It follows the Mapping node and the object's scale."""
    side = texture_size.object_scale(nodes.photo) * (nodes.albedo.unshade.uv_side or texture_size.extent(nodes.photo))
    return texture_size.longer_side(nodes.photo, side, aspect_of(nodes.albedo.image))


def set_size(nodes: PhotoNodes, length: float) -> None:
    """Lay the picture on the object in its true proportions."""
    if can_resize(nodes):
        if not nodes.albedo.unshade.uv_side:  # a file of format 2, whose depth is not yet known
            update_measures(nodes)
        _fit(nodes, length)
        nodes.albedo.unshade.chosen_size = length
        update_measures(nodes)


def fit_aspect(nodes: PhotoNodes) -> None:
    """After a run that may have changed the picture's proportions. A plain photo fills the UVs: it may be an atlas."""
    record, made = nodes.albedo.unshade, nodes.albedo.image.unshade
    mapping = texture_mapping.mapping_node(nodes.photo)
    if not (mapping and OWN_MAPPING in mapping and can_resize(nodes)):
        return
    scale, is_reshaped = mapping.inputs["Scale"], made.seamless or made.tileable or made.square or any(made.corners)
    if scale.default_value[:] != record.fitted_scale[:]:  # the user typed it in
        if is_reshaped and made.aspect != record.fitted_aspect:
            set_size(nodes, size(nodes))
    elif record.chosen_size or is_reshaped:
        _fit(nodes, record.chosen_size)
    else:
        scale.default_value = record.fitted_scale = (1, 1, 1)
    record.fitted_aspect = made.aspect


def update_measures(nodes: PhotoNodes) -> None:
    """Measure the picture on the object again, and give the displacement that scale times the user's depth."""
    record, measures = nodes.albedo.unshade, texture_size.measure(nodes.photo)
    record.uv_side = math.sqrt(measures.span.x * measures.span.y) / texture_size.object_scale(nodes.photo)
    if displacement := nodes.converter("height"):
        true_scale = HEIGHT_RANGE * texture_size.longer_side(nodes.photo, measures.side, aspect_of(nodes.albedo.image))
        if record.true_scale:  # format 2 did not store it, and then the user's scale stands
            displacement.inputs["Scale"].default_value *= true_scale / record.true_scale
        record.true_scale = true_scale


def depth(nodes: PhotoNodes) -> float:
    """1 for the relief as it was estimated. It follows a Scale that is typed into the Displacement node."""
    displacement, true_scale = nodes.converter("height"), nodes.albedo.unshade.true_scale
    if displacement and true_scale:
        return float(displacement.inputs["Scale"].default_value / true_scale)
    normal_map = nodes.converter("normal")
    return float(normal_map.inputs["Strength"].default_value) if normal_map else 1


def set_depth(nodes: PhotoNodes, factor: float) -> None:
    if normal_map := nodes.converter("normal"):
        normal_map.inputs["Strength"].default_value = factor
    if displacement := nodes.converter("height"):
        if not nodes.albedo.unshade.true_scale:
            update_measures(nodes)
        displacement.inputs["Scale"].default_value = factor * nodes.albedo.unshade.true_scale


def update_roughness(nodes: PhotoNodes) -> None:
    """A Map Range node stands after the map only while the range is not the whole."""
    record, texture, node = nodes.albedo.unshade, nodes.texture("roughness"), nodes.converter("roughness")
    if not texture:
        return
    entries = [(link.to_socket, link.is_muted) for link in nodes.entries("roughness")]
    if (record.roughness_min, record.roughness_max) != (0, 1):
        if not node:
            node = nodes.tree.nodes.new("ShaderNodeMapRange")
            node.label, node.select, node.hide = "Roughness Range", False, True
            layout.place_after(node, texture)
            relink(node.outputs[0], entries)
            nodes.tree.links.new(texture.outputs["Color"], node.inputs["Value"])
        node.inputs["To Min"].default_value = record.roughness_min
        node.inputs["To Max"].default_value = record.roughness_max
    elif node:
        nodes.tree.nodes.remove(node)
        relink(texture.outputs["Color"], entries)


def _fit(nodes: PhotoNodes, length: float) -> None:
    """Without a `length`, the picture just covers the UV square."""
    span, aspect = texture_size.measure(nodes.photo).span, aspect_of(nodes.albedo.image)
    shape = Vector((aspect, 1)) / max(aspect, 1)
    if texture_mapping.lies_across(nodes.photo):
        shape = shape.yx
    repeats = Vector((span.x / shape.x, span.y / shape.y))
    repeats /= length or max(repeats)
    if not length and min(repeats) > 1 - NEAR_ONE:
        repeats = Vector((1, 1))
    mapping = texture_mapping.mapping_node(nodes.photo) or add_mapping(nodes.photo)
    scale = mapping.inputs["Scale"].default_value
    for axis in range(2):
        scale[axis] = scale[axis] or 1
        change = repeats[axis] / (abs(texture_mapping.repeats(nodes.photo)[axis]) or 1)
        scale[axis] *= 1 / change if mapping.vector_type == "TEXTURE" else change
    record = nodes.albedo.unshade
    record.fitted_scale, record.fitted_aspect = scale, nodes.albedo.image.unshade.aspect
