"""A dataset on disk: `dataset.json`, and for each frame an EXR with its index record beside it."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from .settings import Settings

VERSION = 1


class DatasetError(Exception):
    """A folder cannot be used as asked; the message says why."""


def frame_path(folder: Path, index: int) -> Path:
    return folder / f"{index:06d}.exr"


def split_of(subject: str) -> str:
    """A material's split follows from its name alone, so it is the same in every dataset."""
    return "validation" if zlib.crc32(subject.encode()) % 10 == 0 else "train"


def prepare(folder: Path, settings: Settings) -> None:
    """Start a dataset, or check that the one there was made with these settings."""
    if not (folder / "dataset.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        _write_json(folder / "dataset.json", {"version": VERSION, "settings": asdict(settings)})
    stored = read_settings(folder)
    for key, value in asdict(settings).items():
        if stored.get(key) != value:
            raise DatasetError(f"{folder} was made with {key}={stored.get(key)}, not {value}; choose another folder")


def read_settings(folder: Path) -> dict[str, Any]:
    if not (folder / "dataset.json").exists():
        raise DatasetError(f"{folder} is not a dataset; render one there with datagen/render.py")
    header = json.loads((folder / "dataset.json").read_bytes())
    if header["version"] != VERSION:
        raise DatasetError(f"{folder} has format version {header['version']}; this Unshade reads {VERSION}")
    return header["settings"]


def write_record(frame: Path, record: dict[str, Any]) -> None:
    """Call this before the EXR is written: a frame exists once its EXR does."""
    _write_json(frame.with_suffix(".json"), record | {"split": split_of(record["subject"])})


def read_index(folder: Path) -> dict[Path, dict[str, Any]]:
    """Each finished frame's record."""
    read_settings(folder)
    return {path: json.loads(path.with_suffix(".json").read_bytes()) for path in sorted(folder.glob("[0-9]*.exr"))}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    draft = path.with_name(f".{uuid4().hex}.tmp")
    draft.write_text(json.dumps(content, indent=1))
    draft.replace(path)
