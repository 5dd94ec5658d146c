"""What stands between the albedo and the shader: the scene model's layers, and the blend with the photo."""

from bpy.types import Image, Node, NodeSocket

from ...maps import MAPS
from ..properties import LAYER_MAPS, MATERIAL_MAPS, map_of
from . import layout
from .groups import BLEND, LAYERS, VERSIONS, add_group, group, is_group
from .photo_nodes import PREPARED, PhotoNodes

OUTPUTS = ("Color", "Alpha")


def update_blend(nodes: PhotoNodes) -> None:
    """The blend node is there only while the strength, the brightness, a mask or the comparison needs it."""
    record, blend = nodes.albedo.unshade, nodes.blend
    strength, brightness = (0, 1) if record.show_photo else (record.strength, record.brightness)
    if (strength, brightness) != (1, 1) or (blend and not _is_plain(nodes, blend)):
        blend = blend or _add_blend(nodes)
        if not blend.inputs["Photo"].is_linked:
            feed_photo(nodes)
        if blend.node_tree[BLEND] < VERSIONS[BLEND] and (strength > 1 or brightness != 1):
            blend.node_tree = group(BLEND)
        blend.inputs["Strength"].default_value = strength
        if "Brightness" in blend.inputs:
            blend.inputs["Brightness"].default_value = brightness
    elif blend:
        move_links(blend, nodes.delit)
        nodes.tree.nodes.remove(blend)


def update_comparison(nodes: PhotoNodes) -> None:
    """Show Original shows the material as it was, so without the maps too."""
    blend = nodes.blend
    was_comparing = blend is not None and blend.inputs["Strength"].default_value == 0
    for role in MATERIAL_MAPS:
        if not (node := nodes.texture(role)):
            continue
        record, links = node.unshade, {link.to_socket.path_from_id(): link for link in nodes.entries(role)}
        if nodes.albedo.unshade.show_photo:
            if not record.is_property_set("muted"):
                record.muted = "\n".join(path for path, link in links.items() if link.is_muted)
            for link in links.values():
                link.is_muted = True
        elif record.is_property_set("muted") or was_comparing:
            for path, link in links.items():
                link.is_muted = path in record.muted.splitlines()
            record.property_unset("muted")
    update_blend(nodes)


def feed_photo(nodes: PhotoNodes) -> None:
    """Link the photo that lies as the albedo does to the blend, if there is one."""
    if blend := nodes.blend:
        if nodes.before == nodes.albedo and (photo := nodes.photo_image):  # its node was deleted
            nodes.add_texture(PREPARED, map_of(photo, "photo") or photo)
        _feed(nodes.before, blend, "Photo", "Photo Alpha")


def add_layers(nodes: PhotoNodes, images: dict[str, Image]) -> None:
    if not (layers := nodes.layers):
        layers = add_group(nodes.tree, group(LAYERS))
        layout.place_after(layers, nodes.albedo)
        move_links(nodes.albedo, layers, into_blend=True)
        _feed(nodes.albedo, layers, "Albedo", "Alpha")
    for role in LAYER_MAPS:
        if not nodes.texture(role):
            texture = nodes.add_texture(role, images[role])
            nodes.tree.links.new(texture.outputs["Color"], layers.inputs[MAPS[role].socket])


def remove_layers(nodes: PhotoNodes) -> None:
    if layers := nodes.layers:
        move_links(layers, nodes.albedo, into_blend=True)
        nodes.tree.nodes.remove(layers)
    nodes.remove_maps(LAYER_MAPS)


def add_mask(nodes: PhotoNodes) -> Node:
    blend = nodes.blend or _add_blend(nodes)
    mask = nodes.add_texture("mask", None)
    nodes.tree.links.new(mask.outputs["Color"], blend.inputs["Mask"])
    return mask


def remove_mask(nodes: PhotoNodes) -> None:
    nodes.tree.nodes.remove(nodes.mask)
    update_blend(nodes)
    nodes.activate(nodes.albedo)


def move_links(source: Node, target: Node, into_blend: bool = False) -> None:
    for name in OUTPUTS:
        links = [link for link in source.outputs[name].links if into_blend or not is_group(link.to_node, BLEND)]
        relink(target.outputs[name], [(link.to_socket, link.is_muted) for link in links])


def relink(output: NodeSocket, inputs: list[tuple[NodeSocket, bool]]) -> None:
    """Each input comes with whether its link is muted."""
    for socket, muted in inputs:
        output.id_data.links.new(output, socket).is_muted = muted


def _is_plain(nodes: PhotoNodes, blend: Node) -> bool:
    """Whether no mask, and no node of the user's, would be cut off along with `blend`."""
    return all(link.from_node in (nodes.before, nodes.delit) for socket in blend.inputs for link in socket.links)


def _add_blend(nodes: PhotoNodes) -> Node:
    blend = add_group(nodes.tree, group(BLEND))
    layout.place_after(blend, nodes.layers or nodes.photo)
    move_links(nodes.delit, blend)
    _feed(nodes.delit, blend, "Albedo", "Albedo Alpha")
    feed_photo(nodes)
    return blend


def _feed(source: Node, target: Node, *inputs: str) -> None:
    for output, name in zip(OUTPUTS, inputs, strict=True):
        source.id_data.links.new(source.outputs[output], target.inputs[name])
