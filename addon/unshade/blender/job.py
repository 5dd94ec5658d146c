"""One run of the worker, from photos in Blender to their albedos."""

import shutil
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Image

from ..errors import UnshadeError
from . import results, sources, task
from .process import command_line
from .sources import Source
from .task import Outcome, Task
from .uids import find, remove_image


@dataclass(frozen=True)
class Result:
    photo: Image
    albedo: Image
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
    """A context manager. Leaving it stops the worker and removes every file, and every image that was not kept."""

    def __init__(self) -> None:
        self.progress = 0.0
        self.failures: list[str] = []
        self._cleanup = ExitStack()
        self._orders: list[_Order] = []

    def __enter__(self) -> "Job":
        self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="unshade-")))
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def run(self, photo_uids: list[int], tileable: bool) -> Generator[None, None, list[Result]]:
        """Yields whenever the interface should have its turn. Photos that are deleted meanwhile are passed over."""
        for uid in photo_uids:
            if photo := find(bpy.data.images, uid):
                name = photo.name
                try:
                    self._orders.append((yield from self._order(photo, tileable)))
                except UnshadeError as error:
                    self.failures.append(f"{name}: {error}")
                yield
        outcomes = (yield from self._work()) if self._orders else []

        made = []
        for order, outcome in zip(self._orders, outcomes, strict=True):
            if outcome.error:
                self.failures.append(f"{order.name}: {outcome.error}")
                continue
            yield
            if photo := find(bpy.data.images, order.photo_uid):
                albedo = results.load([Path(file) for file in outcome.files], photo, order.source, "albedo")
                order.litter.callback(remove_image, albedo.session_uid)
                made.append((order.photo_uid, albedo.session_uid, outcome))
        pairs = [(find(bpy.data.images, photo), find(bpy.data.images, albedo), rest) for photo, albedo, rest in made]
        return [Result(photo, albedo, outcome) for photo, albedo, outcome in pairs if photo and albedo]

    def keep(self, result: Result) -> None:
        results.adopt(result.albedo, result.photo, "albedo")
        next(order for order in self._orders if order.photo_uid == result.photo.session_uid).litter.pop_all()

    def _order(self, photo: Image, tileable: bool) -> Generator[None, None, _Order]:
        uid, name = photo.session_uid, photo.name
        inputs, outputs = self._folder / f"{uid}-in", self._folder / f"{uid}-out"
        inputs.mkdir()
        outputs.mkdir()
        source = yield from sources.export(photo, inputs)
        litter = self._cleanup.enter_context(ExitStack())
        if (photo := find(bpy.data.images, uid)) and photo.source == "SEQUENCE":
            outputs = results.new_frames_folder(photo, "albedo")
            litter.callback(shutil.rmtree, outputs, ignore_errors=True)
        files = {stem: str(path) for stem, path in source.files.items()}
        linear = sources.is_linear(source.colour_space) if source.colour_space else None
        return _Order(uid, name, source, Task(files, str(outputs), linear, source.alpha_mode, tileable), litter)

    def _work(self) -> Generator[None, None, list[Outcome]]:
        task.write(self._folder / task.TASKS_FILE, [order.task for order in self._orders])
        progress, log = self._folder / task.PROGRESS_FILE, self._folder / "log"
        progress.touch()
        with log.open("wb") as output:
            command = command_line("blender.worker", str(self._folder))
            worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        self._cleanup.callback(worker.wait)
        self._cleanup.callback(worker.kill)
        while worker.poll() is None:
            self.progress = progress.stat().st_size / task.PROGRESS_STEPS
            yield
        if worker.returncode:
            raise UnshadeError(_last_words(worker.returncode, log.read_text(errors="replace")))
        return task.read(self._folder / task.OUTCOMES_FILE, Outcome)


def _last_words(code: int, log: str) -> str:
    print(log, end="")
    if code == 1 and log.strip():  # a Python traceback, which ends with the cause
        return f"Unshade's worker failed, and nothing was changed: {log.strip().splitlines()[-1]}"
    return (
        f"Unshade's worker was stopped (code {code}), and nothing was changed. If memory ran out, use a smaller photo"
    )
