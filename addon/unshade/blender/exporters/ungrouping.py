"""The FBX and OBJ exporters do not look into node groups, so copies of what they would read there stand outside."""

from contextlib import ExitStack

from bpy.types import Node, NodeSocket, NodeTree

from ..nodes.blending import relink
from ..nodes.search import trace

READ = {
    "BSDF_PRINCIPLED": (),
    "TEX_IMAGE": ("image", "interpolation", "projection", "extension"),
    "NORMAL_MAP": ("space", "uv_map"),
    "MAPPING": ("vector_type",),
    "UVMAP": ("uv_map",),
    "TEX_COORD": (),
}
"""The kinds of node that they read, each with its settings."""


def ungroup(undo: ExitStack, tree: NodeTree) -> None:
    for output in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        _feed(undo, output.inputs["Surface"], output.inputs["Surface"], (), {})


def _feed(
    undo: ExitStack, target: NodeSocket, like: NodeSocket, groups: tuple[Node, ...], done: dict[tuple[Node, ...], Node]
) -> None:
    """Give `target`, in the material's own tree, what reaches `like` inside `groups`."""
    source, groups = trace(like, groups)
    if not source.is_output:
        if target != like and target.type == source.type != "SHADER":
            target.default_value = source.default_value
        return
    node = source.node
    if node.type not in READ or node.mute:
        return
    if (key := (node, *groups)) not in done:
        done[key] = _copy(undo, node, target.id_data) if groups else node
        for own, original in zip(done[key].inputs, node.inputs, strict=True):
            _feed(undo, own, original, groups, done)
        if groups:
            _link_idle_twin(undo, done[key])
    _link(undo, done[key].outputs[source.name], target)


def _link_idle_twin(undo: ExitStack, copy: Node) -> None:
    """The OBJ exporter follows the links of the first node of a kind, even if nothing uses that one."""
    first = next(node for node in copy.id_data.nodes if node.type == copy.type)
    if first != copy and not any(output.links for output in first.outputs):
        for own, twins in zip(copy.inputs, first.inputs, strict=True):
            for link in own.links:
                _link(undo, link.from_socket, twins)


def _link(undo: ExitStack, output: NodeSocket, target: NodeSocket) -> None:
    if links := target.links:
        undo.callback(relink, links[0].from_socket, [(target, links[0].is_muted)])
    else:
        undo.callback(lambda: target.id_data.links.remove(target.links[0]))
    relink(output, [(target, False)])


def _copy(undo: ExitStack, node: Node, tree: NodeTree) -> Node:
    undo.callback(setattr, tree.nodes, "active", tree.nodes.active)
    undo.callback(tree.nodes.remove, copy := tree.nodes.new(node.bl_idname))
    for name in READ[node.type]:
        setattr(copy, name, getattr(node, name))
    return copy
