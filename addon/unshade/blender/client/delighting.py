"""De-lighting within a job, from photos in Blender to their maps."""

import shutil
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

import bpy
from bpy.types import Image

from ...errors import UnshadeError
from ...options import Options
from ..properties import LAYER_MAPS, MATERIAL_MAPS
from ..uids import find, remove_image
from ..worker.protocol import Outcome, Task
from . import results, sources
from .job import Job
from .sources import Source


@dataclass(frozen=True)
class Settings:
    """The values of records.Options for one run."""

    model: str = "surface"
    whole_material: bool = True
    tileable: bool = False

    def maps(self, photo: Image) -> tuple[str, ...]:
        if self.model == "scene":
            return ("albedo", *LAYER_MAPS)
        # Relief that is found anew for each frame of a sequence would shimmer.
        return ("albedo", *MATERIAL_MAPS) if self.whole_material and photo.source != "SEQUENCE" else ("albedo",)


@dataclass(frozen=True)
class Result:
    photo: Image
    images: dict[str, Image]
    """By the name of the map."""
    outcome: Outcome
    litter: ExitStack
    """Removes what has been made for this photo, when the job ends."""

    def keep(self) -> None:
        for role, image in self.images.items():
            results.adopt(image, self.photo, role)
        self.litter.pop_all()


def delight(job: Job, photo_uids: list[int], settings: Settings) -> Generator[None, None, list[Result]]:
    """Yields whenever the interface should have its turn. Photos that are deleted meanwhile are passed over."""
    made = []
    for uid in job.each(photo_uids):
        if photo := find(bpy.data.images, uid):
            name, litter = photo.name, job.cleanup.enter_context(ExitStack())
            try:
                made.append((uid, *(yield from _delight(job, photo, settings, litter)), litter))
            except UnshadeError as error:
                job.failures.append(f"{name}: {error}")
    images = {image.session_uid: image for image in bpy.data.images}
    return [
        Result(images[photo_uid], {role: images[uid] for role, uid in uids.items()}, outcome, litter)
        for photo_uid, uids, outcome, litter in made
        if uids.keys() == outcome.files.keys() and images.keys() >= {photo_uid, *uids.values()}
    ]


def _delight(
    job: Job, photo: Image, settings: Settings, litter: ExitStack
) -> Generator[None, None, tuple[dict[str, int], Outcome]]:
    uid = photo.session_uid
    outputs = {role: job.new_folder() for role in settings.maps(photo)}
    source: Source = yield from sources.export(photo, job.new_folder())
    if (photo := find(bpy.data.images, uid)) and photo.source == "SEQUENCE":
        for role in outputs:
            outputs[role] = results.new_frames_folder(photo, role)
            litter.callback(shutil.rmtree, outputs[role], ignore_errors=True)
    files = {stem: str(path) for stem, path in source.files.items()}
    folders = {role: str(folder) for role, folder in outputs.items()}
    linear = sources.is_linear(source.colour_space) if source.colour_space else None
    task = Task(files, folders, linear, source.alpha_mode)
    options = Options(settings.model, tuple(outputs), tileable=settings.tileable)
    outcome = Outcome(**(yield from job.call("blender.worker.delighting:delight", options, **asdict(task))))
    uids = {}
    for role, paths in outcome.files.items():
        yield
        if photo := find(bpy.data.images, uid):
            uids[role] = results.load([Path(file) for file in paths], photo, source, role).session_uid
            litter.callback(remove_image, uids[role])
    return uids, outcome
