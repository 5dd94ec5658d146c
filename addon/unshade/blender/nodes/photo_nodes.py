"""The nodes that stand in for one photo in a material.

The albedo is wired straight to whatever the photo fed, which is what exporters understand. A blend node stands
between them only while the strength, the mask or the comparison needs it. The scene model puts its layers' node
first: albedo → layers → blend.
"""

from dataclasses import dataclass
from uuid import uuid4

import bpy
from bpy.types import Image, Material, Node, NodeLink, NodeTree, bpy_struct

from ..properties import LAYER_MAPS, MATERIAL_MAPS, check_format, mark
from . import layout
from .groups import BLEND, LAYERS, add_group, is_group

OUTPUTS = ("Color", "Alpha")
CONVERTERS = ("NORMAL_MAP", "DISPLACEMENT")
SAMPLING = ("interpolation", "projection", "projection_blend", "extension")


@dataclass(frozen=True)
class PhotoNodes:
    photo: Node
    albedo: Node

    @classmethod
    def around(cls, node: Node) -> "PhotoNodes | None":
        """The nodes that an Image Texture node is one of."""
        for albedo in _siblings(node, "albedo"):
            check_format(albedo)
            # Duplicating a node copies its record, so there may be several; the likeliest shows the right image.
            photos = [photo for photo in _siblings(albedo, "photo") if photo.image]
            photos.sort(key=lambda photo: not albedo.image or photo.image != albedo.image.unshade.photo)
            is_map = node.unshade.role in MATERIAL_MAPS + LAYER_MAPS
            if photos and (is_map or node in (photos[0], albedo, cls(photos[0], albedo).mask)):
                return cls(photos[0], albedo)
        return None

    @classmethod
    def create(cls, photo: Node, albedo: Image) -> "PhotoNodes":
        mark(photo, "photo", key=uuid4().hex)
        return cls(photo, _add_texture(photo, albedo, "albedo"))

    @property
    def tree(self) -> NodeTree:
        return self.photo.id_data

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
    def mask(self) -> Node | None:
        links = self.blend.inputs["Mask"].links if self.blend else ()
        return next((link.from_node for link in links if link.from_node.type == "TEX_IMAGE"), None)

    def texture(self, role: str) -> Node | None:
        """The Image Texture node of one of the photo's maps."""
        return next(iter(_siblings(self.albedo, role)), None)

    def show(self, images: dict[str, Image]) -> None:
        """Make the material use the albedo in the photo's place, and bring the maps that it has up to date."""
        for role, image in images.items():
            if (node := self.texture(role)) and not _has_users_map(node):
                node.image, interpolation = image, node.interpolation
                _copy_sampling(self.photo, node)
                if role in MATERIAL_MAPS:  # it does not move the picture, and a bump is often set to Cubic
                    node.interpolation = interpolation
        _copy_fields(self.photo.color_mapping, self.albedo.color_mapping)
        end = self.blend or self.delit
        if not end.outputs["Color"].is_linked:  # otherwise any link from the photo is one that the user put back
            self._move_links(self.photo, end)
        if not end.outputs["Color"].is_linked:
            self._plug_into_base_colour(end)
        if self.albedo.unshade.show_photo:
            self.albedo.unshade.show_photo = False
        self.update_blend()
        self.activate(self.albedo)

    def activate(self, node: Node) -> None:
        """Select `node` alone. Solid shading and Texture Paint both use the active image."""
        for other in self.tree.nodes:
            other.select = other == node
        self.tree.nodes.active = node

    def update_comparison(self) -> None:
        """Show Original shows the material as it was, so without the maps too."""
        blend = self.blend
        was_comparing = blend is not None and blend.inputs["Strength"].default_value == 0
        for node in filter(None, map(self.texture, MATERIAL_MAPS)):
            record, links = node.unshade, {link.to_socket.path_from_id(): link for link in _ends(node)}
            if self.albedo.unshade.show_photo:
                if not record.is_property_set("muted"):
                    record.muted = "\n".join(path for path, link in links.items() if link.is_muted)
                for link in links.values():
                    link.is_muted = True
            elif record.is_property_set("muted") or was_comparing:
                for path, link in links.items():
                    link.is_muted = path in record.muted.splitlines()
                record.property_unset("muted")
        self.update_blend()

    def update_blend(self) -> None:
        record = self.albedo.unshade
        strength = 0 if record.show_photo else record.strength
        blend = self.blend
        if strength < 1 or (blend and not self._is_plain(blend)):
            (blend or self._add_blend()).inputs["Strength"].default_value = strength
        elif blend:
            self._move_links(blend, self.delit)
            self.tree.nodes.remove(blend)

    def add_map(self, role: str, image: Image) -> Node:
        return _add_texture(self.photo, image, role)

    def remove_maps(self, roles: tuple[str, ...]) -> None:
        """With the Normal Map and Displacement nodes that they feed."""
        for node in filter(None, map(self.texture, roles)):
            fed = (link.to_node for link in node.outputs["Color"].links)
            for each in {node, *(other for other in fed if other.type in CONVERTERS)}:
                self.tree.nodes.remove(each)

    def remove_stale_maps(self) -> None:
        """Those of a photo that the photo's node no longer shows."""
        for role in MATERIAL_MAPS:
            if (node := self.texture(role)) and node.image and node.image.unshade.photo not in (None, self.photo.image):
                self.remove_maps((role,))

    def add_layers(self, images: dict[str, Image]) -> None:
        if not (layers := self.layers):
            layers = add_group(self.tree, LAYERS)
            layout.place_after(layers, self.albedo)
            self._move_links(self.albedo, layers, into_blend=True)
            self.tree.links.new(self.albedo.outputs["Color"], layers.inputs["Albedo"])
            self.tree.links.new(self.albedo.outputs["Alpha"], layers.inputs["Alpha"])
        for role in LAYER_MAPS:
            if not self.texture(role):
                self.tree.links.new(self.add_map(role, images[role]).outputs["Color"], layers.inputs[role.title()])

    def remove_layers(self) -> None:
        if layers := self.layers:
            self._move_links(layers, self.albedo, into_blend=True)
            self.tree.nodes.remove(layers)
        self.remove_maps(LAYER_MAPS)

    def add_mask(self) -> Node:
        blend = self.blend or self._add_blend()
        mask = _add_texture(self.photo, None, "mask")
        self.tree.links.new(mask.outputs["Color"], blend.inputs["Mask"])
        return mask

    def remove_mask(self) -> None:
        self.tree.nodes.remove(self.mask)
        self.update_blend()
        self.activate(self.albedo)

    def _is_plain(self, blend: Node) -> bool:
        """Whether no mask, and no node of the user's, would be cut off along with `blend`."""
        return all(link.from_node in (self.photo, self.delit) for socket in blend.inputs for link in socket.links)

    def _add_blend(self) -> Node:
        blend = add_group(self.tree, BLEND)
        layout.place_after(blend, self.layers or self.photo)
        self._move_links(self.delit, blend)
        for name, node in (("Photo", self.photo), ("Albedo", self.delit)):
            self.tree.links.new(node.outputs["Color"], blend.inputs[name])
            self.tree.links.new(node.outputs["Alpha"], blend.inputs[f"{name} Alpha"])
        return blend

    def _move_links(self, source: Node, target: Node, into_blend: bool = False) -> None:
        for name in OUTPUTS:
            links = [link for link in source.outputs[name].links if into_blend or not is_group(link.to_node, BLEND)]
            for socket, muted in [(link.to_socket, link.is_muted) for link in links]:
                self.tree.links.new(target.outputs[name], socket).is_muted = muted

    def _plug_into_base_colour(self, source: Node) -> None:
        sockets = (node.inputs["Base Color"] for node in self.tree.nodes if node.type == "BSDF_PRINCIPLED")
        if free := next((socket for socket in sockets if not socket.is_linked), None):
            self.tree.links.new(source.outputs["Color"], free)


