"""Putting a photo's maps into a material."""

import bpy
from bpy.types import Image, Material, Node

from ...maps import MAPS
from ..properties import LAYER_MAPS, MATERIAL_MAPS
from . import layout, material
from .photo_nodes import PhotoNodes

ROUGHNESS = 0.9  # most of what lies outdoors is matt, and the default sheen washes the albedo out


def new_material(name: str, photo: Image, has_alpha: bool) -> tuple[Material, Node]:
    """A material that shows `photo` through a Mapping node, and the photo's node."""
    made = bpy.data.materials.new(name)
    if not made.node_tree:
        made.use_nodes = True
    tree = made.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value = ROUGHNESS
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = photo
    layout.place_before(node, shader)
    tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    if has_alpha:
        tree.links.new(node.outputs["Alpha"], shader.inputs["Alpha"])
    mapping, coordinates = (tree.nodes.new(kind) for kind in ("ShaderNodeMapping", "ShaderNodeTexCoord"))
    layout.place_before(mapping, node)
    layout.place_before(coordinates, mapping)
    tree.links.new(coordinates.outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], node.inputs["Vector"])
    return made, node


def wire(node: Node, images: dict[str, Image]) -> list[str]:
    """Put the adopted `images` in the place of the photo's `node`. Returns what the material had of its own."""
    nodes = PhotoNodes.around(node)
    if not nodes and node.image.unshade.role in MAPS:  # the photo's node was deleted; this one has its new image
        return []
    nodes = nodes or PhotoNodes.create(node, images["albedo"])
    nodes.show(images)
    if images.keys() >= set(LAYER_MAPS):  # what the other model made belongs to the albedo that has just been replaced
        nodes.remove_maps(MATERIAL_MAPS)
        nodes.add_layers(images)
    else:
        nodes.remove_layers()
        nodes.remove_stale_maps()
    return material.wire(nodes, images) if "normal" in images else []
