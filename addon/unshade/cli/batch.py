"""From photos on disk to maps on disk: reading, de-lighting and writing, side by side."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Protocol

from ..errors import UnshadeError
from ..imaging.encoding import Encoding
from ..io.failures import naming_memory
from ..io.picture import Picture
from ..io.reading import read
from ..io.stamp import Stamp
from ..io.writing import Files, write
from ..material.export import encoding_of
from ..material.presets import Texture
from ..options import Options
from .outputs import Outputs


class Job(Protocol):
    """What is done to each photo."""

    options: Options
    inputs: list[Path]
    """The other files that it reads."""

    def recipe(self) -> tuple[object, ...]:
        """All but the photo that decides a map."""

    def pictures(
        self, photo: Path, picture: Picture, encodings: dict[Texture, Encoding], notes: list[str]
    ) -> dict[Texture, Picture]:
        """Adds to `notes` what the user should be told."""


@dataclass
class Outcome:
    photo: Path
    written: list[Path] = field(default_factory=list)
    """None if it was up to date, or failed."""
    notes: list[str] = field(default_factory=list)
    error: UnshadeError | None = None


@dataclass(frozen=True)
class Order:
    """A photo that has been read, and the files that may be written for it."""

    picture: Picture
    outputs: dict[Texture, tuple[Path, Stamp]]


class Batch:
    """The photos of one command."""

    def __init__(self, job: Job, outputs: Outputs) -> None:
        self.job, self.outputs = job, outputs

    def make(self, photo: Path) -> Outcome:
        outcome = Outcome(photo)
        with _recording(outcome):  # in one expression, so that the photo is freed before its maps are encoded
            outcome.written = write(self._files(self._order(photo, self.outputs.paths(photo)), outcome))
        return outcome

    def make_all(self, photos: list[Path], report: Callable[[Outcome], None]) -> None:
        """While one photo is de-lit, the next is read and the last is written. Reports come in order."""

        def start(outcome: Outcome) -> Order | None:
            paths = self.outputs.due(outcome.photo, outcome.notes)
            return self._order(outcome.photo, paths) if paths else None

        def finish(outcome: Outcome, files: Files) -> None:
            with _recording(outcome):
                outcome.written = write(files) if files else []
            report(outcome)

        outcomes = [Outcome(photo) for photo in photos]
        with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as writer:
            reading, writing = deque([reader.submit(start, outcomes[0])]), writer.submit(lambda: None)
            for outcome, following in zip_longest(outcomes, outcomes[1:]):
                if following:
                    reading.append(reader.submit(start, following))
                files: Files = {}
                with _recording(outcome):
                    if order := reading.popleft().result():
                        files = self._files(order, outcome)
                writing.result()
                writing = writer.submit(finish, outcome, files)
                order, files = None, {}  # so that they are freed once written
            writing.result()

    def _order(self, photo: Path, paths: dict[Texture, Path]) -> Order:
        picture = read(photo)
        return Order(picture, self.outputs.stamped(photo, picture.likeness, paths))

    def _files(self, order: Order, outcome: Outcome) -> Files:
        encodings = {texture: encoding_of(texture, path, order.picture) for texture, (path, _) in order.outputs.items()}
        try:
            pictures = self.job.pictures(outcome.photo, order.picture, encodings, outcome.notes)
        except ValueError as error:  # the options do not suit this photo
            raise UnshadeError(f"{outcome.photo}: {error}") from error
        return {path: (pictures[texture], stamp) for texture, (path, stamp) in order.outputs.items()}


@contextmanager
def _recording(outcome: Outcome) -> Iterator[None]:
    try:
        with naming_memory():
            yield
    except MemoryError:
        outcome.error = UnshadeError(f"{outcome.photo}: not enough memory; close other programs or scale it down")
    except UnshadeError as error:
        outcome.error = UnshadeError(str(error))  # without the traceback, which holds on to the pictures
