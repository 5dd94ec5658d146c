"""Putting a photo's maps into a material."""

import bpy
from bpy.types import Image, Material, Node

from ...maps import MAPS
from ..properties import FORMAT, LAYER_MAPS, MATERIAL_MAPS
from . import blending, finish, layout, material
from .photo_nodes import PREPARED, PhotoNodes, all_in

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
    finish.add_mapping(node)
    return made, node


def wire(node: Node, images: dict[str, Image], adds_maps: bool = True) -> list[str]:
    """Put the adopted `images` in the place of the photo's `node`. Returns what the material had of its own.

    Without `adds_maps`, a map that the user took out of the material stays out.
    """
    nodes = PhotoNodes.around(node)
    if not nodes and node.image.unshade.role in MAPS:  # the user put a map in a node of theirs, which has the new one
        return []
    adds_maps = adds_maps or not nodes
    nodes = nodes or PhotoNodes.create(node, images["albedo"])
    if nodes.albedo.unshade.show_photo:
        nodes.albedo.unshade.show_photo = False
    _replace_photo(nodes)
    _follow(nodes, images)
    kept = material.wire(nodes, images) if adds_maps and "normal" in images else []
    finish.update_measures(nodes)
    nodes.activate(nodes.albedo)
    return kept


def update_others(wired: list[Node], images: dict[str, Image]) -> None:
    """Other materials that show the albedo have the new one too, so they need its cut and its model's nodes."""
    trees = (each.node_tree for each in bpy.data.materials if each.node_tree and not each.library)
    for nodes in dict.fromkeys(nodes for tree in trees for nodes in all_in(tree)):
        if nodes.albedo.image == images["albedo"] and nodes.photo not in wired:
            _follow(nodes, images)
            finish.update_measures(nodes)


def _follow(nodes: PhotoNodes, images: dict[str, Image]) -> None:
    _update_textures(nodes, images)
    if images.keys() >= set(LAYER_MAPS):
        blending.add_layers(nodes, images)
    else:
        blending.remove_layers(nodes)
    finish.fit_aspect(nodes)
    nodes.albedo.unshade.format = FORMAT


def _update_textures(nodes: PhotoNodes, images: dict[str, Image]) -> None:
    for role, image in images.items():
        nodes.update_texture(PREPARED if role == "photo" else role, image)
    nodes.remove_maps([role for role in MATERIAL_MAPS if role not in images and _is_stale(nodes, role, images)])
    if "photo" in images and not nodes.texture(PREPARED):
        nodes.add_texture(PREPARED, images["photo"])
        blending.feed_photo(nodes)
    elif "photo" not in images and nodes.texture(PREPARED):
        nodes.remove_maps([PREPARED])
        blending.feed_photo(nodes)


def _is_stale(nodes: PhotoNodes, role: str, images: dict[str, Image]) -> bool:
    """Whether a map that this run did not make is the other model's, another photo's or another cut's."""
    node = nodes.texture(role)
    if not (node and node.image and node.image.unshade.photo):
        return False
    old, new = node.image.unshade, images["albedo"].unshade
    is_same_cut = old.to_photo[:] == new.to_photo[:]
    return images.keys() >= set(LAYER_MAPS) or old.photo != nodes.photo_image or not is_same_cut


def _replace_photo(nodes: PhotoNodes) -> None:
    end = nodes.blend or nodes.delit
    # If the end is linked, any link from the photo is one that the user put back.
    if not end.outputs["Color"].is_linked and nodes.photo != nodes.albedo:
        blending.move_links(nodes.photo, end)
    if not end.outputs["Color"].is_linked:
        shaders = (node for node in nodes.tree.nodes if node.type == "BSDF_PRINCIPLED")
        sockets = (shader.inputs[MAPS["albedo"].socket] for shader in shaders)
        if free := next((socket for socket in sockets if not socket.is_linked), None):
            nodes.tree.links.new(end.outputs["Color"], free)
    if not nodes.blend:  # one that is there may have been set in the Shader Editor
        blending.update_blend(nodes)
    elif not nodes.blend.inputs["Photo"].is_linked:
        blending.feed_photo(nodes)
