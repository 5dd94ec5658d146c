"""What Blender and its worker tell each other. They exchange files in one temporary folder.

Blender writes a call into a file, and sends the file's path down the worker's input. The worker appends its replies
to a second file, a line each. Unlike a pipe, a file can be read without blocking on every platform. No file is ever
renamed, because Windows refuses to open one during that.
"""

import json
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeAlias

from ...options import Options

Kind: TypeAlias = Literal["progress", "preview", "value", "error"]
LAST_REPLIES = ("value", "error")
JOB_PREFIX = "unshade-job-"
"""Of a temporary folder, which holds a folder for each call."""

_APPENDING = threading.Lock()


@dataclass(frozen=True)
class Call:
    """The worker runs `function(call, **arguments)`. The arguments and the function's value travel as JSON."""

    function: str
    """As "module:name", where the module is named relative to the package and does not import bpy."""
    options: Options
    arguments: dict[str, Any]
    folder: Path
    """The call's own, and removed with the job."""

    @classmethod
    def read(cls, folder: Path) -> "Call":
        function, options, arguments = json.loads((folder / "call.json").read_text(encoding="utf-8"))
        options = {name: tuple(value) if isinstance(value, list) else value for name, value in options.items()}
        return cls(function, Options(**options), arguments, folder)

    def write(self) -> None:
        message = json.dumps([self.function, asdict(self.options), self.arguments], default=str)
        (self.folder / "call.json").write_text(message, encoding="utf-8")
        self.replies.touch()

    @property
    def replies(self) -> Path:
        return self.folder / "replies.jsonl"

    def reply(self, kind: Kind, content: object) -> None:
        with _APPENDING, self.replies.open("a", encoding="utf-8") as file:
            file.write(json.dumps([kind, content], default=str) + "\n")

    def progress(self, fraction: float) -> None:
        self.reply("progress", float(fraction))


def new_replies(file: BinaryIO) -> Iterator[tuple[Kind, Any]]:
    """A line that is still being written is left for the next time."""
    while (line := file.readline()).endswith(b"\n"):
        yield json.loads(line)
    file.seek(-len(line), 1)


@dataclass(frozen=True)
class Reading:
    """How the worker is to take an image's files."""

    linear: bool | None = None
    """None: floats are, integers are not."""
    alpha_mode: str = "STRAIGHT"
    """Blender's. Colours are written back in the same mode."""
    upright: bool = False
    """As the command does, with EXIF rotation and colour profile. Otherwise as Blender does, with neither: the result
    then takes the photo's colour space, whatever the OCIO config calls it."""


@dataclass(frozen=True)
class Stroke:
    """Of the fix brush."""

    tile: str
    """The name of the file that it lies on."""
    polygons: list[list[list[float]]]
    """Of x and y in the photo's own pixels, which no change of corners, tiling or size moves."""
    on_tile: bool
    """It was painted on maps that had been made seamless."""


@dataclass(frozen=True)
class Outcome:
    """Of one image: a single file, the tiles of a UDIM set or the frames of a sequence."""

    files: dict[str, list[str]]
    """By the name of the map."""
    width: int
    height: int
    aspect: float
    to_photo: list[float]
    """Row by row."""
    corners: list[float] | None
    """Those that were straightened, whether given or found."""
    has_alpha: bool
    upright: bool
    """Reading the photo as the command does made a difference."""
    notes: list[str]
    thumbnail: str = ""
    """A .npy file, if one was asked for."""
