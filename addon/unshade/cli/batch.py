"""From photos on disk to maps on disk: reading, de-lighting and writing, side by side."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Protocol, TypeAlias

from ..errors import UnshadeError
from ..imaging.encoding import Encoding
from ..imaging.parallel import CORES
from ..io.formats import encoding_for
from ..io.picture import Picture
from ..io.reading import read
from ..io.writing import Files, write
from ..options import Options
from ..pipeline.runtime import WEIGHTS, load
from .outputs import Outputs

Outcome: TypeAlias = list[Path] | UnshadeError
"""The files that were written for a photo, which are none if it was up to date; or why it failed."""


class Job(Protocol):
    """What is done to each photo."""

    options: Options
    inputs: list[Path]
    """The other files that it reads."""

    def recipe(self) -> tuple[object, ...]:
        """All but the photo that decides a map."""

    def pictures(self, photo: Path, picture: Picture, encodings: dict[str, Encoding]) -> dict[str, Picture]: ...


class Batch:
    """The photos of one command."""

    def __init__(self, job: Job, outputs: Outputs) -> None:
        self.job, self.outputs = job, outputs

    def make(self, photo: Path, outputs: dict[str, Path]) -> None:
        with _naming(photo), ThreadPoolExecutor(1) as reader:
            picture = reader.submit(read, photo)
            load(WEIGHTS / f"{self.job.options.model}.onnx", self.job.options.device, CORES)  # meanwhile
            files = self._maps(photo, outputs, picture.result())
            del picture
            write(files)

    def make_all(self, photos: list[Path], report: Callable[[Path, Outcome], None]) -> None:
        """While one photo is de-lit, the next is read and the last is written. Reports come in order."""

        def start(photo: Path) -> tuple[dict[str, Path], Picture | None]:
            outputs = self.outputs.paths(photo)
            self.outputs.check(photo, outputs)
            return outputs, None if self.outputs.is_up_to_date(photo, outputs) else read(photo)

        def finish(photo: Path, files: Files, outcome: Outcome) -> None:
            try:
                with _naming(photo):
                    write(files)
            except UnshadeError as error:
                outcome = error
            report(photo, outcome)

        with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as writer:
            reading, writing = deque([reader.submit(start, photos[0])]), writer.submit(write, {})
            for photo, following in zip_longest(photos, photos[1:]):
                if following:
                    reading.append(reader.submit(start, following))
                try:
                    with _naming(photo):
                        outputs, picture = reading.popleft().result()
                        files = self._maps(photo, outputs, picture) if picture else {}
                    outcome: Outcome = list(files)
                except UnshadeError as error:
                    files, outcome = {}, error
                writing.result()
                writing = writer.submit(finish, photo, files, outcome)
                picture, files = None, {}  # so that they are freed once written
            writing.result()

    def _maps(self, photo: Path, outputs: dict[str, Path], picture: Picture) -> Files:
        encodings = {name: encoding_for(path, picture, name) for name, path in outputs.items()}
        pictures = self.job.pictures(photo, picture, encodings)
        return {path: (pictures[name], self.outputs.stamp(photo, path)) for name, path in outputs.items()}


@contextmanager
def _naming(photo: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise UnshadeError(f"{photo}: not enough memory; close other programs or scale it down") from None
