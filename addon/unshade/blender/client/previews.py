"""Coarse results, which stand in for a second or two while the worker makes the real ones.

Each stand-in carries a note of what it covers. So `withdraw` needs no memory of its own, and also works on whatever
an undo or a recovered file brings back.
"""

from pathlib import Path

import bpy
from bpy.types import Image, Material, Node, Object

from ..nodes import wiring
from ..properties import mark
from . import results
from .sources import Source

ROLE = "preview"
COVERS = "unshade_covers"
STAND_IN = "unshade_preview"
"""On a material or an object."""
NEW_SLOT = "unshade_new_slot"


def load(files: list[str], photo: Image, source: Source, role: str) -> Image:
    image = results.load([Path(file) for file in files], photo, source, role)
    mark(image, ROLE, photo=photo)
    return image


def cover_image(node: Node, preview: Image) -> None:
    preview[COVERS], node.image = node.image, preview


def cover_material(item: Object, albedo: Image, has_alpha: bool) -> None:
    if item.active_material and STAND_IN in item.active_material:  # it shares its mesh with an earlier one
        return
    material, node = wiring.new_material("Unshade Preview", albedo, has_alpha)
    material[STAND_IN], material[NEW_SLOT], material[COVERS] = True, not item.material_slots, item.active_material
    if item.type == "MESH" and not item.data.uv_layers:
        coordinates = next(each for each in material.node_tree.nodes if each.type == "TEX_COORD")
        material.node_tree.links.new(coordinates.outputs["Generated"], node.inputs["Vector"])
        node.projection = "BOX"
    item.active_material = material


@bpy.app.handlers.persistent
def withdraw(*_arguments: object) -> None:
    if not (images := [image for image in bpy.data.images if image.unshade.role == ROLE]):
        return
    materials = [material for material in bpy.data.materials if STAND_IN in material]
    planes = [item for item in bpy.data.objects if STAND_IN in item]
    for item in bpy.data.objects if materials else ():
        _uncover(item, materials)
    for image in images:
        if covered := image.get(COVERS):
            image.user_remap(covered)
    bpy.data.batch_remove([*planes, *(plane.data for plane in planes), *materials, *images])


def _uncover(item: Object, previews: list[Material]) -> None:
    for slot in list(item.material_slots):
        if (preview := slot.material) in previews:
            slot.material = preview.get(COVERS)
            if preview[NEW_SLOT] and len(item.material_slots) == 1:
                item.data.materials.clear()
