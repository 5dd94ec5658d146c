"""The node group behind the strength slider and the mask. It is made of stock nodes, so it works without Unshade."""

import bpy
from bpy.types import Node, NodeSocket, NodeTree

from .records import FORMAT

FORMAT_KEY = "unshade_blend_format"


def is_blend(node: Node) -> bool:
    return node.type == "GROUP" and bool(node.node_tree) and FORMAT_KEY in node.node_tree


def blend_group() -> NodeTree:
    groups = (group for group in bpy.data.node_groups if not group.library and group.get(FORMAT_KEY) == FORMAT)
    return next(groups, None) or _new_blend_group()


def _new_blend_group() -> NodeTree:
    """Color = photo^(1 - s) × albedo^s with s = strength × mask, which scales the log gain as --strength does."""
    tree = bpy.data.node_groups.new("Unshade Blend", "ShaderNodeTree")
    tree[FORMAT_KEY] = FORMAT
    tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    tree.interface.new_socket("Alpha", in_out="OUTPUT", socket_type="NodeSocketFloat")
    for name in ("Strength", "Photo", "Photo Alpha", "Albedo", "Albedo Alpha", "Mask"):
        if name in ("Photo", "Albedo"):
            tree.interface.new_socket(name, socket_type="NodeSocketColor")
        else:
            socket = tree.interface.new_socket(name, socket_type="NodeSocketFloat")
            socket.default_value, socket.min_value, socket.max_value = 1, 0, 1

    def add(kind: str, place: tuple[int, int], *inputs: NodeSocket | float, **settings: object) -> Node:
        node = tree.nodes.new(kind)
        node.location = (220 * place[0], -180 * place[1])
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, source in zip(node.inputs, inputs, strict=False):
            if isinstance(source, NodeSocket):
                tree.links.new(source, socket)
            else:
                socket.default_value = source
        return node

    given = add("NodeGroupInput", (0, 1)).outputs
    s = add("ShaderNodeMath", (1, 0), given["Strength"], given["Mask"], operation="MULTIPLY", use_clamp=True).outputs[0]
    rest = add("ShaderNodeMath", (2, 0), 1, s, operation="SUBTRACT").outputs[0]
    photo = add("ShaderNodeGamma", (3, 0), given["Photo"], rest).outputs[0]
    albedo = add("ShaderNodeGamma", (3, 1), given["Albedo"], s).outputs[0]
    colour = add("ShaderNodeVectorMath", (4, 0), photo, albedo, operation="MULTIPLY").outputs[0]
    # The two alphas are equal. Both are read because an Image Texture premultiplies unless its alpha is used.
    alpha = add("ShaderNodeMath", (4, 2), given["Photo Alpha"], given["Albedo Alpha"], operation="MINIMUM").outputs[0]
    add("NodeGroupOutput", (5, 1), colour, alpha)
    return tree
