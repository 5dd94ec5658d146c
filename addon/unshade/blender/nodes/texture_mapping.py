"""How a photo lies on an object: how large it is there, and whether it runs along the UVs."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Node, NodeSocket, Object
from mathutils import Euler, Matrix, Vector

SAMPLED_FACES = 2000  # of a scan's millions, so that Blender does not stand still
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
    repeats, is_turned, source = _mapping(photo)
    is_plain = photo.projection == "FLAT" and photo.extension != "MIRROR"
    return is_plain and not is_turned and min(repeats) > 0 and source == "UV"


def uv_map(photo: Node) -> str:
    """Empty for the mesh's default one."""
    return getattr(_vector_nodes(photo)[-1], "uv_map", "")


def uv_matrix(photo: Node) -> Matrix | None:
    """From the mesh's UVs to the picture's coordinates. None if the photo is not mapped by UVs."""
    if _mapping(photo)[2] != "UV" or photo.projection != "FLAT":
        return None
    matrix = Matrix()
    for kind, location, rotation, scale in _transforms(photo):
        step = Matrix.LocRotScale(location if kind in ("POINT", "TEXTURE") else None, Euler(rotation), scale)
        matrix @= step.inverted_safe() if kind == "TEXTURE" else step
    return matrix


def longer_side(photo: Node, aspect: float) -> float:
    """The length of the picture's longer side, in the units of the Displacement node's object space."""
    users = [item for item in bpy.context.view_layer.objects if _wears(item, photo)]
    repeats, _, source = _mapping(photo)
    side = 1.0  # of the square from (0, 0) to (1, 1) in the coordinates
    if users and source != "Object":
        item = min(users, key=lambda item: item != bpy.context.view_layer.objects.active)
        item = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
        extent = max(Vector(item.bound_box[6]) - Vector(item.bound_box[0]))
        side = (source == "UV" and _uv_side(item, photo)) or extent
    return side * max(aspect, 1) / math.sqrt(aspect * (abs(repeats.x * repeats.y) or 1))


def _wears(item: Object, photo: Node) -> bool:
    return any(slot.material and slot.material.node_tree == photo.id_data for slot in item.material_slots)


def _uv_side(item: Object, photo: Node) -> float:
    """The root of the area that a unit of UV area covers; 0 without UVs."""
    name = uv_map(photo)
    layers = item.data.uv_layers if item.type == "MESH" else ()
    layer = next((layer for layer in layers if (layer.name == name if name else layer.active_render)), None)
    if not layer:
        return 0
    mesh = item.to_mesh()  # unlike `data`, it has its UVs in Edit Mode too
    uvs = mesh.uv_layers[layer.name].uv
    slots = [slot.material and slot.material.original.node_tree for slot in item.material_slots]
    matrix = item.matrix_world.to_3x3()
    cofactors = matrix.inverted_safe().transposed() * matrix.determinant()  # `adjugated` is wrong in Blender 4.2
    local = world = flat = 0.0
    for index in range(0, len(mesh.polygons), len(mesh.polygons) // SAMPLED_FACES + 1):
        face = mesh.polygons[index]
        if slots[min(face.material_index, len(slots) - 1)] == photo.id_data:
            corners = [uvs[loop].vector for loop in face.loop_indices]
            flat += abs(sum(a.cross(b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True))) / 2
            local += face.area
            world += face.area * (cofactors @ face.normal).length
    item.to_mesh_clear()
    volume = local * abs(matrix.determinant())  # ÷ world is how much the object's scale stretches a displacement
    return math.sqrt(world / flat) * world / volume if flat and volume else 0


def _mapping(photo: Node) -> tuple[Vector, bool, str]:
    """How often the picture repeats along each axis, whether it is turned, and the name of its coordinates."""
    steps, nodes = _transforms(photo), _vector_nodes(photo)
    repeats = Vector((1, 1))
    for kind, *_, scale in steps:
        repeats *= Vector([1 / (value or 1) if kind == "TEXTURE" else value for value in scale[:2]])
    source = "UV" if nodes[-1].type in ("TEX_IMAGE", "UVMAP") else ""
    if nodes[-1].type == "TEX_COORD":
        source = nodes[-2].inputs[0].links[0].from_socket.name
    return repeats, any(any(rotation) for *_, rotation, _ in steps), source


def _transforms(photo: Node) -> list[tuple[str, Vector, Vector, Vector]]:
    """The type, location, rotation and scale of the node's own mapping, and of each Mapping node before it."""
    own = photo.texture_mapping
    mappings = [node for node in _vector_nodes(photo) if node.type == "MAPPING" and not node.mute]
    return [
        (own.vector_type, own.translation, Vector(own.rotation), own.scale),
        *(
            (node.vector_type, _value(node.inputs[1]), _value(node.inputs[2]), _value(node.inputs[3]))
            for node in mappings
        ),
    ]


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
