"""The coordinates that a photo is laid by, and what the Mapping nodes before it do to them."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress

from bpy.types import Node, NodeSocket
from mathutils import Euler, Matrix, Vector

MATHS = ("MATH", "VECT_MATH")
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "ADD": operator.add,
    "SUBTRACT": operator.sub,
    "MULTIPLY": operator.mul,
    "SCALE": operator.mul,
    "DIVIDE": lambda a, b: a / b if b else 0,
}


def follows_uvs(photo: Node) -> bool:
    """Whether the picture's right and up are +U and +V, which a tangent-space normal map takes for granted."""
    is_turned = any(any(rotation) for *_, rotation, _ in _transforms(photo))
    is_plain = photo.projection == "FLAT" and photo.extension != "MIRROR"
    return is_plain and not is_turned and min(repeats(photo)) > 0 and coordinates(photo) == "UV"


def uv_map(photo: Node) -> str:
    """Empty for the mesh's default one."""
    return getattr(_vector_nodes(photo)[-1], "uv_map", "")


def uv_matrix(photo: Node) -> Matrix | None:
    """From the mesh's UVs to the picture's coordinates. None if the photo is not mapped by UVs."""
    if coordinates(photo) != "UV" or photo.projection != "FLAT":
        return None
    matrix = Matrix()
    for kind, location, rotation, scale in _transforms(photo):
        step = Matrix.LocRotScale(location if kind in ("POINT", "TEXTURE") else None, Euler(rotation), scale)
        matrix @= step.inverted_safe() if kind == "TEXTURE" else step
    return matrix


def mapping_node(photo: Node) -> Node | None:
    """The nearest one before `photo`."""
    return next(iter(_mapping_nodes(photo)), None)


def repeats(photo: Node) -> Vector:
    """How often the picture repeats along each axis in one unit of its coordinates."""
    counts = Vector((1, 1))
    for kind, *_, scale in _transforms(photo):
        counts *= Vector([1 / (value or 1) if kind == "TEXTURE" else value for value in scale[:2]])
    return counts


def lies_across(photo: Node) -> bool:
    """Whether the picture's width runs more along V than along U."""
    return abs(math.tan(sum(rotation.z for *_, rotation, _ in _transforms(photo)))) > 1


def coordinates(photo: Node) -> str:
    """The name of the Texture Coordinate output that the picture is laid by; empty for any other source."""
    nodes = _vector_nodes(photo)
    if nodes[-1].type == "TEX_COORD":
        return str(nodes[-2].inputs[0].links[0].from_socket.name)
    return "UV" if nodes[-1].type in ("TEX_IMAGE", "UVMAP") else ""


def _mapping_nodes(photo: Node) -> list[Node]:
    return [node for node in _vector_nodes(photo) if node.type == "MAPPING" and not node.mute]


def _transforms(photo: Node) -> list[tuple[str, Vector, Vector, Vector]]:
    """The type, location, rotation and scale of the node's own mapping, and of each Mapping node before it."""
    own = photo.texture_mapping
    steps = [(own.vector_type, own.translation, Vector(own.rotation), own.scale)]
    for node in _mapping_nodes(photo):
        location, rotation, scale = map(_value, node.inputs[1:])
        steps.append((node.vector_type, location, rotation, scale))
    return steps


def _value(socket: NodeSocket) -> Vector:
    """Also where Value, Combine XYZ or arithmetic nodes set it, as they often do for several Mapping nodes."""
    with suppress(LookupError):
        return _worked_out(socket)
    return Vector(socket.default_value)


def _worked_out(socket: NodeSocket) -> Vector:
    """Raises LookupError at a node that is not understood."""
    node = next((link.from_node for link in socket.links if link.is_valid and not link.is_muted), None)
    if not node or node.type == "VALUE":
        value = (node.outputs[0] if node else socket).default_value
        vector = Vector([value] * 3 if isinstance(value, int | float) else value[:3])
    elif node.type == "REROUTE":
        vector = _worked_out(node.inputs[0].links[0].to_socket)
    elif node.type == "COMBXYZ":
        vector = Vector([_worked_out(axis).x for axis in node.inputs])
    elif node.type in MATHS and not node.mute and not getattr(node, "use_clamp", False):
        operands = (_worked_out(node.inputs[number]) for number in (0, 3 if node.operation == "SCALE" else 1))
        vector = Vector([*map(ARITHMETIC[node.operation], *operands)])
    else:
        raise LookupError(node.type)
    return Vector([sum(vector) / 3] * 3) if socket.type == "VALUE" else vector


def _vector_nodes(photo: Node) -> list[Node]:
    """From `photo` back through Mapping nodes to where its coordinates come from."""
    nodes = [photo]
    while nodes[-1].type in ("TEX_IMAGE", "MAPPING", "REROUTE") and (links := nodes[-1].inputs[0].links):
        if not links[0].is_valid:  # a loop
            break
        nodes.append(links[0].from_node)
    return nodes
