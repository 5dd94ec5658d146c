"""De-lighting scans within a job, and telling them from objects that merely wear a photo."""

import json
from collections.abc import Generator, Iterable
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Image, Object

from ...errors import UnshadeError
from ...options import Options
from ..client import results
from ..client.delighting import load_maps
from ..client.job import Job
from ..nodes.photo_nodes import PhotoNodes
from ..nodes.targets import base_colour_targets
from ..nodes.wiring import wire
from ..properties import MATERIAL_MAPS, map_of
from ..uids import find, find_objects, remove_image
from . import colouring, vertex_colours
from .handover import Handover, hand_over

SCAN = "unshade_scan"
"""The custom property that marks a scan's albedo."""


def is_scan(photo: Image) -> bool:
    """Whether it has been de-lit as one."""
    return bool((albedo := map_of(photo, "albedo")) and albedo.get(SCAN))


def scan_objects(job: Job, objects: Iterable[Object]) -> Generator[None, None, list[Object]]:
    """The scans among these, and the meshes that share their atlases."""
    certain, possible = [], []
    for item in dict.fromkeys(item for item in objects if item and item.type == "MESH"):
        photos = [slot.target.photo for slot in colouring.slots_of(item) if slot.target]
        is_too_large = colouring.triangle_count(item.data) > colouring.MAX_TRIANGLES  # `steps` will say so
        if colouring.has_vertex_colours(item) or any(map(is_scan, photos)) or (photos and is_too_large):
            certain.append(item.session_uid)
        elif colouring.could_be_scan(item):
            possible.append(item.session_uid)
    if possible:
        handover = yield from hand_over(job, possible)
        verdicts = yield from job.call("blender.worker.scans:find_atlases", **handover.arguments)
        certain += [uid for uid, is_atlas in zip(possible, verdicts, strict=True) if is_atlas]
    return colouring.with_sharers(find_objects(certain)) if certain else []


def steps(job: Job, objects: list[Object], strength: float = 1, keeps_fixes: bool = True) -> Generator[None, None, int]:
    """De-light these meshes under one light. Returns how many textures and colour attributes were made."""
    objects = colouring.with_sharers(objects)
    colouring.check(objects)
    name, uids = objects[0].name, [item.session_uid for item in objects]
    # Linked duplicates are one mesh, which was scanned once.
    firsts = {(item.data, *colouring.photo_uids(item)): item for item in reversed(objects) if item.data.polygons}
    bpy.context.view_layer.update()  # a script may just have moved them
    handover = yield from hand_over(job, [item.session_uid for item in objects if item in firsts.values()])
    strokes = {uid: _strokes_on(uid) if keeps_fixes else "" for uid in handover.photos}
    for image, own in zip(handover.images, strokes.values(), strict=True):
        image["strokes"] = json.loads(own or "[]")
    try:
        outcome = yield from job.call("blender.worker.scans:delight", Options(strength=strength), **handover.arguments)
    except UnshadeError as error:
        raise UnshadeError(f"{name}: {error}") from error

    litter, albedos = job.cleanup.enter_context(ExitStack()), {}
    for (uid, source), files in zip(handover.photos.items(), outcome["files"], strict=True):
        albedos[uid] = (yield from load_maps({"albedo": files}, uid, source, litter))["albedo"]
    done = _apply_vertex_colours(job, handover)
    litter.pop_all()
    return done + sum(_wire(find_objects(uids), uid, albedos[uid], strokes[uid]) for uid in albedos)


def _strokes_on(photo_uid: int) -> str:
    """Those of Fix Spot, as they are stored."""
    photo = find(bpy.data.images, photo_uid)
    return str(albedo.unshade.strokes) if photo and (albedo := map_of(photo, "albedo")) else ""


def _wire(objects: list[Object], photo_uid: int, albedo_uid: int, strokes: str) -> bool:
    photo, albedo = (find(bpy.data.images, uid) for uid in (photo_uid, albedo_uid))
    materials = dict.fromkeys(slot.material for item in objects for slot in item.material_slots if slot.material)
    nodes = [target.node for target in base_colour_targets(materials) if target.photo == photo]
    if not (photo and albedo and nodes):
        remove_image(albedo_uid)
        return False
    results.adopt(albedo, photo, "albedo")
    albedo[SCAN], albedo.unshade.strokes = 1, strokes
    for node in nodes:
        wire(node, {"albedo": albedo})
        if around := PhotoNodes.around(node):  # an earlier Unshade took the atlas for a photo, and found relief in it
            around.remove_maps(MATERIAL_MAPS)
    results.drop_unused(photo)
    return True


def _apply_vertex_colours(job: Job, handover: Handover) -> int:
    done = 0
    for item in find_objects([uid for uid, mesh in handover.meshes.items() if mesh["source"]]):
        if item.data.is_editmode:  # where attributes cannot be written
            bpy.ops.object.mode_set(mode="OBJECT")
        described = handover.meshes[item.session_uid]
        log_gain, source = np.load(described["folder"] / "log_gain.npy"), described["source"]
        if source in item.data.color_attributes and len(item.data.color_attributes[source].data) == len(log_gain):
            vertex_colours.apply(item, source, log_gain)
            done += 1
        else:
            job.failures.append(f"{item.name}: it was edited meanwhile; try again")
    return done
