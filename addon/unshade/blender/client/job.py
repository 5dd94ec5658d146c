"""One run of the worker, from photos in Blender to their maps."""

import shutil
import tempfile
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Image

from ...errors import UnshadeError
from ..properties import LAYER_MAPS, MATERIAL_MAPS
from ..uids import find, remove_image
from ..worker import protocol
from ..worker.protocol import Outcome, Task
from . import results, sources
from .sources import Source
from .worker_process import WORKER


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


@dataclass(frozen=True)
class _Order:
    photo_uid: int
    name: str
    source: Source
    task: Task
    litter: ExitStack
    """Removes what has been made for this photo."""


class Job:
    """A context manager. Leaving it stops unfinished work and removes every file, and each image that was not kept."""

    def __init__(self) -> None:
        self.progress = 0.0
        self.failures: list[str] = []
        self.kept: list[str] = []
        """What materials had of their own, and so did not get."""
        self._cleanup = ExitStack()
        self._orders: list[_Order] = []

    def __enter__(self) -> "Job":
        self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="unshade-")))
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def run(self, photo_uids: list[int], settings: Settings) -> Generator[None, None, list[Result]]:
        """Yields whenever the interface should have its turn. Photos that are deleted meanwhile are passed over."""
        WORKER.start()  # it loads its libraries while Blender hands the photos over
        for uid in photo_uids:
            if photo := find(bpy.data.images, uid):
                name = photo.name
                try:
                    self._orders.append((yield from self._order(photo, settings)))
                except UnshadeError as error:
                    self.failures.append(f"{name}: {error}")
                yield
        outcomes = (yield from self._work()) if self._orders else []

        made = []
        for order, outcome in zip(self._orders, outcomes, strict=True):
            if outcome.error:
                self.failures.append(f"{order.name}: {outcome.error}")
                continue
            uids = {}
            for role, files in outcome.files.items():
                yield
                if photo := find(bpy.data.images, order.photo_uid):
                    uids[role] = results.load([Path(file) for file in files], photo, order.source, role).session_uid
                    order.litter.callback(remove_image, uids[role])
            made.append((order.photo_uid, uids, outcome))
        images = {image.session_uid: image for image in bpy.data.images}
        return [
            Result(images[photo_uid], {role: images[uid] for role, uid in uids.items()}, outcome)
            for photo_uid, uids, outcome in made
            if uids.keys() == outcome.files.keys() and images.keys() >= {photo_uid, *uids.values()}
        ]

    def keep(self, result: Result) -> None:
        for role, image in result.images.items():
            results.adopt(image, result.photo, role)
        next(order for order in self._orders if order.photo_uid == result.photo.session_uid).litter.pop_all()

    def _order(self, photo: Image, settings: Settings) -> Generator[None, None, _Order]:
        uid, name = photo.session_uid, photo.name
        inputs = self._folder / f"{uid}-in"
        outputs = {role: self._folder / f"{uid}-{role}" for role in settings.maps(photo)}
        for folder in (inputs, *outputs.values()):
            folder.mkdir()
        source = yield from sources.export(photo, inputs)
        litter = self._cleanup.enter_context(ExitStack())
        if (photo := find(bpy.data.images, uid)) and photo.source == "SEQUENCE":
            for role in outputs:
                outputs[role] = results.new_frames_folder(photo, role)
                litter.callback(shutil.rmtree, outputs[role], ignore_errors=True)
        files = {stem: str(path) for stem, path in source.files.items()}
        folders = {role: str(folder) for role, folder in outputs.items()}
        linear = sources.is_linear(source.colour_space) if source.colour_space else None
        order = Task(files, folders, linear, source.alpha_mode, settings.model, settings.tileable)
        return _Order(uid, name, source, order, litter)

    def _work(self) -> Generator[None, None, list[Outcome]]:
        protocol.write(self._folder / protocol.TASKS_FILE, [order.task for order in self._orders])
        progress = self._folder / protocol.PROGRESS_FILE
        progress.touch()
        for _ in self._cleanup.enter_context(closing(WORKER.work(self._folder))):
            self.progress = progress.stat().st_size / protocol.PROGRESS_STEPS
            yield
        return protocol.read(self._folder / protocol.OUTCOMES_FILE, Outcome)
