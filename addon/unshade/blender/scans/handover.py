"""Handing meshes and their textures to the worker. Blender only copies arrays here, one between each two `yield`s."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...errors import UnshadeError
from ..client import sources
from ..client.job import Job
from ..nodes.texture_mapping import uv_matrix
from ..uids import find
from . import vertex_colours
from .attributes import read
from .colouring import slots_of, uv_map_of


@dataclass
class Handover:
    meshes: dict[int, dict[str, Any]] = field(default_factory=dict)
    """By the object's session UID."""
    photos: dict[int, sources.Source] = field(default_factory=dict)
    """By the image's."""
    images: list[dict[str, Any]] = field(default_factory=list)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"meshes": list(self.meshes.values()), "images": self.images}


def hand_over(job: Job, object_uids: list[int]) -> Generator[None, None, Handover]:
    """The meshes as they are stored, without their modifiers: those may hide islands, and came after the light."""
    handover, photo_uids = Handover(), []
    for uid in object_uids:
        item = _found(bpy.data.objects, uid)
        folder, slots = job.new_folder(), slots_of(item)
        photo_uids += [slot.target.photo.session_uid for slot in slots if slot.target]
        order = list(dict.fromkeys(photo_uids))
        source = vertex_colours.source_of(item) if any(slot.has_vertex_colours for slot in slots) else ""
        handover.meshes[uid] = described = {
            "name": item.name,
            "folder": folder,
            "matrix": np.array(item.matrix_world).tolist(),
            "source": source,
            "domain": item.data.color_attributes[source].domain if source else "",
            "slots": [
                {
                    "image": order.index(slot.target.photo.session_uid) if slot.target else None,
                    "uv_map": uv_map_of(item.data, slot.target) if slot.target else None,
                    "mapping": np.array(uv_matrix(slot.target.node)).tolist() if slot.target else None,
                    "has_vertex_colours": slot.has_vertex_colours,
                }
                for slot in slots
            ],
        }
        uv_maps = {f"uv{slot['uv_map']}" for slot in described["slots"] if slot["image"] is not None}
        sizes = set()
        for name in ("points", "vertices", "loops", "slots", "normals", *uv_maps, *["colours"] * bool(source)):
            item = _found(bpy.data.objects, uid)
            mesh = _stored_mesh(item)
            sizes.add((len(mesh.vertices), len(mesh.loops), len(mesh.uv_layers), len(mesh.color_attributes)))
            if len(sizes) > 1:
                raise UnshadeError(f"{item.name} was changed while it was being read; try again")
            np.save(folder / f"{name}.npy", _array(mesh, name, source))
            item.to_mesh_clear()
            yield
    for uid in dict.fromkeys(photo_uids):
        photo = _found(bpy.data.images, uid)
        name, is_tiled = photo.name, photo.source == "TILED"
        try:
            handover.photos[uid] = yield from sources.export(photo, job.new_folder())
        except UnshadeError as error:
            raise UnshadeError(f"{name}: {error}") from error
        handover.images.append(handover.photos[uid].for_worker() | {"is_tiled": is_tiled})
    return handover


def _found(collection: Any, uid: int) -> Any:
    if not (block := find(collection, uid)):
        raise UnshadeError("part of the scan was deleted while it was being read; try again")
    return block


def _stored_mesh(item: Object) -> Mesh:
    """In Edit Mode `data` has no attributes, and a copy of it has."""
    if item.data.is_editmode:
        item.update_from_editmode()
        return item.to_mesh()
    return item.data


def _array(mesh: Mesh, name: str, source: str) -> np.ndarray:
    match name:
        case "points":
            return read(mesh.attributes["position"].data, "vector", 3)
        case "vertices":
            return read(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)[:, 0]
        case "loops":
            return read(mesh.loop_triangles, "loops", 3, np.int32)
        case "slots":
            faces = read(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0]
            slots = mesh.attributes.get("material_index")
            return read(slots.data, "value", 1, np.int32)[faces, 0] if slots else np.zeros_like(faces)
        case "normals":
            return read(mesh.corner_normals, "vector", 3)
        case "colours":
            return read(mesh.color_attributes[source].data, "color", 4)
    return read(mesh.uv_layers[int(name.removeprefix("uv"))].uv, "vector", 2)
