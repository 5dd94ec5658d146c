"""Fix Spot: paint over what the network missed, and every map is repaired there."""

# mypy: disable-error-code="valid-type"

import json
from collections.abc import Generator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Image, Node

from ...errors import UnshadeError
from ...maps import MAPS
from ...material.perspective import Points
from ..client import results, sources
from ..client.delighting import load_maps
from ..client.job import Job
from ..client.recipe import Recipe
from ..nodes import texture_mapping, wiring
from ..nodes.photo_nodes import PhotoNodes
from ..properties import aspect_of, map_of
from ..uids import find
from . import brush
from .bookmarks import Bookmark, nodes_of
from .modal import SteppingOperator, Steps
from .reshape import first_photos_targets
from .tool import CIRCLE

FIRST_TILE = 1001
FARTHEST = 100  # in UV units, which is past any UDIM tile


class FixSpot(SteppingOperator):
    """Paint roughly over a leftover shadow or tint. It takes the level and colour of its surroundings, in every map"""

    bl_idname = "unshade.fix"
    bl_label = "Fix Spot"
    activity = "Fixing"

    stroke: StringProperty(
        description='Points on the albedo, as in "0.2,0.5 0.4,0.5". Its bottom left is 0,0 and its top right 1,1',
        options={"SKIP_SAVE", "HIDDEN"},
    )
    radius: FloatProperty(
        description="Of `stroke`, as a share of the albedo's longer side",
        default=0.05,
        min=0.001,
        max=1,
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def require(cls, context: Context) -> None:
        photo = first_photos_targets(context)[0].photo
        if not map_of(photo, "albedo"):
            raise UnshadeError("De-light the photo first")
        if photo.source == "SEQUENCE":
            raise UnshadeError("A sequence cannot be fixed by one stroke")

    def steps(self, job: Job) -> Steps:
        targets = first_photos_targets(bpy.context)
        bookmarks, (photo, node) = [Bookmark.of(target) for target in targets], (targets[0].photo, targets[0].node)
        if not self.stroke and job.is_watched and bpy.context.area:
            tool = _pick_up_brush(bpy.context, photo, node)
            yield from self.use(tool)
            polygons = [_folded(polygon, photo, node) for polygon in tool.polygons]
        else:
            polygons = _widened(_points(self.stroke), self.radius, map_of(photo, "albedo"))
        painted = _by_tile(polygons, photo.source == "TILED")
        if not (photo := (yield from repair(job, bookmarks[0].photo_uid, painted))):
            return ""
        for node in nodes_of(bookmarks, photo):
            wiring.wire(node, _maps_of(photo), adds_maps=False)
        return "Fixed the spot"


def repair(job: Job, photo_uid: int, painted: dict[str, list[Any]]) -> Generator[None, None, Image | None]:
    """Replace the photo's maps by repaired ones, and store the stroke. Returns the photo, unless it has gone."""
    photo = find(bpy.data.images, photo_uid)
    recipe, before = Recipe.behind(photo), {role: image.session_uid for role, image in _maps_of(photo).items()}
    assert recipe
    to_photo, exported = list(_maps_of(photo)["albedo"].unshade.to_photo), {}
    for role, uid in ({"photo": photo_uid} | before).items():
        if not (image := find(bpy.data.images, uid)):
            return None
        with suppress(UnshadeError) if role == "photo" else ExitStack():  # it helps, but the repair can do without
            exported[role] = yield from sources.export(image, job.new_folder())
    images = {role: source.for_worker() for role, source in exported.items()}
    made = yield from job.call(
        "blender.worker.fixing:fix", recipe.options(), images=images, painted=painted, to_photo=to_photo
    )
    litter = job.cleanup.enter_context(ExitStack())
    after = yield from load_maps(made["files"], photo_uid, exported["albedo"], litter)
    photo = find(bpy.data.images, photo_uid)
    if not photo or before != {role: image.session_uid for role, image in _maps_of(photo).items()}:
        return None
    new = {role: image for role, uid in after.items() if (image := find(bpy.data.images, uid))}
    if new.keys() != after.keys():
        return None
    for role, image in new.items():
        old = _maps_of(photo)[role]
        image.use_fake_user = old.use_fake_user
        for key in set(old.keys()) - {"unshade"}:
            image[key] = old[key]
        results.adopt(image, photo, role, old.unshade.aspect, to_photo, tuple(old.unshade.corners))
    strokes = json.dumps(json.loads(recipe.strokes or "[]") + made["strokes"], separators=(",", ":"))
    replace(recipe, strokes=strokes).store(new["albedo"])
    litter.pop_all()
    return photo


def _maps_of(photo: Image) -> dict[str, Image]:
    return {role: image for role in MAPS if (image := map_of(photo, role))}


def _pick_up_brush(context: Context, photo: Image, node: Node | None) -> brush.Brush:
    region = next(region for region in context.area.regions if region.type == "WINDOW")
    if context.area.type == "IMAGE_EDITOR":
        context.space_data.image = map_of(photo, "albedo")
        return brush.Brush(context, brush.onto_picture(region))
    if context.area.type != "VIEW_3D" or not node:
        raise UnshadeError("Fix Spot paints in the 3D View and in the Image Editor; click it there")
    if not (matrix := texture_mapping.uv_matrix(node)):
        raise UnshadeError(f"{photo.name} is not mapped by UVs; open it in the Image Editor and paint there")
    return brush.Brush(context, brush.onto_object(context, region, node, texture_mapping.uv_map(node), matrix))


def _folded(polygon: Points, photo: Image, node: Node | None) -> Points:
    """From whichever repeat of the picture was painted on, into the first."""
    repeat, nodes = np.floor(polygon.mean(0)), node and PhotoNodes.around(node)
    extension = nodes.albedo.extension if nodes else "REPEAT"
    if photo.source == "TILED" or extension in ("CLIP", "EXTEND"):
        return polygon
    return np.where((extension == "MIRROR") & (repeat % 2 == 1), repeat + 1 - polygon, polygon - repeat)


def _points(stroke: str) -> Points:
    with suppress(ValueError):
        points = np.array(stroke.replace(",", " ").split(), float).reshape(-1, 2)
        if points.size and (np.abs(points) < FARTHEST).all():
            return points
    raise UnshadeError(f'"{stroke}" is no stroke; give the u and v of its points, as in stroke="0.2,0.5 0.4,0.5"')


def _widened(path: Points, radius: float, albedo: Image) -> list[Points]:
    """A disc at each point of the path, and a band from each to the next."""
    aspect = aspect_of(albedo)
    stretch = np.maximum([1 / aspect, aspect], 1) * radius
    polygons = [point + CIRCLE[:-1:2] * stretch for point in path]
    for start, end in pairwise(path):
        x, y = (end - start) / stretch
        side = np.array([-y, x]) / (np.hypot(x, y) or 1) * stretch
        polygons.append(np.array([start + side, end + side, end - side, start - side]))
    return polygons


def _by_tile(polygons: list[Points], is_tiled: bool) -> dict[str, list[Any]]:
    painted: dict[str, list[Any]] = {}
    for polygon in polygons:
        u, v = np.floor(polygon.mean(0)).astype(int) * is_tiled
        painted.setdefault(sources.tile_name(FIRST_TILE + u + 10 * v), []).append((polygon - [u, v]).tolist())
    return painted
