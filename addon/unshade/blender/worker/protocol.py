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
    folders: dict[str, str]
    """The name of each map that is wanted → where its files go. The albedo is always among them."""
    linear: bool | None
    """None: floats are, integers are not."""
    alpha_mode: str
    model: str
    tileable: bool


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    """By the name of the map."""
    width: int = 0
    height: int = 0
    has_alpha: bool = False
    orientation: int = 1
    """The photo's EXIF orientation."""


Message = TypeVar("Message", Task, Outcome)


def write(path: Path, messages: Sequence[Message]) -> None:
    """The file appears whole, because its being there is the signal to read it."""
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps([asdict(message) for message in messages]), encoding="utf-8")
    draft.replace(path)


def read(path: Path, kind: type[Message]) -> list[Message]:
    return [kind(**fields) for fields in json.loads(path.read_text(encoding="utf-8"))]
