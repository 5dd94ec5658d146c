"""The add-on's node groups. They are made of stock nodes, so they work without Unshade."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import bpy
from bpy.types import Node, NodeSocket, NodeTree

from ...imaging.colour import BLACK
from ...maps import MAPS
from ...options import MAX_STRENGTH
from ...pipeline.map_builder import PLAIN_FACTOR

BLEND, LAYERS = "unshade_blend_format", "unshade_layers_format"
"""The custom properties that tell the groups apart and hold their version."""
VERSIONS = {BLEND: 2, LAYERS: 1}
GLTF_OUTPUT = "glTF Material Output"
"""The glTF exporter looks for occlusion in a group of this name. No renderer reads it."""
MAX_BRIGHTNESS = 4.0
MAXIMA = {"Strength": MAX_STRENGTH, "Brightness": MAX_BRIGHTNESS}
SLIDERS = ("Shadow Strength", "Shading Strength", "Light Color")

Input: TypeAlias = NodeSocket | float | Sequence[float]


def is_group(node: Node, kind: str) -> bool:
    return node.type == "GROUP" and bool(node.node_tree) and kind in node.node_tree


def is_gltf_output(node: Node) -> bool:
    return node.type == "GROUP" and bool(node.node_tree) and _is_gltf_group(node.node_tree)


def group(kind: str) -> NodeTree:
    """Of the present version. Inputs are only ever added at the end, so it can replace an older one in a node."""
    groups = (each for each in bpy.data.node_groups if not each.library and each.get(kind) == VERSIONS[kind])
    return next(groups, None) or {BLEND: _new_blend, LAYERS: _new_layers}[kind]()


def gltf_group() -> NodeTree:
    found = next((each for each in bpy.data.node_groups if _is_gltf_group(each) and not each.library), None)
    if not found:
        found = bpy.data.node_groups.new(GLTF_OUTPUT, "ShaderNodeTree")
        # Blender's glTF importer reuses a group of this name, and expects both inputs.
        for name, default in {MAPS["ao"].socket: 1, "Thickness": 0}.items():
            found.interface.new_socket(name, socket_type="NodeSocketFloat").default_value = default
        _add(found, "NodeGroupInput", (0, 0))
        _add(found, "NodeGroupOutput", (1, 0))
    return found


def add_group(tree: NodeTree, inner: NodeTree) -> Node:
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = inner
    node.select = node.show_options = False
    node.width = 190  # for the sliders' names
    return node


def _is_gltf_group(tree: NodeTree) -> bool:
    return tree.name.startswith(GLTF_OUTPUT) and MAPS["ao"].socket in tree.interface.items_tree


def _new_blend() -> NodeTree:
    """Color = brightness × photo^(1 - s) × albedo^s with s = strength × mask, within the limits that --strength has."""
    inputs = {"Strength": 1, "Photo": None, "Photo Alpha": 1, "Albedo": None, "Albedo Alpha": 1, "Mask": 1}
    tree, add = _new_group("Unshade Blend", BLEND, inputs | {"Brightness": 1})
    given = add("NodeGroupInput", (0, 2)).outputs

    def scalar(operation: str, place: tuple[int, int], *operands: Input, **settings: object) -> NodeSocket:
        return add("ShaderNodeMath", place, *operands, operation=operation, **settings).outputs[0]

    def vector(operation: str, place: tuple[int, int], *operands: Input) -> NodeSocket:
        return add("ShaderNodeVectorMath", place, *operands, operation=operation).outputs[0]

    def power(place: tuple[int, int], colour: NodeSocket, exponent: NodeSocket) -> NodeSocket:
        return add("ShaderNodeGamma", place, colour, exponent).outputs[0]

    def brightest(place: tuple[int, int], colour: NodeSocket) -> NodeSocket:
        return add("ShaderNodeSeparateColor", place, colour, mode="HSV").outputs[2]

    s = scalar("MULTIPLY", (2, 0), given["Strength"], scalar("MULTIPLY", (1, 0), given["Mask"], 1, use_clamp=True))
    within = scalar("MINIMUM", (3, 0), s, 1)
    photo = vector("MAXIMUM", (1, 1), given["Photo"], [BLACK] * 3)
    albedo = vector("MAXIMUM", (1, 2), given["Albedo"], [BLACK] * 3)
    gain = vector("MINIMUM", (3, 3), vector("DIVIDE", (2, 3), albedo, photo), [PLAIN_FACTOR] * 3)
    rest, beyond = scalar("SUBTRACT", (4, 0), 1, within), scalar("SUBTRACT", (4, 3), s, within)
    # The albedo comes first: without the add-on, the glTF exporter takes the first image that it finds.
    colour = vector("MULTIPLY", (6, 1), power((5, 2), albedo, within), power((5, 1), photo, rest))
    colour = vector(
        "MULTIPLY", (7, 1), colour, vector("MULTIPLY", (6, 3), power((5, 3), gain, beyond), given["Brightness"])
    )
    white = scalar("MAXIMUM", (8, 4), brightest((7, 4), vector("MAXIMUM", (2, 4), photo, albedo)), 1)
    excess = scalar("MAXIMUM", (10, 2), scalar("DIVIDE", (9, 2), brightest((8, 2), colour), white), 1)
    # The two alphas are equal. Both are read because an Image Texture premultiplies unless its alpha is used.
    alpha = scalar("MINIMUM", (11, 3), given["Photo Alpha"], given["Albedo Alpha"])
    add("NodeGroupOutput", (12, 1), vector("DIVIDE", (11, 1), colour, excess), alpha)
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
    tree[kind] = VERSIONS[kind]
    tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    tree.interface.new_socket("Alpha", in_out="OUTPUT", socket_type="NodeSocketFloat")
    for label, default in inputs.items():
        if default is None:
            tree.interface.new_socket(label, socket_type="NodeSocketColor").default_value = (1, 1, 1, 1)
        else:
            socket = tree.interface.new_socket(label, socket_type="NodeSocketFloat")
            socket.default_value, socket.min_value, socket.max_value = default, 0, MAXIMA.get(label, 1)
            socket.subtype = "FACTOR"
    return tree, partial(_add, tree)


def _add(tree: NodeTree, kind: str, place: tuple[int, int], *inputs: Input, **settings: object) -> Node:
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
