"""Which file each map goes to, and whether it may and must be written."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path

from ..errors import UnshadeError
from ..io.formats import check_format
from ..io.likeness import Likeness
from ..io.picture import Header
from ..io.reading import read, read_header
from ..io.stamp import Stamp
from ..io.suffixes import PHOTO_SUFFIXES, UNREAD_SUFFIXES
from ..io.writing import objection
from ..material.export import paths_of
from ..material.presets import Texture
from .fingerprints import identity, version
from .paths import Destination


def photos_in(folder: Path) -> list[Path]:
    """Files that are named like an image or hold one, less hidden files and Unshade's own."""
    photos = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.is_dir():
            continue
        header = _header_if_image(path)
        if header.stamp is None if header else path.suffix.lower() in PHOTO_SUFFIXES | UNREAD_SUFFIXES:
            photos.append(path)
    return photos


def is_output(path: Path) -> bool:
    return _stamp_of(path) is not None


class Outputs:
    """`inputs` are the other files that are read, and `recipe` is all but the photo that decides a map."""

    def __init__(
        self,
        photos: list[Path],
        inputs: list[Path],
        destination: Destination,
        textures: list[Texture],
        recipe: Callable[[], object],
        overwrite: bool,
    ) -> None:
        self.destination, self.textures, self._recipe, self.overwrite = destination, textures, recipe, overwrite
        self._inputs = {identity(path) for path in (*photos, *inputs)} - {None}
        self._stems = Counter(self._plain_stem(photo) for photo in photos)
        self._claimed: dict[str, Path] = {}

    def paths(self, photo: Path) -> dict[Texture, Path]:
        """<stem>_<map>.<ext>, or <stem>_<photo's ext>_<map>.<ext> where two photos share a stem."""
        is_float = read_header(photo).is_float
        stem = photo.stem if self._stems[self._plain_stem(photo)] == 1 else f"{photo.stem}_{photo.suffix[1:]}"
        file, folder = self.destination
        paths = {self.textures[0]: file} if file else paths_of(self.textures, folder or photo.parent, stem, is_float)
        for texture, path in paths.items():
            check_format(path, texture.map)
            if identity(_real(path)) in self._inputs:
                raise UnshadeError(
                    f"{photo}: its output {path} is an input, which is never replaced; choose another -o"
                )
            # Compared without case, which Windows and macOS ignore.
            if (owner := self._claimed.setdefault(str(_real(path)).casefold(), photo)) != photo:
                raise UnshadeError(f"{photo}: its output {path} is taken by {owner}; rename one of the two")
        return paths

    def due(self, photo: Path, notes: list[str]) -> dict[Texture, Path]:
        """None if all are up to date. Else all, so that they match, but for those that are current and retouched."""
        paths = self.paths(photo)
        if self.overwrite:
            return paths
        likeness = cache(lambda: read(photo).likeness)

        def is_current(texture: Texture, path: Path) -> bool:
            found, wanted = _stamp_of(path), self._stamp(photo, texture, path)
            if not found or not found.has_result_of(wanted):
                return False
            # Two shoots from one archive can share a file's name, size and time.
            return found.place == wanted.place or found.has_photo_of(replace(wanted, likeness=likeness()))

        current = [path for texture, path in paths.items() if is_current(texture, path)]
        if len(current) == len(paths):
            return {}
        kept = [path for path in current if objection(path, None)]
        notes += [f"{path} was changed after Unshade wrote it, and is kept" for path in kept]
        return {texture: path for texture, path in paths.items() if path not in kept}

    def stamped(self, photo: Path, likeness: Likeness, paths: dict[Texture, Path]) -> dict[Texture, tuple[Path, Stamp]]:
        """Raises if writing these would lose something. A user who names a file may mean it for another photo."""
        outputs = {
            texture: (path, replace(self._stamp(photo, texture, path), likeness=likeness))
            for texture, path in paths.items()
        }
        for path, stamp in outputs.values():
            if not self.overwrite and (fault := objection(_real(path), None if self.destination.file else stamp)):
                raise UnshadeError(f"{photo}: its output {path} {fault}; choose another -o or add --overwrite")
        return outputs

    def _plain_stem(self, photo: Path) -> str:
        return str((self.destination.folder or photo.parent) / photo.stem).casefold()

    def _stamp(self, photo: Path, texture: Texture, output: Path) -> Stamp:
        here, there = _real(output.parent), _real(photo.parent)
        # Relative, so that a project can move as a whole. On Windows there is no such way between two drives.
        way = Path(os.path.relpath(there, here)) if here.anchor == there.anchor else there
        return Stamp.of((way / photo.name).parts, version(photo), (self._recipe(), astuple(texture)))


def _real(path: Path) -> Path:
    """new/../photo.png does not exist yet, but will once new/ is made."""
    return Path(os.path.realpath(path))


def _header_if_image(path: Path) -> Header | None:
    try:
        return read_header(path)
    except UnshadeError:
        return None


def _stamp_of(path: Path) -> Stamp | None:
    header = _header_if_image(path)
    return header.stamp if header else None
