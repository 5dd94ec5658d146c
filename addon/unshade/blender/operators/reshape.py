"""Changing one thing about a photo's maps: their corners, tiling, size, detail or fixes."""

# mypy: disable-error-code="valid-type"

from collections.abc import Generator
from dataclasses import replace

import bpy
import numpy as np
from bpy.props import BoolProperty
from bpy.types import Context, Image, OperatorProperties

from ...errors import UnshadeError
from ..client.delighting import export
from ..client.job import Job
from ..client.recipe import CHOICES, Recipe
from ..nodes.targets import Target, active_targets
from ..scans.delight import is_scan
from .bookmarks import Bookmark
from .corner_tool import CornerTool
from .modal import Steps
from .remaking import WithRecipe, remake


class _Change(WithRecipe):
    @classmethod
    def require(cls, context: Context) -> None:
        if is_scan(first_photos_targets(context)[0].photo):
            raise UnshadeError("A scan's texture has to keep its layout")

    def changed(self, job: Job, photo: Image, recipe: Recipe) -> Generator[None, None, Recipe]:
        raise NotImplementedError

    def steps(self, job: Job) -> Steps:
        targets = first_photos_targets(bpy.context)
        photo, bookmarks = targets[0].photo, [Bookmark.of(target) for target in targets]
        earlier, name = Recipe.behind(photo), photo.name
        recipe = replace(earlier, **self.arguments()) if earlier else self.recipe()
        recipe = yield from self.changed(job, photo, recipe)
        asks_for_maps = bool(self.arguments().keys() & {"model", "whole_material"})
        done, _ = yield from remake(job, bookmarks, {bookmarks[0].photo_uid: recipe}, asks_for_maps)
        return f"Updated the maps of {name}" if done else ""


class Reshape(_Change):
    """Make this photo's maps again with one thing changed, and all else as it was"""

    bl_idname = "unshade.reshape"
    bl_label = "Change Maps"
    activity = "Updating"

    remove_fixes: BoolProperty(name="Remove Fixes", description="Forget the strokes of Fix Spot", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, given: OperatorProperties) -> str:
        names = (name for name in (*CHOICES, "remove_fixes") if given.is_property_set(name))
        return next((str(given.bl_rna.properties[name].description) for name in names), "")

    def changed(self, job: Job, photo: Image, recipe: Recipe) -> Generator[None, None, Recipe]:
        yield from ()
        return replace(recipe, strokes="") if self.remove_fixes else recipe


class SetCorners(_Change):
    """Drag four corners over the photo, to show a slanted surface face on"""

    bl_idname = "unshade.corners"
    bl_label = "Set Corners"
    activity = "Straightening"

    @classmethod
    def require(cls, context: Context) -> None:
        super().require(context)
        if first_photos_targets(context)[0].photo.source in ("TILED", "SEQUENCE"):
            raise UnshadeError("Tiles and frames keep their shape")

    def changed(self, job: Job, photo: Image, recipe: Recipe) -> Generator[None, None, Recipe]:
        if "corners" in self.arguments():
            return recipe
        if not job.is_watched or not bpy.context.area:
            return replace(recipe, corners=recipe.corners or "auto")
        source = yield from export(job, photo, recipe)
        seen = yield from job.call("blender.worker.corners:look", **source.for_worker(recipe.upright))
        stored, guess = (None if each is None else np.reshape(each, (4, 2)) for each in (recipe.corners, seen["guess"]))
        tool = CornerTool(bpy.context, np.load(seen["picture"]), np.array(seen["size"], float), stored, guess)
        yield from self.use(tool)
        job.progress = 0
        if tool.is_whole:
            return replace(recipe, corners=None)
        return replace(recipe, corners=tuple(tool.corners.ravel().tolist()), tileable=False)


def first_photos_targets(context: Context) -> list[Target]:
    targets = active_targets(context)
    return [target for target in targets if target.photo == targets[0].photo]
