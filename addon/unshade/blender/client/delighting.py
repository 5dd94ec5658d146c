"""De-lighting within a job, from photos in Blender to their maps."""

import json
import shutil
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy.types import Image

from ...errors import UnshadeError
from ..properties import MATERIAL_MAPS, map_of
from ..uids import find, remove_image
from ..worker.protocol import Outcome
from . import previews, results, sources
from .job import Job
from .recipe import Recipe
from .sources import Source

ShowPreview: TypeAlias = Callable[[Image, Outcome, Callable[[str], Image]], None]
"""Takes the photo, its coarse outcome, and a function that loads one of the coarse maps as a preview."""


@dataclass(frozen=True)
class Result:
    """It holds no reference to Blender's data, which an undo would invalidate."""

    photo_uid: int
    image_uids: dict[str, int]
    """By the name of the map."""
    recipe: Recipe
    outcome: Outcome
    litter: ExitStack
    """Removes what has been made for this photo, when the job ends."""

    @property
    def photo(self) -> Image:
        return find(bpy.data.images, self.photo_uid)

    @property
    def images(self) -> dict[str, Image]:
        return {role: find(bpy.data.images, uid) for role, uid in self.image_uids.items()}

    def keep(self) -> None:
        outcome = self.outcome
        for role, image in self.images.items():
            results.adopt(image, self.photo, role, outcome.aspect, outcome.to_photo, outcome.corners)
        replace(self.recipe, upright=outcome.upright).store(self.images["albedo"])
        self.litter.pop_all()


def delight(
    job: Job, recipes: dict[int, Recipe], show_preview: ShowPreview | None = None, with_thumbnails: bool = False
) -> Generator[None, None, list[Result]]:
    """`recipes` goes by the photos' session UIDs. Photos that are deleted meanwhile are passed over."""
    made = []
    try:
        for uid, recipe in job.each(list(recipes.items())):
            if photo := find(bpy.data.images, uid):
                name = photo.name
                try:
                    made.append((yield from _delight(job, photo, recipe, show_preview, with_thumbnails)))
                    job.notes += [f"{name}: {note}" for note in made[-1].outcome.notes]
                except UnshadeError as error:
                    job.failures.append(f"{name}: {error}")
    finally:
        previews.withdraw()
    present = {image.session_uid for image in bpy.data.images}
    return [result for result in made if present >= {result.photo_uid, *result.image_uids.values()}]


def load_maps(
    files: dict[str, list[str]], photo_uid: int, source: Source, litter: ExitStack
) -> Generator[None, None, dict[str, int]]:
    """The new images' session UIDs, which are 0 once the photo has been deleted."""
    uids = dict.fromkeys(files, 0)
    for role, paths in files.items():
        yield
        if photo := find(bpy.data.images, photo_uid):
            uids[role] = results.load([Path(path) for path in paths], photo, source, role).session_uid
            litter.callback(remove_image, uids[role])
            if photo.source != "SEQUENCE":  # it is packed now, and a folder of photos would fill the disk
                shutil.rmtree(Path(paths[0]).parent, ignore_errors=True)
    return uids


def export(job: Job, photo: Image, recipe: Recipe) -> Generator[None, None, Source]:
    if recipe.upright and photo.is_dirty:
        raise UnshadeError("Blender cannot show it as its maps lie, so paint on it cannot count; reload it")
    return (yield from sources.export(photo, job.new_folder()))


def _delight(
    job: Job, photo: Image, recipe: Recipe, show_preview: ShowPreview | None, with_thumbnail: bool
) -> Generator[None, None, Result]:
    uid, is_single, litter = photo.session_uid, photo.source not in ("TILED", "SEQUENCE"), ExitStack()
    job.cleanup.enter_context(litter)
    if not is_single and recipe != recipe.unshaped():
        job.notes.append(f"{photo.name} has several tiles or frames, which keep their shape and size")
        recipe = recipe.unshaped()
    if photo.source == "SEQUENCE":  # relief that is found anew for each frame would shimmer
        recipe = replace(recipe, whole_material=False)
    options = recipe.options()
    shown = [role for role in options.maps if role == "albedo" or (role in MATERIAL_MAPS and map_of(photo, role))]
    source = yield from export(job, photo, recipe)
    folders = {}
    if (photo := find(bpy.data.images, uid)) and photo.source == "SEQUENCE":
        for role in options.maps:
            folders[role] = results.new_frames_folder(photo, role)
            litter.callback(shutil.rmtree, folders[role], ignore_errors=True)

    def as_written(outcome: Outcome) -> Source:
        """A photo that was read as the command reads it gives files that Blender takes rightly by default."""
        is_float = outcome.files["albedo"][0].endswith(".exr")
        return Source({}, "", "PREMUL" if is_float else "STRAIGHT") if recipe.upright else source

    def on_preview(fields: dict[str, Any]) -> None:
        coarse = Outcome(**fields)
        if show_preview and (photo := find(bpy.data.images, uid)):
            show_preview(photo, coarse, lambda role: previews.load(coarse.files[role], photo, as_written(coarse), role))

    fields = yield from job.call(
        "blender.worker.delighting:delight",
        options,
        on_preview,
        **source.for_worker(recipe.upright),
        strokes=json.loads(recipe.strokes or "[]"),
        folders=folders,
        preview_maps=shown if show_preview and job.is_watched and is_single else [],
        with_thumbnail=with_thumbnail,
    )
    outcome = Outcome(**fields)
    uids = yield from load_maps(outcome.files, uid, as_written(outcome), litter)
    return Result(uid, uids, recipe, outcome, litter)
