"""Finding the photos to de-light."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
from bpy.types import Context, Image, Material, Node

from ...errors import UnshadeError
from ..properties import check_format, photo_behind
from .photo_nodes import PhotoNodes
from .search import photos_in


@dataclass(frozen=True)
class Target:
    photo: Image
    node: Node | None
    """The photo's Image Texture node, or its albedo's if the photo's was deleted. None outside any material."""


def active_targets(context: Context) -> list[Target]:
    """Where the button's photos are used, the active one first. Raises UnshadeError with the reason if nowhere."""
    if image := getattr(context, "edit_image", None):
        photo = _checked(photo_behind(image))
        active = context.object and context.object.active_material
        materials = sorted(bpy.data.materials, key=lambda material: material != active)
        uses = [target for target in base_colour_targets(materials) if target.photo == photo]
        return uses or [Target(photo, None)]
    space = context.space_data
    if space and space.type == "IMAGE_EDITOR":
        raise UnshadeError("Open a photo in this editor")

    in_shader_editor = space and space.type == "NODE_EDITOR" and isinstance(space.id, Material)
    material = space.id if in_shader_editor else context.object and context.object.active_material
    slots = context.object.material_slots if context.object and not in_shader_editor else ()
    others = [slot.material for slot in slots if slot.material]
    if not (material or others):
        raise UnshadeError("Select an object that has a material")
    node = space.edit_tree.nodes.active if in_shader_editor and space.edit_tree else None
    is_chosen = node and node.select and node.type == "TEX_IMAGE" and node.image
    found: list[Node] = [node] if is_chosen else photos_in(material) if material else []
    found = found or [photo for other in others for photo in photos_in(other)]
    if not found:
        raise UnshadeError("No image feeds Base Color")
    if not (editable := list(filter(_is_editable, found))):
        raise UnshadeError("The material is linked; make it local")
    editable.sort(key=lambda each: each.unshade.key != _active_key(each))
    return list(dict.fromkeys(Target(_checked(target.photo), target.node) for target in map(_target, editable)))


def active_nodes(context: Context) -> PhotoNodes | None:
    """The nodes of the button's photo, if it has been de-lit in a material."""
    try:
        node = active_targets(context)[0].node
        return PhotoNodes.around(node) if node else None
    except UnshadeError:
        return None


def selected_targets(context: Context) -> Iterator[Target]:
    """Every Base Color photo of the selected objects. Lazy, because the panel asks at each redraw if there is one."""
    slots = (slot for item in context.view_layer.objects.selected for slot in item.material_slots)
    targets = base_colour_targets(slot.material for slot in slots if slot.material)
    if first := next(targets, None):
        return itertools.chain([first], targets)
    raise UnshadeError("No selected object has an image in Base Color")


def base_colour_targets(materials: Iterable[Material]) -> Iterator[Target]:
    nodes = (node for material in materials for node in photos_in(material) if _is_editable(node))
    # An albedo whose photo was deleted is finished work, and must not stand in the way of the other materials.
    nodes = (node for node in nodes if node.image.unshade.photo or not node.image.unshade.format)
    return map(_target, nodes)


def _target(node: Node) -> Target:
    check_format(node)
    check_format(node.image)
    if nodes := PhotoNodes.around(node):
        node = nodes.photo
    return Target(photo_behind(node.image), node)


def _checked(photo: Image) -> Image:
    if photo.source in ("MOVIE", "VIEWER"):
        raise UnshadeError("Save this movie or render as images first")
    return photo


def _is_editable(node: Node) -> bool:
    return not node.id_data.library and not node.id_data.override_library


def _active_key(node: Node) -> str | None:
    active = node.id_data.nodes.active
    return active.unshade.key if active and active.type == "TEX_IMAGE" else None
