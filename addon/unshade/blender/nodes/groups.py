"""The add-on's two node groups. They are made of stock nodes, so they work without Unshade."""

from collections.abc import Callable
from functools import partial

import bpy
from bpy.types import Node, NodeSocket, NodeTree

BLEND, LAYERS = "unshade_blend_format", "unshade_layers_format"
"""The custom properties that tell the groups apart and hold their version."""
VERSION = 1
SLIDERS = ("Shadow Strength", "Shading Strength", "Light Color")


def is_group(node: Node, kind: str) -> bool:
    return node.type == "GROUP" and bool(node.node_tree) and kind in node.node_tree


def add_group(tree: NodeTree, kind: str) -> Node:
    groups = (group for group in bpy.data.node_groups if not group.library and group.get(kind) == VERSION)
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = next(groups, None) or {BLEND: _new_blend, LAYERS: _new_layers}[kind]()
    node.select = node.show_options = False
    node.width = 190  # for the sliders' names
    return node


def _new_blend() -> NodeTree:
    """Color = photo^(1 - s) × albedo^s with s = strength × mask, which scales the log gain as --strength does."""
    inputs = {"Strength": 1, "Photo": None, "Photo Alpha": 1, "Albedo": None, "Albedo Alpha": 1, "Mask": 1}
    tree, add = _new_group("Unshade Blend", BLEND, inputs)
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


def _new_layers() -> NodeTree:
    """Color = albedo × shading^(its strength) × shadow^(its strength) × light colour."""
    inputs = {"Shadow Strength": 0, "Shading Strength": 0, "Light Color": None}
    tree, add = _new_group(
        "Unshade Layers", LAYERS, inputs | {"Albedo": None, "Alpha": 1, "Shading": None, "Shadow": None}
    )
    given = add("NodeGroupInput", (0, 1)).outputs
    colour = add("ShaderNodeVectorMath", (1, 0), given["Albedo"], given["Light Color"], operation="MULTIPLY").outputs[0]
    for column, name in enumerate(("Shading", "Shadow"), 1):
        layer = add("ShaderNodeGamma", (column, 1), given[name], given[f"{name} Strength"]).outputs[0]
        colour = add("ShaderNodeVectorMath", (column + 1, 0), colour, layer, operation="MULTIPLY").outputs[0]
    add("NodeGroupOutput", (4, 1), colour, given["Alpha"])
    return tree


def _new_group(name: str, kind: str, inputs: dict[str, int | None]) -> tuple[NodeTree, Callable[..., Node]]:
    """A group with an Image Texture's outputs, and its way to add nodes. An input is a factor, or None for a colour."""
    tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
    tree[kind] = VERSION
    tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    tree.interface.new_socket("Alpha", in_out="OUTPUT", socket_type="NodeSocketFloat")
    for label, default in inputs.items():
        if default is None:
            tree.interface.new_socket(label, socket_type="NodeSocketColor").default_value = (1, 1, 1, 1)
        else:
            socket = tree.interface.new_socket(label, socket_type="NodeSocketFloat")
            socket.default_value, socket.min_value, socket.max_value = default, 0, 1
            socket.subtype = "FACTOR"
    return tree, partial(_add, tree)


def _add(tree: NodeTree, kind: str, place: tuple[int, int], *inputs: NodeSocket | float, **settings: object) -> Node:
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
