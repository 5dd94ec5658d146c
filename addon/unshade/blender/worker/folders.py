"""Finding the photos that were dropped."""

from pathlib import Path

from ...cli.outputs import photos_in
from ...errors import UnshadeError
from .protocol import Call


def photos(_call: Call, paths: list[str]) -> list[Path]:
    """Each folder gives way to the photos that the command would take from it."""
    found = [photo for path in map(Path, paths) for photo in (photos_in(path) if path.is_dir() else [path])]
    if not found:
        raise UnshadeError(f"{paths[0]} holds no photo; choose another folder")
    return found
