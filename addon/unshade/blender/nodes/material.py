"""The surface model's roughness, normal and height in a material. They go only into sockets that are free.

Normal and height describe one relief. Blender counts it once: where a Normal Map node feeds a shader, the bump that
the displacement would add is not used. The height then only moves vertices, if the material allows that.
"""

from bpy.types import Image, Node, NodeSocket

from ...maps import HEIGHT_RANGE
from ..properties import aspect_of
from . import layout, texture_mapping
from .photo_nodes import PhotoNodes

RELIEF_MAPS = ("normal", "height")


def wire(nodes: PhotoNodes, images: dict[str, Image], _outcome: object = None) -> list[str]:
    """Returns the names of the sockets that the user's own nodes hold. Maps that have a node stay as they are."""
    shader = _shader_after(nodes.albedo)
    if not shader:
        return []
    outputs = (link.to_node for link in shader.outputs[0].links if link.to_node.type == "OUTPUT_MATERIAL")
    displacements = [output.inputs["Displacement"] for output in outputs]  # none for one shader of a mix
    roughness, normal = shader.inputs["Roughness"], shader.inputs["Normal"]
    kept = []
    if not nodes.texture("roughness"):
        if roughness.is_linked:
            kept.append("roughness")
        else:
            nodes.tree.links.new(nodes.add_map("roughness", images["roughness"]).outputs["Color"], roughness)
    if any(nodes.texture(role) for role in RELIEF_MAPS):
        return kept
    if any(socket.is_linked for socket in (normal, *displacements)):  # ours would add to the user's relief
        return [*kept, "relief"]

    node = None
    if texture_mapping.follows_uvs(nodes.photo):  # otherwise the height's bump does its job, under any mapping
        node = _convert(nodes.add_map("normal", images["normal"]), "ShaderNodeNormalMap", "Color", [normal], None)
        node.uv_map = texture_mapping.uv_map(nodes.photo)
    if displacements:
        height = nodes.add_map("height", images["height"])
        node = _convert(height, "ShaderNodeDisplacement", "Height", displacements, above=node)
        side = texture_mapping.longer_side(nodes.photo, aspect_of(height.image))
        node.inputs["Scale"].default_value = HEIGHT_RANGE * side
    return kept


def _shader_after(node: Node) -> Node | None:
    """The Principled BSDF whose Base Color `node` feeds, in the same node tree."""
    nodes = [node]
    for each in nodes:
        for link in (link for output in each.outputs if output.name != "Alpha" for link in output.links):
            if link.to_node.type == "BSDF_PRINCIPLED" and link.to_socket.name == "Base Color":
                return link.to_node
            if link.to_node not in nodes:
                nodes.append(link.to_node)
    return None


def _convert(texture: Node, kind: str, input_name: str, targets: list[NodeSocket], above: Node | None) -> Node:
    tree = texture.id_data
    node = tree.nodes.new(kind)
    node.select = False
    if above:
        layout.place_below(node, above)
    else:
        layout.place_after(node, texture)
    tree.links.new(texture.outputs["Color"], node.inputs[input_name])
    for socket in targets:
        tree.links.new(node.outputs[0], socket)
    return node
