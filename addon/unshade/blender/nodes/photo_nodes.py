"""The nodes that stand in for one photo in a material: photo → albedo → layers → blend, and the other maps.

The last two are there only while something needs them. The nodes know each other by a key in their records.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import NAMESPACE_URL, uuid4, uuid5

import bpy
from bpy.types import Image, Material, Node, NodeLink, NodeTree, bpy_struct

from ...maps import MAPS
from ..properties import LAYER_MAPS, MATERIAL_MAPS, check_format, mark
from . import layout
from .groups import BLEND, LAYERS, is_gltf_output, is_group
from .layout import CONVERTERS

PREPARED = "prepared"
"""The role of the node that shows the photo as it was straightened and cut. "photo" is that of the user's own node."""
LABELS = {PREPARED: "Photo", "ao": "Occlusion"}
SAMPLING = ("interpolation", "projection", "projection_blend", "extension")


@dataclass(frozen=True)
class PhotoNodes:
    photo: Node
    """The albedo's node if the photo's own is gone, since the two lay alike."""
    albedo: Node

    @classmethod
    def around(cls, node: Node) -> "PhotoNodes | None":
        """The nodes that an Image Texture node is one of."""
        for albedo in _siblings(node, "albedo"):
            check_format(albedo)
            # Duplicating a node copies its record, so there may be several; the likeliest shows the right image.
            photos = [photo for photo in _siblings(albedo, "photo") if photo.image]
            photos.sort(key=lambda photo: not albedo.image or photo.image != albedo.image.unshade.photo)
            is_map = node.unshade.role in (*MATERIAL_MAPS, *LAYER_MAPS, PREPARED)
            nodes = cls(photos[0] if photos else albedo, albedo)
            is_ours = photos or (albedo.image and albedo.image.unshade.format)
            if is_ours and (is_map or node in (nodes.photo, albedo, nodes.mask)):
                return nodes
        return None

    @classmethod
    def create(cls, photo: Node, albedo: Image) -> "PhotoNodes":
        # If only the albedo's node was deleted, the same key takes the other maps back in.
        had_albedo = photo.unshade.role == "photo" and not _siblings(photo, "albedo")
        mark(photo, "photo", key=photo.unshade.key if had_albedo else _new_key(photo))
        return cls(photo, _add_texture(photo, albedo, "albedo"))

    @property
    def tree(self) -> NodeTree:
        return self.photo.id_data

    @property
    def photo_image(self) -> Image | None:
        """None if it was deleted from the .blend."""
        return self.albedo.image.unshade.photo if self.photo == self.albedo else self.photo.image

    @property
    def material(self) -> Material | None:
        """None inside a node group."""
        return next((material for material in bpy.data.materials if material.node_tree == self.tree), None)

    @property
    def layers(self) -> Node | None:
        return _group_after(self.albedo, LAYERS)

    @property
    def delit(self) -> Node:
        """The node that gives the de-lit colour, before any blending with the photo."""
        return self.layers or self.albedo

    @property
    def blend(self) -> Node | None:
        return _group_after(self.delit, BLEND)

    @property
    def before(self) -> Node:
        """The node that shows the photo pixel for pixel with the albedo."""
        return self.texture(PREPARED) or self.photo

    @property
    def shader(self) -> Node | None:
        """The Principled BSDF whose Base Color the albedo feeds, in the same node tree."""
        nodes = [self.albedo]
        for node in nodes:
            for link in (link for output in node.outputs if output.name != "Alpha" for link in output.links):
                if link.to_node.type == "BSDF_PRINCIPLED" and link.to_socket.name == MAPS["albedo"].socket:
                    return link.to_node
                if link.to_node not in nodes:
                    nodes.append(link.to_node)
        return None

    @property
    def mask(self) -> Node | None:
        links = self.blend.inputs["Mask"].links if self.blend else ()
        return next((link.from_node for link in links if link.from_node.type == "TEX_IMAGE"), None)

    def texture(self, role: str) -> Node | None:
        """The Image Texture node of one of the photo's maps."""
        return next(iter(_siblings(self.albedo, role)), None)

    def converter(self, role: str) -> Node | None:
        """The Normal Map, Displacement or Map Range node that a map feeds."""
        texture = self.texture(role)
        links = texture.outputs["Color"].links if texture else ()
        return next((link.to_node for link in links if link.to_node.type in CONVERTERS), None)

    def entries(self, role: str) -> list[NodeLink]:
        """The links by which a map enters the material, past any node that converts it."""
        texture = self.texture(role)
        return [
            entry
            for link in (texture.outputs["Color"].links if texture else ())
            for entry in (link.to_node.outputs[0].links if link.to_node.type in CONVERTERS else [link])
        ]

    def activate(self, node: Node) -> None:
        """Select `node` alone. Solid shading and Texture Paint both use the active image."""
        for other in self.tree.nodes:
            other.select = other == node
        self.tree.nodes.active = node

    def add_texture(self, role: str, image: Image | None) -> Node:
        return _add_texture(self.photo, image, role)

    def update_texture(self, role: str, image: Image) -> None:
        """Show `image` where the photo now lies, unless the user has opened a map of their own in the node."""
        node = self.texture(role)
        if not node or (role in MATERIAL_MAPS and node.image and not node.image.unshade.format):
            return
        replaced, node.image, interpolation = node.image, image, node.interpolation
        if replaced and not replaced.users and replaced.unshade.photo in (None, image.unshade.photo):
            replaced.use_fake_user = True  # the user's own picture, or their copy of a map, which saving would drop
            if replaced.unshade.format:
                replaced.unshade.role = "painted"
        _copy_sampling(self.photo, node)
        if role in MATERIAL_MAPS:  # it does not move the picture, and a bump is often set to Cubic
            node.interpolation = interpolation
        if role in ("albedo", PREPARED):
            _copy_fields(self.photo.color_mapping, node.color_mapping)

    def remove_maps(self, roles: Iterable[str]) -> None:
        """With the nodes that serve only them."""
        for node in filter(None, map(self.texture, roles)):
            fed = {link.to_node for link in node.outputs["Color"].links}
            self.tree.nodes.remove(node)
            for other in fed:
                is_idle = is_gltf_output(other) and not any(socket.is_linked for socket in other.inputs)
                if is_idle or other.type in CONVERTERS:
                    self.tree.nodes.remove(other)


