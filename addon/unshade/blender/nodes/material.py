"""The surface model's roughness, normal, height and occlusion in a material. They go only into sockets that are free.

Normal and height describe one relief. Blender counts it once: where a Normal Map node feeds a shader, the bump that
the displacement would add is not used. The height then only moves vertices, if the material allows that.
Blender's renderers find occlusion themselves, so that map goes only to the glTF exporter.
"""

from bpy.types import Image, Node, NodeSocket

from ...maps import MAPS
from . import finish, layout, search, texture_mapping
from .groups import add_group, gltf_group, is_gltf_output
from .photo_nodes import PhotoNodes

RELIEF_MAPS = ("normal", "height")


def wire(nodes: PhotoNodes, images: dict[str, Image]) -> list[str]:
    """Returns the names of what the user's own nodes hold. Maps that have a node stay as they are."""
    shader = nodes.shader
    if not shader or len(search.photos_of(shader)) > 1:  # one photo's maps would lie over the others too
        return []
    kept = []
    if not nodes.texture("roughness"):
        socket = shader.inputs[MAPS["roughness"].socket]
        if socket.is_linked:
            kept.append("roughness")
        else:
            nodes.tree.links.new(nodes.add_texture("roughness", images["roughness"]).outputs["Color"], socket)
            finish.update_roughness(nodes)
    if not any(map(nodes.texture, RELIEF_MAPS)) and not _add_relief(nodes, shader, images):
        return [*kept, "relief"]
    if "ao" in images and not nodes.texture("ao"):
        _add_occlusion(nodes, images["ao"])
    if normal_map := nodes.converter("normal"):
        _update_normal_map(nodes, normal_map, shader)
    return kept


def _add_relief(nodes: PhotoNodes, shader: Node, images: dict[str, Image]) -> bool:
    """False if the material has a relief of its own, to which ours would add."""
    normal = shader.inputs[MAPS["normal"].socket]
    outputs = (link.to_node for link in shader.outputs[0].links if link.to_node.type == "OUTPUT_MATERIAL")
    displacements = [output.inputs[MAPS["height"].socket] for output in outputs]  # none for one shader of a mix
    if any(socket.is_linked for socket in (normal, *displacements)):
        return False
    _convert(nodes.add_texture("normal", images["normal"]), "ShaderNodeNormalMap", "Color", [normal])
    _convert(nodes.add_texture("height", images["height"]), "ShaderNodeDisplacement", "Height", displacements)
    finish.set_depth(nodes, 1)
    return True


def _update_normal_map(nodes: PhotoNodes, node: Node, shader: Node) -> None:
    if hasattr(node, "base"):  # its default would add the displaced slope to the map's
        node.base = "ORIGINAL"
    node.uv_map = texture_mapping.uv_map(nodes.photo)
    record, socket = node.inputs["Color"].links[0].from_node.unshade, shader.inputs[MAPS["normal"].socket]
    if not texture_mapping.follows_uvs(nodes.photo):  # the height's bump does its job, under any mapping
        for link in node.outputs[0].links:
            nodes.tree.links.remove(link)
            record.is_set_aside = True
    elif record.is_set_aside:
        record.is_set_aside = False
        if not socket.is_linked:
            nodes.tree.links.new(node.outputs[0], socket)


def _add_occlusion(nodes: PhotoNodes, image: Image) -> None:
    output = next(filter(is_gltf_output, nodes.tree.nodes), None)
    if output and output.inputs[MAPS["ao"].socket].is_linked:
        return
    texture = nodes.add_texture("ao", image)
    if not output:
        output = add_group(nodes.tree, gltf_group())
        layout.place_after(output, texture)
    nodes.tree.links.new(texture.outputs["Color"], output.inputs[MAPS["ao"].socket])


def _convert(texture: Node, kind: str, input_name: str, sockets: list[NodeSocket]) -> None:
    tree = texture.id_data
    node = tree.nodes.new(kind)
    node.select = False
    layout.place_after(node, texture)
    tree.links.new(texture.outputs["Color"], node.inputs[input_name])
    for socket in sockets:
        tree.links.new(node.outputs[0], socket)
