"""Finding the photos to de-light."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
from bpy.types import Context, Image, Material, Node, NodeSocket, NodeTree

from ...errors import UnshadeError
from ..properties import check_format, photo_behind
from .photo_nodes import PhotoNodes

COLOUR_INPUTS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color", "EMISSION": "Color"}


@dataclass(frozen=True)
class Target:
    photo: Image
    node: Node | None
    """The photo's Image Texture node, or its albedo's if the photo's was deleted. None outside any material."""


def active_targets(context: Context) -> list[Target]:
    """Where the button's one photo is used. Raises UnshadeError with the reason if there is no such photo."""
    if image := getattr(context, "edit_image", None):
        photo = _checked(photo_behind(image))
        active = context.object and context.object.active_material
        materials = sorted(bpy.data.materials, key=lambda material: material != active)
        uses = [target for target in _base_colour_targets(materials) if target.photo == photo]
        return uses or [Target(photo, None)]
    space = context.space_data
    if space and space.type == "IMAGE_EDITOR":
        raise UnshadeError("Open a photo in this editor")

    in_shader_editor = space and space.type == "NODE_EDITOR" and isinstance(space.id, Material)
    material = space.id if in_shader_editor else context.object and context.object.active_material
    if not material:
        raise UnshadeError("Select an object that has a material")
    node = space.edit_tree.nodes.active if in_shader_editor and space.edit_tree else None
    if not (node and node.select and node.type == "TEX_IMAGE" and node.image):
        node = next(_base_colour_nodes(material), None)
    if not node:
        raise UnshadeError("No image feeds Base Color")
    if not _is_editable(node):
        raise UnshadeError("The material is linked; make it local")
    target = _target(node)
    _checked(target.photo)
    return [target]


def active_nodes(context: Context) -> PhotoNodes | None:
    """The nodes of the button's photo, if it has been de-lit in a material."""
    try:
        node = active_targets(context)[0].node
        return PhotoNodes.around(node) if node else None
    except UnshadeError:
        return None


def selected_targets(context: Context) -> Iterator[Target]:
    """Every Base Color photo of the selected objects. Lazy, because the panel asks at each redraw if there is one."""
    slots = (slot for item in context.view_layer.objects.selected for slot in item.material_slots)
    targets = _base_colour_targets(slot.material for slot in slots if slot.material)
    if first := next(targets, None):
        return itertools.nodes([first], targets)
    raise UnshadeError("No selected object has an image in Base Color")


def _base_colour_targets(materials: Iterable[Material]) -> Iterator[Target]:
    nodes = (node for material in materials for node in _base_colour_nodes(material) if _is_editable(node))
    # An albedo whose photo was deleted is finished work, and must not stand in the way of the other materials.
    nodes = (node for node in nodes if node.image.unshade.photo or not node.image.unshade.format)
    return map(_target, nodes)


def _target(node: Node) -> Target:
    check_format(node)
    check_format(node.image)
    if nodes := PhotoNodes.around(node):
        node = nodes.photo
    return Target(photo_behind(node.image), node)


def _checked(photo: Image) -> Image:
    if photo.source in ("MOVIE", "VIEWER"):
        raise UnshadeError("Save this movie or render as images first")
    return photo


def _is_editable(node: Node) -> bool:
    return not node.id_data.library and not node.id_data.override_library


def _base_colour_nodes(material: Material) -> Iterator[Node]:
    """For each shader that reaches the material's output, the Image Texture node that gives it its colour."""
    output = _output(material.node_tree) if material.node_tree else None
    if not output:
        return
    for shader, groups in _upstream(output.inputs["Surface"], (), {"SHADER"}, set()):
        if shader.type not in COLOUR_INPUTS:
            continue
        feeding = _upstream(shader.inputs[COLOUR_INPUTS[shader.type]], groups, {"RGBA", "VECTOR", "VALUE"}, set())
        images = [node for node, _ in feeding if node.type == "TEX_IMAGE" and node.image]
        if images:  # an occlusion map or a mask that is mixed in is data, and the photo is not
            yield min(images, key=lambda node: node.image.colorspace_settings.is_data)


def _output(tree: NodeTree) -> Node | None:
    return tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE")


def _upstream(
    socket: NodeSocket, groups: tuple[Node, ...], types: set[str], seen: set[object]
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The nodes that feed `socket` through inputs of `types`, colours first, each with the groups that it is in."""
    if (socket, groups) in seen or not socket.is_linked:
        return
    seen.add((socket, groups))
    for link in socket.links:
        node, identifier = link.from_node, link.from_socket.identifier
        if link.is_muted:
            continue
        if node.type == "GROUP" and node.node_tree:
            exits = (inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT" and inner.is_active_output)
            onward = [(s, (*groups, node)) for inner in exits for s in inner.inputs if s.identifier == identifier]
        elif node.type == "GROUP_INPUT" and groups:
            onward = [(s, groups[:-1]) for s in groups[-1].inputs if s.identifier == identifier]
        else:
            if not node.mute:
                yield node, groups
            inputs = (s for s in node.inputs if s.enabled and s.type in types and node.type != "TEX_IMAGE")
            onward = [(s, groups) for s in sorted(inputs, key=lambda s: s.type != "RGBA")]
        for next_socket, next_groups in onward:
            yield from _upstream(next_socket, next_groups, types, seen)


active_chain = active_nodes  # until the operators use the new name
