"""Which of a material's images are its photos, and which are data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bpy.types import Material, Node, NodeSocket

from .groups import BLEND, LAYERS, is_group

MATT, OTHER, GLOW = range(3)
RANKS = {"BSDF_PRINCIPLED": MATT, "BSDF_DIFFUSE": MATT, "EMISSION": GLOW, "BACKGROUND": GLOW, "BSDF_TRANSPARENT": None}
"""The colours of the lowest rank that has a photo are taken, so a gloss or glow map beside a photo is left alone."""
MIXERS = ("MIX", "MIX_RGB", "VECT_MATH")
DATA_NAME = re.compile(
    r"(^|[\W_])(ao|(ambient)?occlusion|cavity|curvature|lightmap|mask|roughness|height|disp(lacement)?|bump|normal|"
    r"metal(lic|ness)|orm)([\W_]+\d+k?|[\W_]*map|\.[a-z]{3,4})*$",
    re.IGNORECASE,
)
"""Such maps are often left in sRGB, where only the name's last word tells what they are."""


@dataclass(frozen=True)
class Route:
    """An input on the way upstream, and what lies between it and the shader."""

    socket: NodeSocket
    groups: tuple[Node, ...] = ()
    is_mixed: bool = False
    is_grey: bool = False


def photos_in(material: Material) -> list[Node]:
    """The Image Texture nodes that colour the material. For a photo that has been de-lit it is the albedo's."""
    tree = material.node_tree
    output = tree and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    ranked: dict[int, list[Node]] = {}
    for rank, route in _colour_inputs(Route(output.inputs["Surface"]), set()) if output else ():
        for node in _photos(route):
            ranked.setdefault(rank, []).append(node)
    return list(dict.fromkeys(ranked[min(ranked)])) if ranked else []


def photos_of(shader: Node) -> set[Node]:
    return set(_photos(Route(shader.inputs["Base Color"])))


def _colour_inputs(route: Route, seen: set[Route]) -> Iterator[tuple[int, Route]]:
    """Of each shader that reaches `route`, with its rank."""
    for output, inner in _sources(route, seen):
        node = output.node
        if output.type != "SHADER":  # Blender makes a colour in a shader's input glow
            yield GLOW, inner
            continue
        rank = RANKS.get(node.type, OTHER)
        for socket in node.inputs:
            if socket.type == "SHADER":
                yield from _colour_inputs(replace(inner, socket=socket), seen)
            elif socket.name in ("Base Color", "Color", "Emission Color") and rank is not None and not node.mute:
                yield GLOW if socket.name == "Emission Color" else rank, replace(inner, socket=socket)


def _photos(route: Route) -> Iterator[Node]:
    found = _upstream(route, set())
    return (node for node, inner in found if node.type == "TEX_IMAGE" and node.image and _is_photo(node, inner))


def _upstream(route: Route, seen: set[Route]) -> Iterator[tuple[Node, Route]]:
    """The nodes whose picture reaches `route`."""
    for output, inner in _sources(route, seen):
        node = output.node
        is_grey = node.type == "VALTORGB" or (output.type == "VALUE" and route.socket.type != "VALUE")
        inner = replace(inner, is_grey=inner.is_grey or is_grey, is_mixed=inner.is_mixed or node.type in MIXERS)
        if not node.mute and output.name != "Alpha":
            yield node, inner
        for socket in _carriers(node):
            yield from _upstream(replace(inner, socket=socket), seen)


def _is_photo(node: Node, route: Route) -> bool:
    """An image that is the colour by itself is the photo, whatever its name or colour space."""
    is_data = route.is_grey or node.image.colorspace_settings.is_data or DATA_NAME.search(node.image.name)
    return node.unshade.role == "albedo" or not (is_data and route.is_mixed)


def _carriers(node: Node) -> list[NodeSocket]:
    """The inputs whose picture the node passes on: not its factors, nor its coordinates."""
    if node.type == "GROUP":
        return [node.inputs["Albedo"]]
    inputs = [socket for socket in node.inputs if socket.enabled]
    takes_vectors = node.type in (*MIXERS, "SEPXYZ")
    pictures = [socket for socket in inputs if socket.type == "RGBA" or (takes_vectors and socket.type == "VECTOR")]
    is_procedural = node.type.startswith("TEX_")
    return pictures or [socket for socket in inputs if socket.type == "VALUE" and not is_procedural]


def _sources(route: Route, seen: set[Route]) -> Iterator[tuple[NodeSocket, Route]]:
    """The outputs that feed an input, through reroutes and the walls of the user's groups."""
    if route in seen or not route.socket.is_linked:
        return
    seen.add(route)
    for link in route.socket.links:
        if link.is_muted:
            continue
        if (onward := _behind(link.from_socket, route.groups)) is None:
            yield link.from_socket, route
        for socket, groups in onward or ():
            yield from _sources(replace(route, socket=socket, groups=groups), seen)


def trace(socket: NodeSocket, groups: tuple[Node, ...] = ()) -> tuple[NodeSocket, tuple[Node, ...]]:
    """The output that feeds an input, or else the input whose value it gets; and the groups that this lies in."""
    output = next((link.from_socket for link in socket.links if link.is_valid and not link.is_muted), None)
    if not output:
        return socket, groups
    return trace(*onward[0]) if (onward := _behind(output, groups)) else (output, groups)


def _behind(output: NodeSocket, groups: tuple[Node, ...]) -> list[tuple[NodeSocket, tuple[Node, ...]]] | None:
    """The input that a reroute or a group's wall passes on to `output`. None for any other node."""
    node, identifier = output.node, output.identifier
    if node.type == "REROUTE":
        return [(node.inputs[0], groups)]
    if node.type == "GROUP" and not (is_group(node, BLEND) or is_group(node, LAYERS)):
        inside = node.node_tree.nodes if node.node_tree else ()
        exits = (inner for inner in inside if inner.type == "GROUP_OUTPUT" and inner.is_active_output)
        return [(s, (*groups, node)) for inner in exits for s in inner.inputs if s.identifier == identifier]
    if node.type == "GROUP_INPUT" and groups:
        return [(s, groups[:-1]) for s in groups[-1].inputs if s.identifier == identifier]
    return None
