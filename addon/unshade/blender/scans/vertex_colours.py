"""The albedo of a mesh with vertex colours, in an attribute of its own.

That attribute holds what is shown, with Strength and the mask applied, so every exporter writes it. It is always
changed by a factor, from the log gain that it had to the one that it is to have, so paint on it survives.
"""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Depsgraph, Material, Mesh, Node, Object, PropertyGroup, Scene

from ...errors import UnshadeError
from ...options import MAX_STRENGTH
from . import attributes

FORMAT = 1
LOG_GAIN, APPLIED = ".unshade_log_gain", ".unshade_applied_log_gain"  # the dot hides them
LONGEST_NAME = 50  # bytes, which leaves room for a suffix


def _strength_changed(record: "MeshRecord", _context: Context) -> None:
    update(record.id_data)


def _comparison_changed(record: "MeshRecord", _context: Context) -> None:
    show(record.id_data, record.source if record.show_photo else record.albedo)


class MeshRecord(PropertyGroup):
    format: IntProperty()
    source: StringProperty(description="The colour attribute that was de-lit")
    albedo: StringProperty(description="The colour attribute that was made of it")
    mask: StringProperty(description="The colour attribute that protects it where it is black")
    strength: FloatProperty(
        name="Strength",
        description="How much of the light to remove. Above 1 exaggerates",
        default=1,
        min=0,
        max=MAX_STRENGTH,
        subtype="FACTOR",
        options=set(),
        update=_strength_changed,
    )
    show_photo: BoolProperty(
        name="Show Original",
        description="Compare with the scan's own colours. This affects renders too",
        options=set(),
        update=_comparison_changed,
    )


def is_delit(mesh: Mesh) -> bool:
    record = mesh.unshade
    return record.format == FORMAT and all(name in mesh.attributes for name in (record.albedo, LOG_GAIN, APPLIED))


def source_of(item: Object) -> str:
    """The colour attribute that holds the scan's own colours; empty if there is none."""
    mesh, record = item.data, item.data.unshade
    if record.format > FORMAT:
        raise UnshadeError(f"{mesh.name} was de-lit by a newer Unshade; update the add-on")
    names = [name for name in mesh.color_attributes.keys() if name not in (record.albedo, record.mask)]  # noqa: SIM118
    shown = [_name_read(node) for slot in item.material_slots for node in _attribute_nodes(slot.material)]
    choices = (record.source, *shown, mesh.color_attributes.default_color_name, *names)
    return next((name for name in choices if name in names), "")


def readers(material: Material | None, source: str) -> list[Node]:
    """A Color Attribute node with no name reads the mesh's default."""
    nodes = _attribute_nodes(material)
    return [
        node for node in nodes if _name_read(node) == source or (node.type == "VERTEX_COLOR" and not node.layer_name)
    ]


def apply(item: Object, source: str, log_gain: np.ndarray) -> None:
    mesh, record = item.data, item.data.unshade
    domain = mesh.color_attributes[source].domain
    if not is_delit(mesh) or record.source != source or mesh.attributes[record.albedo].domain != domain:
        attributes.remove(mesh, LOG_GAIN, APPLIED)
        for name in (LOG_GAIN, APPLIED):
            attributes.add(mesh, name, "FLOAT_VECTOR", domain, np.zeros_like(log_gain))
        record.albedo = _add_colours(mesh, source, "albedo", attributes.values_of(mesh, source))
        record.format, record.source = FORMAT, source
    attributes.store(mesh, LOG_GAIN, log_gain)
    update(mesh)
    record.show_photo = False
    for slot in item.material_slots:
        for node in readers(slot.material, source):
            _read_default(node)


def update(mesh: Mesh) -> None:
    """Bring the albedo into line with Strength and the mask."""
    if mesh.is_editmode or not is_delit(mesh):
        return
    record = mesh.unshade
    wanted = attributes.values_of(mesh, LOG_GAIN) * np.float32(record.strength)
    if record.mask in mesh.color_attributes and len(mask := attributes.values_of(mesh, record.mask)) == len(wanted):
        wanted *= np.clip(mask[:, :3].mean(1, keepdims=True), 0, 1)
    change = wanted - attributes.values_of(mesh, APPLIED)
    if change.any() and len(colours := attributes.values_of(mesh, record.albedo)) == len(change):
        colours[:, :3] *= np.exp(change)
        attributes.store(mesh, record.albedo, colours)
        attributes.store(mesh, APPLIED, wanted)
        mesh.update_tag()


def show(mesh: Mesh, name: str) -> None:
    """Renders and glTF take the default attribute. Solid shading, Vertex Paint, OBJ and PLY take the active one."""
    if name in mesh.color_attributes:
        mesh.color_attributes.default_color_name = mesh.color_attributes.active_color_name = name
        mesh.update_tag()


def add_mask(mesh: Mesh) -> None:
    record = mesh.unshade
    if record.mask not in mesh.color_attributes:
        record.mask = _add_colours(mesh, record.albedo, "mask", np.ones_like(attributes.values_of(mesh, record.albedo)))


def remove_mask(mesh: Mesh) -> None:
    attributes.remove(mesh, mesh.unshade.mask)
    mesh.unshade.mask = ""
    update(mesh)
    _comparison_changed(mesh.unshade, bpy.context)


@bpy.app.handlers.persistent
def follow_masks(_scene: Scene, depsgraph: Depsgraph) -> None:
    """A mask takes effect as it is painted. After Vertex Paint, the albedo is the active attribute again."""
    changed = (each.id.original for each in depsgraph.updates if each.is_updated_geometry)
    for item in (block for block in changed if isinstance(block, Object) and block.type == "MESH"):
        mesh = item.data
        if mesh.unshade.format and not mesh.library:
            update(mesh)
            if item.mode == "OBJECT" and mesh.color_attributes.active_color_name == mesh.unshade.mask:
                _comparison_changed(mesh.unshade, bpy.context)


def _add_colours(mesh: Mesh, like: str, role: str, values: np.ndarray) -> str:
    stem = like.removesuffix("_albedo").encode()[:LONGEST_NAME].decode(errors="ignore")
    return attributes.add(mesh, f"{stem}_{role}", "FLOAT_COLOR", mesh.color_attributes[like].domain, values)


def _attribute_nodes(material: Material | None) -> list[Node]:
    nodes = material.node_tree.nodes if material and material.node_tree and not material.library else ()
    return [node for node in nodes if node.type in ("VERTEX_COLOR", "ATTRIBUTE") and node.outputs["Color"].is_linked]


def _name_read(node: Node) -> str:
    return node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name  # type: ignore[no-any-return]


def _read_default(node: Node) -> None:
    """With no name, so that other meshes in this material, which have no albedo, keep their colours."""
    if node.type == "VERTEX_COLOR":
        node.layer_name = ""
        return
    tree = node.id_data
    reader = tree.nodes.new("ShaderNodeVertexColor")
    reader.parent, reader.location, reader.select = node.parent, (node.location.x, node.location.y + 130), False
    for socket in [link.to_socket for link in node.outputs["Color"].links]:
        tree.links.new(reader.outputs["Color"], socket)
