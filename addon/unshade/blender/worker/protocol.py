"""What Blender and its worker tell each other. They exchange files in one temporary folder.

Blender writes a call into a file, and sends the file's path down the worker's input. The worker appends its replies
to a second file, a line each. Unlike a pipe, a file can be read without blocking on every platform. No file is ever
renamed, because Windows refuses to open one during that.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeAlias

from ...options import Options

Kind: TypeAlias = Literal["progress", "preview", "value", "error"]
LAST_REPLIES = ("value", "error")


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
        with self.replies.open("a", encoding="utf-8") as file:
            file.write(json.dumps([kind, content], default=str) + "\n")

    def progress(self, fraction: float) -> None:
        self.reply("progress", float(fraction))


def new_replies(file: BinaryIO) -> Iterator[tuple[Kind, Any]]:
    """A line that is still being written is left for the next time."""
    while (line := file.readline()).endswith(b"\n"):
        yield json.loads(line)
    file.seek(-len(line), 1)


@dataclass(frozen=True)
class Task:
    """One image to de-light: a single file, the tiles of a UDIM set or the frames of a sequence.

    The worker keeps to the values as they are stored, with no rotation and no colour profile, as Blender does.
    The result then takes the photo's colour space and alpha mode, whatever the OCIO config calls them.
    """

    files: dict[str, str]
    """The result's name without a suffix → the file to read. A .npy file holds an array of pixels."""
    folders: dict[str, str]
    """The name of each map that is wanted → where its files go. The albedo is always among them."""
    linear: bool | None
    """None: floats are, integers are not."""
    alpha_mode: str


@dataclass(frozen=True)
class Outcome:
    files: dict[str, list[str]] = field(default_factory=dict)
    """By the name of the map."""
    width: int = 0
    height: int = 0
    has_alpha: bool = False
    orientation: int = 1
    """The photo's EXIF orientation."""
