"""Where a mesh's colours come from, slot by slot, and whether they could be a scan's."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...errors import UnshadeError
from ...scans.scan import MAX_TRIANGLES
from ..nodes import texture_mapping
from ..nodes.targets import Target, base_colour_targets
from . import vertex_colours

LEAST_TRIANGLES = 60  # with fewer it is a plane, a wall or a box
FLAT = 0.002  # a mesh that is thinner than this, against its width


@dataclass(frozen=True)
class Slot:
    target: Target | None = None
    has_vertex_colours: bool = False


def slots_of(item: Object) -> list[Slot]:
    """One for a mesh that has no material."""
    materials = [slot.material for slot in item.material_slots] or [None]
    targets = [next(base_colour_targets([material] if material else []), None) for material in materials]
    source = vertex_colours.source_of(item)
    # Beside a texture, colours that no node reads are something else, such as a mask.
    return [
        Slot(target, bool(source and not target and (not any(targets) or vertex_colours.readers(material, source))))
        for material, target in zip(materials, targets, strict=True)
    ]


def has_vertex_colours(item: Object | None) -> bool:
    return bool(item and item.type == "MESH" and any(slot.has_vertex_colours for slot in slots_of(item)))


def photo_uids(item: Object) -> set[int]:
    return {slot.target.photo.session_uid for slot in slots_of(item) if slot.target}


def with_sharers(objects: Iterable[Object]) -> list[Object]:
    """Other meshes on the same atlas come along: their islands would otherwise be padded over as gutters."""
    chosen = sorted(dict.fromkeys(objects), key=lambda item: -triangle_count(item.data))
    others = {item: photo_uids(item) for item in bpy.data.objects if item.type == "MESH" and item.users}
    photos = {uid for item in chosen for uid in photo_uids(item)}
    while found := [item for item, uids in others.items() if item not in chosen and uids & photos and _is_mapped(item)]:
        chosen += found
        photos.update(*(others[item] for item in found))
    return chosen


def could_be_scan(item: Object) -> bool:
    """By what is known without a look at the texture."""
    if item.type != "MESH" or triangle_count(item.data) < LEAST_TRIANGLES or not _is_mapped(item):
        return False
    thickness, width, _ = sorted(np.ptp(np.array(item.bound_box), axis=0))
    return bool(photo_uids(item) and thickness > FLAT * width)


def triangle_count(mesh: Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def uv_map_of(mesh: Mesh, target: Target) -> int | None:
    """Its place among the mesh's."""
    name = texture_mapping.uv_map(target.node)
    found = (n for n, layer in enumerate(mesh.uv_layers) if (layer.name == name if name else layer.active_render))
    return next(found, None)


def check(objects: list[Object]) -> None:
    """Raises UnshadeError with the reason why these cannot be de-lit. Some may be bare, and only throw shadows."""
    names = ", ".join(item.name for item in objects[:3]) + (", …" if len(objects) > 3 else "")
    solid = [item for item in objects if item.data.polygons]
    if not solid:
        raise UnshadeError(f"{names}: there are no faces; build a mesh from the points first")
    if (count := sum(map(triangle_count, {item.data for item in solid}))) > MAX_TRIANGLES:
        raise UnshadeError(f"{names}: {count:,} triangles is past the limit of {MAX_TRIANGLES:,}; decimate it")
    for item in solid:
        if reason := _mapping_fault(item):
            raise UnshadeError(f"{item.name}: {reason}")
        if has_vertex_colours(item) and (item.data.library or item.data.override_library):
            raise UnshadeError(f"{item.name}: the mesh is linked; make it local")
    if not any(photo_uids(item) or has_vertex_colours(item) for item in solid):
        remedy = "give it a local material with a texture in Base Color, or a colour attribute"
        raise UnshadeError(f"{names}: there is no colour to de-light; {remedy}")


def _is_mapped(item: Object) -> bool:
    return bool(item.data.polygons) and not _mapping_fault(item)


def _mapping_fault(item: Object) -> str:
    for target in (slot.target for slot in slots_of(item) if slot.target):
        if target.photo.source in ("SEQUENCE", "MOVIE", "VIEWER"):
            return f"{target.photo.name} is not a still image; use a single frame"
        if texture_mapping.uv_matrix(target.node) is None:
            return f"{target.photo.name} is not laid on by UVs, so it is no scan's texture; use De-light"
        if uv_map_of(item.data, target) is None:
            return f"it has no UVs for {target.photo.name}; import the scan with its UV map"
    return ""