def all_in(tree: NodeTree) -> list[PhotoNodes]:
    """In node groups too."""
    trees = [tree]
    for each in trees:
        trees += {node.node_tree for node in each.nodes if node.type == "GROUP" and node.node_tree} - set(trees)
    textures = (node for each in trees for node in each.nodes if node.type == "TEX_IMAGE" and node.image)
    return [nodes for node in textures if node.unshade.role == "albedo" and (nodes := PhotoNodes.around(node))]


def _new_key(photo: Node) -> str:
    """The same each time that a script de-lights one file, so that its export replaces that of its last run."""
    image = photo.image
    with suppress(OSError):
        file = Path(bpy.path.abspath(image.filepath, library=image.library))
        key = uuid5(NAMESPACE_URL, repr((file.name, file.stat().st_size, file.stat().st_mtime_ns))).hex
        taken = {node.unshade.key for node in photo.id_data.nodes if node.type == "TEX_IMAGE"}
        if file.is_file() and not (image.packed_file or image.is_dirty or key in taken):
            return key
    return uuid4().hex


def _group_after(node: Node, kind: str) -> Node | None:
    links = (link for output in node.outputs for link in output.links)
    return next((link.to_node for link in links if is_group(link.to_node, kind)), None)


def _siblings(node: Node, role: str) -> list[Node]:
    """The nodes with `role` that share the key of `node`, nearest first."""
    images = (other for other in node.id_data.nodes if other.type == "TEX_IMAGE")
    found = [other for other in images if other.unshade.role == role and other.unshade.key == node.unshade.key]
    return sorted(found, key=lambda other: (layout.position(other) - layout.position(node)).length)


def _add_texture(photo: Node, image: Image | None, role: str) -> Node:
    """A new Image Texture node that lays `image` on the surface exactly where the photo lies."""
    node = photo.id_data.nodes.new("ShaderNodeTexImage")
    node.image, node.label, node.width, node.select = (
        image,
        f"Unshade {LABELS.get(role, role.title())}",
        photo.width,
        False,
    )
    node.hide = photo.hide or role not in ("albedo", "mask")
    mark(node, role, key=photo.unshade.key)
    _copy_sampling(photo, node)
    layout.place_below(node, photo)
    return node


def _copy_sampling(source: Node, target: Node) -> None:
    for name in SAMPLING:
        setattr(target, name, getattr(source, name))
    if target.extension == "CLIP" and target.unshade.role in MATERIAL_MAPS:  # black would be a mirror in a pit
        target.extension = "EXTEND"
    _copy_fields(source.image_user, target.image_user)
    _copy_fields(source.texture_mapping, target.texture_mapping)
    for link in source.inputs["Vector"].links:
        source.id_data.links.new(link.from_socket, target.inputs["Vector"]).is_muted = link.is_muted


def _copy_fields(source: bpy_struct, target: bpy_struct) -> None:
    for field in source.bl_rna.properties:
        if not field.is_readonly:
            setattr(target, field.identifier, getattr(source, field.identifier))
