"""What a material shows of a photo, read from its nodes: the images, and the numbers that change them."""

from dataclasses import dataclass, field, replace
from typing import Any

import bpy
from bpy.types import Image, Node, NodeSocket

from ...maps import MAPS
from ..properties import LAYER_MAPS, MATERIAL_MAPS
from ..worker.adjustments import Adjustments
from . import finish
from .groups import SLIDERS, is_gltf_output
from .photo_nodes import PhotoNodes
from .search import trace

SHADER_INPUTS = {"roughness": MAPS["roughness"].socket, "normal": MAPS["normal"].socket, "metallic": "Metallic"}


@dataclass
class Appearance:
    images: dict[str, Image]
    """By role."""
    adjustments: Adjustments = field(default_factory=Adjustments)
    constants: dict[str, float] = field(default_factory=dict)
    """The shader's values where it has no map."""
    left_out: list[str] = field(default_factory=list)
    """The inputs that the user's own nodes compute, which only a bake can follow."""

    def adjust(self, **changes: Any) -> None:
        self.adjustments = replace(self.adjustments, **changes)


def of_own_nodes(nodes: PhotoNodes) -> Appearance:
    """The colour and the maps as they leave Unshade's nodes."""
    shown = Appearance({"albedo": nodes.albedo.image})
    if (layers := nodes.layers) and not layers.mute:
        shadow, shading, colour = (_value(layers.inputs[name], shown) for name in SLIDERS)
        shown.adjust(shadow=shadow, shading=shading, light_colour=colour[:3])
        for role in LAYER_MAPS:
            if getattr(shown.adjustments, role):
                _take(shown, role, layers.inputs[MAPS[role].socket])
    if (blend := nodes.blend) and _source(blend.inputs["Albedo"]) != nodes.delit:
        shown.left_out.append("colour")
    if blend and blend.mute:  # Blender chooses which of its colours passes through
        if any(link.from_socket.name == "Photo" for link in blend.internal_links):
            shown.adjust(strength=0)
            _take(shown, "photo", blend.inputs["Photo"])
    elif blend:
        shown.adjust(strength=_value(blend.inputs["Strength"], shown))
        if "Brightness" in blend.inputs:
            shown.adjust(brightness=_value(blend.inputs["Brightness"], shown))
        if not _take(shown, "mask", blend.inputs["Mask"]):
            shown.adjust(strength=shown.adjustments.strength * blend.inputs["Mask"].default_value)
        if shown.adjustments.strength != 1 or "mask" in shown.images:
            _take(shown, "photo", blend.inputs["Photo"])
    for role in MATERIAL_MAPS:
        if (texture := nodes.texture(role)) and texture.image and _is_in_use(nodes, role, texture):
            shown.images[role] = texture.image
    if (node := nodes.converter("roughness")) and not node.mute:
        values = [_value(node.inputs[name], shown) for name in ("From Min", "From Max", "To Min", "To Max")]
        shown.adjust(roughness_from=values[:2], roughness=values[2:])
    return shown


def of_material(nodes: PhotoNodes) -> Appearance:
    """With the relief's depth, the shader's values, and the user's own maps that lie where the photo does."""
    shown, shader = of_own_nodes(nodes), nodes.shader
    shown.adjust(depth=finish.depth(nodes))
    entry, albedo_groups = _shader_input(nodes)
    if not entry:
        shown.left_out.append("colour")
    elif not shader and entry.node.type == "BSDF_PRINCIPLED" and entry.name == MAPS["albedo"].socket:
        shader = entry.node
    inputs = {role: shader.inputs[name] for role, name in SHADER_INPUTS.items()} if shader else {}
    if output := next(filter(is_gltf_output, nodes.tree.nodes), None):
        inputs["ao"] = output.inputs[MAPS["ao"].socket]
    if normal_map := nodes.converter("normal"):
        shown.adjust(normal_strength=normal_map.inputs["Strength"].default_value)
    for role, socket in inputs.items():
        source, groups = trace(socket)
        node = source.node if source.is_output else None
        if not node and role != "normal":
            shown.constants[role] = (source if source.type == "VALUE" else socket).default_value
        if not node or node in (nodes.texture(role), nodes.converter(role)):
            continue
        if node.type == "NORMAL_MAP":
            shown.adjust(normal_strength=node.inputs["Strength"].default_value)
            source, groups = trace(node.inputs["Color"], groups)
            node = source.node
        if _is_image(node) and coordinates(node, groups) == coordinates(nodes.albedo, albedo_groups):
            shown.images[role] = node.image
        else:
            shown.left_out.append(role)
    return shown


def coordinates(texture: Node, groups: tuple[Node, ...] = ()) -> NodeSocket | None:
    """The output that an Image Texture node is laid on by. None for the mesh's default UVs."""
    source, _ = trace(texture.inputs["Vector"], groups)
    return source if source.is_output else None


def _shader_input(nodes: PhotoNodes) -> tuple[NodeSocket | None, tuple[Node, ...]]:
    """The one that gets the colour as it is, and the groups that the colour comes out of on its way."""
    end, trees = nodes.blend or nodes.delit, [nodes.tree]
    if not nodes.material:
        worn = [slot.material for item in bpy.context.view_layer.objects.selected for slot in item.material_slots]
        trees += [each.node_tree for each in (*worn, *bpy.data.materials) if each and each.node_tree]
        trees += bpy.data.node_groups
    shaders = (node for tree in trees for node in tree.nodes if node.outputs and node.outputs[0].type == "SHADER")
    for socket in (socket for node in shaders for socket in node.inputs if socket.is_linked):
        source, groups = trace(socket)
        if source.node == end:
            return socket, groups
    return None, ()


def _is_in_use(nodes: PhotoNodes, role: str, texture: Node) -> bool:
    """The relief counts also where this material has no place for it, since an engine's has."""
    if entries := nodes.entries(role):
        return not all(link.is_muted for link in entries)
    return (role == "height" or texture.unshade.is_set_aside) and not nodes.albedo.unshade.show_photo


def origin(socket: NodeSocket) -> NodeSocket | None:
    """The output that feeds an input, past any reroutes."""
    output = next((link.from_socket for link in socket.links if link.is_valid and not link.is_muted), None)
    return origin(output.node.inputs[0]) if output and output.node.type == "REROUTE" else output


def _source(socket: NodeSocket) -> Node | None:
    return output.node if (output := origin(socket)) else None


def _is_image(node: Node) -> bool:
    return bool(node.type == "TEX_IMAGE" and node.image)


def _take(shown: Appearance, role: str, socket: NodeSocket) -> bool:
    if (node := _source(socket)) and _is_image(node):
        shown.images[role] = node.image
    elif node:
        shown.left_out.append(role)
    return role in shown.images


def _value(socket: NodeSocket, shown: Appearance) -> Any:
    if node := _source(socket):
        if node.type in ("VALUE", "RGB") and node.outputs[0].type == socket.type:
            return node.outputs[0].default_value
        shown.left_out.append(socket.name)
    return socket.default_value
