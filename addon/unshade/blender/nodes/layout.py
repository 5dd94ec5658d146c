"""Placing new nodes where they cover no others."""

from bpy.types import Node
from mathutils import Vector

from .groups import BLEND, LAYERS, is_gltf_output, is_group

CONVERTERS = ("NORMAL_MAP", "DISPLACEMENT", "MAP_RANGE")
GAP = 40
# Blender measures a node only when it draws it, so heights are estimated.
ROW_HEIGHT = 22
IMAGE_NODE_HEIGHT = 290


def position(node: Node) -> Vector:
    """The top left corner in the editor. A node's own location is relative to its frame."""
    return node.location + position(node.parent) if node.parent else node.location.copy()


def place_below(node: Node, anchor: Node) -> None:
    _place(node, anchor, Vector((0, 0)))


def place_before(node: Node, anchor: Node) -> None:
    _place(node, anchor, Vector((-node.width - 2 * GAP, 0)))


def place_after(node: Node, anchor: Node) -> None:
    """Put `node` to the right of `anchor`, moving `anchor` and all behind it to the left if room is short."""
    others = [other for other in node.id_data.nodes if other != node and other.type != "FRAME"]
    edge = position(anchor).x + anchor.width
    behind = [other for other in others if position(other).x < edge]
    fed = {link.to_node for output in anchor.outputs for link in output.links}
    ahead = (other for other in others if other not in behind and (other in fed or not _shares_column(other)))
    room = min((position(other).x - edge for other in ahead), default=float("inf"))
    for other in behind:
        other.location.x -= max(0, node.width + 2 * GAP - room)
    _place(node, anchor, Vector((anchor.width + GAP, 0)))


def _shares_column(node: Node) -> bool:
    """Whether it is one of the small nodes between the images and the shader."""
    return node.type in CONVERTERS or is_gltf_output(node) or is_group(node, BLEND) or is_group(node, LAYERS)


def _place(node: Node, anchor: Node, offset: Vector) -> None:
    """At `offset` from `anchor`, or at the first free place below that."""
    node.parent = anchor.parent
    node.location = anchor.location + offset
    others = [other for other in node.id_data.nodes if other != node and other.type != "FRAME"]
    for other in sorted(others, key=lambda other: -position(other).y):
        dx, dy = position(other) - position(node)
        if -other.width < dx < node.width and -_height(node) < dy < _height(other):
            node.location.y += dy - _height(other) - GAP / 2


def _height(node: Node) -> float:
    if node.hide or node.type == "REROUTE":
        return 2 * ROW_HEIGHT
    if node.type == "TEX_IMAGE":
        is_sequence = node.image and node.image.source == "SEQUENCE"
        return IMAGE_NODE_HEIGHT + (7 * ROW_HEIGHT if is_sequence else 0)
    sockets = [socket for socket in (*node.inputs, *node.outputs) if socket.enabled and not socket.hide]
    unfolded = sum(socket.type == "VECTOR" and not socket.is_output and not socket.is_linked for socket in sockets)
    menus = 2 if node.type == "NORMAL_MAP" else 0
    return ROW_HEIGHT * (3 + menus + len(sockets) + 3 * unfolded)