def _group_after(node: Node, kind: str) -> Node | None:
    links = (link for output in node.outputs for link in output.links)
    return next((link.to_node for link in links if is_group(link.to_node, kind)), None)


def _has_users_map(node: Node) -> bool:
    """Whether the user has opened an image of their own in the node of a material's map."""
    return node.unshade.role in MATERIAL_MAPS and bool(node.image) and not node.image.unshade.format


def _ends(texture: Node) -> list[NodeLink]:
    """The links by which a map enters the material, past any node that converts it."""
    return [
        end
        for link in texture.outputs["Color"].links
        for end in (link.to_node.outputs[0].links if link.to_node.type in CONVERTERS else [link])
    ]


def _siblings(node: Node, role: str) -> list[Node]:
    """The nodes with `role` that share the key of `node`, nearest first."""
    images = (other for other in node.id_data.nodes if other.type == "TEX_IMAGE")
    found = [other for other in images if other.unshade.role == role and other.unshade.key == node.unshade.key]
    return sorted(found, key=lambda other: (layout.position(other) - layout.position(node)).length)


def _add_texture(photo: Node, image: Image | None, role: str) -> Node:
    """A new Image Texture node that lays `image` on the surface exactly where the photo lies."""
    node = photo.id_data.nodes.new("ShaderNodeTexImage")
    node.image, node.label, node.width, node.select = image, f"Unshade {role.title()}", photo.width, False
    node.hide = photo.hide or role in MATERIAL_MAPS + LAYER_MAPS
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


Chain = PhotoNodes  # until the operators use the new name
