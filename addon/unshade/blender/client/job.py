"""One operator's use of the worker."""

import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ...errors import UnshadeError
from ...options import Options
from .. import preferences
from ..worker.protocol import JOB_PREFIX, Call
from .worker_process import WORKER

Item = TypeVar("Item")


class Job:
    """A context manager. Leaving it stops unfinished work, removes its files and runs `cleanup`."""

    def __init__(self, is_watched: bool = False) -> None:
        self.is_watched = is_watched
        """Blender redraws between its steps, so a preview is worth making."""
        self.progress = 0.0
        self.failures: list[str] = []
        """Of parts that the job went on without, each as "name: cause"."""
        self.notes: list[str] = []
        """What else the user should be told."""
        self.cleanup = ExitStack()
        self._span = (0.0, 1.0)  # where the part in hand starts on the progress bar, and its length

    def __enter__(self) -> "Job":
        WORKER.start()  # it loads its libraries while Blender prepares the files
        # On Windows a virus scanner can hold a file open, which is no failure of the job's.
        folder = tempfile.TemporaryDirectory(prefix=JOB_PREFIX, ignore_cleanup_errors=True)
        self._folder = Path(self.cleanup.enter_context(folder)).absolute()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.cleanup.close()

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder))

    def each(self, items: Sequence[Item]) -> Iterator[Item]:
        """Gives each item an equal share of the progress bar."""
        start, length = self._span
        for number, item in enumerate(items):
            self._span = (start + length * number / len(items), length / len(items))
            yield item
        self._span = (start, length)

    def call(
        self,
        function: str,
        options: Options | None = None,
        on_preview: Callable[[Any], None] | None = None,
        **arguments: object,
    ) -> Generator[None, None, Any]:
        """Have the worker make a `protocol.Call`, and return its value. Yields whenever Blender should have its turn.

        Raises UnshadeError with the worker's message if the function fails.
        """
        options = replace(options or Options(), device=preferences.device())
        call = Call(function, options, arguments, self.new_folder())
        with closing(WORKER.work(call)) as replies:
            for reply in replies:
                if not reply:
                    yield
                    continue
                kind, content = reply
                if kind == "progress":
                    self.progress = max(self.progress, self._span[0] + self._span[1] * content)
                elif kind == "preview" and on_preview:
                    on_preview(content)
        if kind == "error":
            raise UnshadeError(content)
        return content
