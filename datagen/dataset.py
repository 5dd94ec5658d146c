"""A dataset on disk: `dataset.json`, and for each frame an EXR with its index record beside it."""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .errors import GeneratorError
from .settings import Settings
from .sources import survey

VERSION = 1
HEADER = "dataset.json"
FRAME = "[0-9]" * 6
DRAFT = ".draft-"


class DatasetError(GeneratorError):
    """A folder cannot be used as asked; the message says why."""


def frame_path(folder: Path, index: int) -> Path:
    return folder / f"{index:06d}.exr"


def split_of(subject: str) -> str:
    """A material's or a city's split follows from its name alone, so it is the same in every dataset."""
    return "validation" if zlib.crc32(subject.encode()) % 10 == 0 else "train"


def prepare(folder: Path, settings: Settings) -> None:
    """Start a dataset, or check that the one there was made with these settings."""
    # Source folders are known by what they hold, so that they may move, or be mounted elsewhere on another machine.
    wanted = asdict(settings) | survey(settings)
    if not (folder / HEADER).exists():
        if stray := next(folder.glob(f"{FRAME}.*"), None):
            raise DatasetError(f"{folder} holds {stray.name} but is not a dataset; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        _write_json(folder / HEADER, {"version": VERSION, "settings": wanted})
    stored = read_settings(folder)
    for key, value in wanted.items():
        if stored.get(key) != value:
            raise DatasetError(
                f"{folder} was made with {_difference(key, stored.get(key), value)}; choose another folder"
            )


def _difference(key: str, stored: Any, wanted: Any) -> str:
    if isinstance(stored, list) and (odd := set(stored) ^ set(wanted)):
        return f"other {key}, {'with' if min(odd) in stored else 'without'} {min(odd)}"
    return f"{key}={stored}, not {wanted}"


def read_settings(folder: Path) -> dict[str, Any]:
    if not (folder / HEADER).exists():
        raise DatasetError(f"{folder} is not a dataset; render one there with datagen/render.py")
    header = _read_json(folder / HEADER, "restore it, or choose another folder")
    if not isinstance(header, dict) or "settings" not in header:
        raise DatasetError(f"{folder / HEADER} was not written by Unshade; choose another folder")
    if header.get("version") != VERSION:
        raise DatasetError(f"{folder} has format version {header.get('version')}; this Unshade reads {VERSION}")
    return header["settings"]


def write_record(frame: Path, record: dict[str, Any]) -> None:
    """Call this before the EXR is in place: a frame exists once its EXR does."""
    _write_json(frame.with_suffix(".json"), record | {"split": split_of(record["subject"])})


def read_index(folder: Path) -> dict[Path, dict[str, Any]]:
    """Each finished frame's record."""
    read_settings(folder)
    frames = sorted(folder.glob(f"{FRAME}.exr"))
    return {path: _read_json(path.with_suffix(".json"), f"delete {path.name} and render it again") for path in frames}


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield where to write a file, which then appears at `path` whole or not at all."""
    with TemporaryDirectory(dir=path.parent, prefix=f"{DRAFT}{path.name}-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def tidy(folder: Path) -> None:
    """Remove the drafts that killed runs left. Those of unfinished files may belong to a live run, and stay."""
    for scratch in folder.glob(f"{DRAFT}*-*"):
        if (folder / scratch.name.removeprefix(DRAFT).partition("-")[0]).exists():
            shutil.rmtree(scratch, ignore_errors=True)


def _read_json(path: Path, advice: str) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DatasetError(f"{path} cannot be read ({error}); {advice}") from error


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with drafting(path) as draft:
        draft.write_text(json.dumps(content, indent=1))
