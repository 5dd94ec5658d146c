"""What Blender and its worker tell each other. They exchange files in one temporary folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

TASKS_FILE = "tasks.json"
OUTCOMES_FILE = "outcomes.json"
PROGRESS_FILE = "progress"
"""Grows to PROGRESS_STEPS bytes. Unlike a pipe, a file's size can be read without blocking on every platform."""
PROGRESS_STEPS = 1000


@dataclass(frozen=True)
class Task:
    """One image: a single file, the tiles of a UDIM set or the frames of a sequence.

    The worker keeps to the values as they are stored, with no rotation and no colour profile, as Blender does.
    The result then takes the photo's colour space and alpha mode, whatever the OCIO config calls them.
    """

    files: dict[str, str]
    """The result's name without a suffix → the file to read. A .npy file holds an array of pixels."""
    folder: str
    """Where the results go."""
    linear: bool | None
    """None: floats are, integers are not."""
    alpha_mode: str
    tileable: bool


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    files: list[str] = field(default_factory=list)
    width: int = 0
    height: int = 0
    has_alpha: bool = False
    orientation: int = 1
    """The photo's EXIF orientation."""


Message = TypeVar("Message", Task, Outcome)


def write(path: Path, messages: Sequence[Message]) -> None:
    path.write_text(json.dumps([asdict(message) for message in messages]), encoding="utf-8")


def read(path: Path, kind: type[Message]) -> list[Message]:
    return [kind(**fields) for fields in json.loads(path.read_text(encoding="utf-8"))]
