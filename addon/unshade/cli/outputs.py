"""Which file each map goes to, and whether it may and must be written."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ..errors import UnshadeError
from ..io.formats import check_format
from ..io.picture import Header
from ..io.reading import IMAGE_SUFFIXES, read_header
from ..io.stamp import Stamp
from ..maps import MAPS
from .fingerprints import identity, version


def photos_in(folder: Path) -> list[Path]:
    """Files that are named like an image or hold one, less hidden files and Unshade's own."""
    photos = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.is_dir():
            continue
        header = _header_if_image(path)
        if header.stamp is None if header else path.suffix.lower() in IMAGE_SUFFIXES:
            photos.append(path)
    return photos


def is_output(path: Path) -> bool:
    return _stamp_of(path) is not None


class Outputs:
    """`folder` is where the photos' maps go; with None, each goes beside its photo. `inputs` are the other files
    that are read, and `recipe` is all but the photo that decides a map."""

    def __init__(
        self,
        photos: list[Path],
        inputs: list[Path],
        folder: Path | None,
        maps: list[str],
        recipe: Callable[[], object],
        overwrite: bool,
    ) -> None:
        self.folder, self.maps, self._recipe, self.overwrite = folder, maps, recipe, overwrite
        self._inputs = {identity(path) for path in (*photos, *inputs)} - {None}
        self._stems = Counter(self._plain_stem(photo) for photo in photos)
        self._claimed: dict[str, Path] = {}

    def paths(self, photo: Path) -> dict[str, Path]:
        """<stem>_<map>.<ext>, or <stem>_<photo's ext>_<map>.<ext> where two photos share a stem."""
        stem = photo.stem if self._stems[self._plain_stem(photo)] == 1 else f"{photo.stem}_{photo.suffix[1:]}"
        floats = ("light", "colour") if read_header(photo).is_float else ("light",)
        folder = self.folder or photo.parent
        return {
            name: folder / f"{stem}_{name}.{'exr' if MAPS[name].content in floats else 'png'}" for name in self.maps
        }

    def check(self, photo: Path, outputs: dict[str, Path], *, named_by_user: bool = False) -> None:
        """Raise if writing these would lose something. A user who names a file may mean to reuse it."""
        for name, path in outputs.items():
            check_format(path, name)
            real = Path(os.path.realpath(path))  # new/../photo.png does not exist yet, but will once new/ is made
            if identity(real) in self._inputs:
                raise UnshadeError(
                    f"{photo}: its output {path} is an input, which is never replaced; choose another -o"
                )
            # Compared without case, which Windows and macOS ignore.
            if (owner := self._claimed.setdefault(str(real).casefold(), photo)) != photo:
                raise UnshadeError(f"{photo}: its output {path} is taken by {owner}; rename one of the two")
            if self.overwrite or not identity(real) or not real.stat().st_size:
                continue
            if not (stamp := _stamp_of(real)):
                fault = "exists and lacks Unshade's stamp"
            elif not named_by_user and not stamp.has_photo_of(self.stamp(photo, path)):
                fault = "was made from another photo"
            else:
                continue
            raise UnshadeError(f"{photo}: its output {path} {fault}; choose another -o or add --overwrite")

    def is_up_to_date(self, photo: Path, outputs: dict[str, Path]) -> bool:
        return not self.overwrite and all(
            (stamp := _stamp_of(path)) and stamp.has_result_of(self.stamp(photo, path)) for path in outputs.values()
        )

    def _plain_stem(self, photo: Path) -> str:
        return str((self.folder or photo.parent) / photo.stem).casefold()

    def stamp(self, photo: Path, output: Path) -> Stamp:
        here, there = (Path(os.path.realpath(path.parent)) for path in (output, photo))
        # Relative, so that a project can move as a whole. On Windows there is no such way between two drives.
        way = Path(os.path.relpath(there, here)) if here.anchor == there.anchor else there
        return Stamp.of((way / photo.name).parts, version(photo), self._recipe())


def _header_if_image(path: Path) -> Header | None:
    try:
        return read_header(path)
    except UnshadeError:
        return None


def _stamp_of(path: Path) -> Stamp | None:
    header = _header_if_image(path)
    return header.stamp if header else None
