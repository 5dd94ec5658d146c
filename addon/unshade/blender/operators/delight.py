"""The De-light button, `bpy.ops.unshade.delight()`, which tells photos from scans."""

from collections.abc import Callable, Generator, Iterable
from contextlib import suppress

import bpy
from bpy.types import Context, Image, Object

from ...errors import UnshadeError
from ..client.job import Job
from ..client.recipe import Recipe
from ..nodes.targets import Target, active_targets, selected_targets
from ..properties import map_of
from ..scans import delight as scans
from ..scans.colouring import has_vertex_colours, photo_uids
from ..uids import find_objects
from .bookmarks import Bookmark
from .modal import Steps
from .remaking import WithRecipe, remake


class _Delight(WithRecipe):
    targets: Callable[[Context], Iterable[Target]]

    @staticmethod
    def objects(context: Context) -> list[Object]:
        """Those that the click is about, any of which may be a scan."""
        raise NotImplementedError

    @classmethod
    def require(cls, context: Context) -> None:
        try:
            cls.targets(context)
        except UnshadeError:
            if not any(map(has_vertex_colours, cls.objects(context))):
                raise

    def steps(self, job: Job) -> Steps:
        targets = []
        with suppress(UnshadeError):  # then there are vertex colours
            targets = list(dict.fromkeys(self.targets(bpy.context)))
        bookmarks = [Bookmark.of(target) for target in targets]
        recipes = {target.photo.session_uid: self.recipe(Recipe.behind(target.photo)) for target in targets}
        plain = {target.photo.session_uid for target in targets if _is_plain(target.photo, recipes)}
        found = yield from _find_scans(
            job, [item for item in self.objects(bpy.context) if not photo_uids(item) & plain]
        )
        for uid in (uid for item in found for uid in photo_uids(item)):
            recipes.pop(uid, None)

        done: list[str] = []
        kept: list[str] = []
        for part in job.each([part for part in (found, recipes) if part]):
            if part is recipes:
                count, kept = yield from remake(job, bookmarks, recipes)
                done += [f"{count} photo{'s' if count > 1 else ''}"] * bool(count)
                continue
            try:
                done += ["the scan"] * bool((yield from scans.steps(job, found)))
            except UnshadeError as error:
                job.failures.append(str(error))
        own = f"; kept your own {' and '.join(kept)}" if kept else ""
        return f"De-lit {' and '.join(done)}{own}" if done else ""


class Delight(_Delight):
    """Remove the sunlight and shadows from this photo or scan, and use the result in its place"""

    bl_idname = "unshade.delight"
    bl_label = "De-light"
    targets = staticmethod(active_targets)

    @staticmethod
    def objects(context: Context) -> list[Object]:
        in_image_editor = getattr(context, "edit_image", None) or (context.area and context.area.type == "IMAGE_EDITOR")
        meshes = _meshes(context.view_layer.objects if in_image_editor else [context.view_layer.objects.active])
        try:
            photos = {target.photo.session_uid for target in active_targets(context)}
        except UnshadeError:
            return [] if in_image_editor else meshes
        return [item for item in meshes if photo_uids(item) & photos]


class DelightSelected(_Delight):
    """De-light the Base Color photos of all selected objects, each photo once"""

    bl_idname = "unshade.delight_selected"
    bl_label = "De-light Selected Objects"
    targets = staticmethod(selected_targets)

    @staticmethod
    def objects(context: Context) -> list[Object]:
        return _meshes(context.view_layer.objects.selected)


def _meshes(objects: Iterable[Object | None]) -> list[Object]:
    return [item for item in objects if item and item.type == "MESH"]


def _is_plain(photo: Image, recipes: dict[int, Recipe]) -> bool:
    """Whether it is known not to be a scan's atlas: from an earlier run, or from choices that no atlas allows."""
    recipe, albedo = recipes[photo.session_uid], map_of(photo, "albedo")
    is_shaped = recipe.tileable or recipe.model != Recipe.model or recipe.corners or recipe.seamless
    return not scans.is_scan(photo) and bool(is_shaped or (albedo and albedo.unshade.aspect))


def _find_scans(job: Job, objects: list[Object]) -> Generator[None, None, list[Object]]:
    """With the other selected parts of a scan, which lay under the same light."""
    seen = {item.session_uid for item in objects}
    if not (uids := [item.session_uid for item in (yield from scans.scan_objects(job, objects))]):
        return []
    others = [item for item in bpy.context.view_layer.objects.selected if item.session_uid not in {*seen, *uids}]
    uids += [item.session_uid for item in (yield from scans.scan_objects(job, others))]
    return find_objects(dict.fromkeys(uids))
