"""From photos on disk to maps on disk: which file each map goes to, and whether it may and must be written."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyvips

from . import exr
from .api import separate
from .encoding import Encoding, Pixels, colour_channels
from .errors import UnshadeError
from .fingerprints import identity, model_digest, version
from .maps import DATA_MAPS, LIGHT_MAPS
from .network import MODELS, load
from .parallel import CORES
from .picture import Header, Picture
from .reading import IMAGE_SUFFIXES, read, read_header
from .stamp import Stamp
from .writing import Files, check_format, encoding_for, write

Outcome: TypeAlias = list[Path] | UnshadeError
"""The files that were written for a photo, which are none if it was up to date; or why it failed."""


@dataclass(frozen=True)
class Settings:
    model: str
    strength: float
    tileable: bool
    mask: Path | None
    device: str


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


class Batch:
    """The photos of one command. `folder` is where their maps go; with None, each goes beside its photo."""

    def __init__(
        self, photos: list[Path], folder: Path | None, maps: list[str], settings: Settings, overwrite: bool
    ) -> None:
        self.folder, self.maps, self.settings, self.overwrite = folder, maps, settings, overwrite
        self.mask = _read_mask(settings.mask) if settings.mask else None
        masks = [settings.mask] if settings.mask else []
        self._inputs = {identity(path) for path in photos + masks} - {None}
        self._stems = Counter(self._plain_stem(photo) for photo in photos)
        self._claimed: dict[str, Path] = {}

    def outputs(self, photo: Path) -> dict[str, Path]:
        """<stem>_<map>.<ext>, or <stem>_<photo's ext>_<map>.<ext> where two photos share a stem."""
        stem = photo.stem if self._stems[self._plain_stem(photo)] == 1 else f"{photo.stem}_{photo.suffix[1:]}"
        floats = (*LIGHT_MAPS, "albedo") if read_header(photo).is_float else LIGHT_MAPS
        folder = self.folder or photo.parent
        return {name: folder / f"{stem}_{name}.{'exr' if name in floats else 'png'}" for name in self.maps}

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
            elif not named_by_user and not stamp.has_photo_of(self._stamp(photo, path)):
                fault = "was made from another photo"
            else:
                continue
            raise UnshadeError(f"{photo}: its output {path} {fault}; choose another -o or add --overwrite")

    def is_up_to_date(self, photo: Path, outputs: dict[str, Path]) -> bool:
        return not self.overwrite and all(
            (stamp := _stamp_of(path)) and stamp.has_result_of(self._stamp(photo, path)) for path in outputs.values()
        )

    def make(self, photo: Path, outputs: dict[str, Path]) -> None:
        with _naming(photo), ThreadPoolExecutor(1) as reader:
            picture = reader.submit(read, photo)
            load(MODELS / f"{self.settings.model}.onnx", self.settings.device, CORES)  # meanwhile
            files = self._maps(photo, outputs, picture.result())
            del picture
            write(files)

    def make_all(self, photos: list[Path], report: Callable[[Path, Outcome], None]) -> None:
        """While one photo is de-lit, the next is read and the last is written. Reports come in order."""

        def start(photo: Path) -> tuple[dict[str, Path], Picture | None]:
            outputs = self.outputs(photo)
            self.check(photo, outputs)
            return outputs, None if self.is_up_to_date(photo, outputs) else read(photo)

        def finish(photo: Path, files: Files, outcome: Outcome) -> None:
            try:
                with _naming(photo):
                    write(files)
            except UnshadeError as error:
                outcome = error
            report(photo, outcome)

        with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(1) as writer:
            reading, writing = deque([reader.submit(start, photos[0])]), writer.submit(write, {})
            for photo, following in zip_longest(photos, photos[1:]):
                if following:
                    reading.append(reader.submit(start, following))
                try:
                    with _naming(photo):
                        outputs, picture = reading.popleft().result()
                        files = self._maps(photo, outputs, picture) if picture else {}
                    outcome: Outcome = list(files)
                except UnshadeError as error:
                    files, outcome = {}, error
                writing.result()
                writing = writer.submit(finish, photo, files, outcome)
                picture, files = None, {}  # so that they are freed once written
            writing.result()

    def _maps(self, photo: Path, outputs: dict[str, Path], picture: Picture) -> Files:
        stamps = {name: str(self._stamp(photo, path)) for name, path in outputs.items()}
        encodings = {name: encoding_for(path, picture, name) for name, path in outputs.items()}
        layers = separate(
            picture.pixels,
            picture.encoding,
            encodings.get("albedo", picture.encoding),
            model=self.settings.model,
            maps=list(outputs),
            strength=self.settings.strength,
            mask=self._mask_for(photo, picture),
            tileable=self.settings.tileable,
            device=self.settings.device,
            encodings=encodings,
        )
        pictures = {name: _as_picture(name, layers[name], encodings[name], picture) for name in outputs}
        return {path: (pictures[name], stamps[name]) for name, path in outputs.items()}

    def _plain_stem(self, photo: Path) -> str:
        return str((self.folder or photo.parent) / photo.stem).casefold()

    def _stamp(self, photo: Path, output: Path) -> Stamp:
        here, there = (Path(os.path.realpath(path.parent)) for path in (output, photo))
        # Relative, so that a project can move as a whole. On Windows there is no such way between two drives.
        way = Path(os.path.relpath(there, here)) if here.anchor == there.anchor else there
        return Stamp.of((way / photo.name).parts, version(photo), self._recipe)

    @cached_property
    def _recipe(self) -> tuple[object, ...]:
        settings = self.settings
        return (
            model_digest(settings.model),
            settings.strength,
            settings.tileable,
            settings.mask and version(settings.mask),
        )

    def _mask_for(self, photo: Path, picture: Picture) -> Pixels | None:
        if self.mask is None:
            return None
        (height, width), (mask_height, mask_width) = picture.pixels.shape[:2], self.mask.shape
        if (height, width) == (mask_height, mask_width):
            return self.mask
        if abs(mask_width * height - mask_height * width) > max(height, width):  # more than a pixel's rounding
            raise UnshadeError(
                f"{photo}: it is {width}×{height}, but the mask {self.settings.mask} is {mask_width}×{mask_height}; "
                "give the mask the photo's proportions"
            )
        scaled = pyvips.Image.new_from_array(self.mask).resize(
            width / mask_width, vscale=height / mask_height, kernel="linear"
        )
        return scaled.numpy().reshape(height, width)


@contextmanager
def _naming(photo: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise UnshadeError(f"{photo}: not enough memory; close other programs or scale it down") from None


def _as_picture(name: str, layer: Pixels, encoding: Encoding, photo: Picture) -> Picture:
    pixels = np.atleast_3d(layer)
    if name in DATA_MAPS:
        return Picture(pixels, encoding, exr.windows_of(photo), is_data=True)
    return replace(
        photo, pixels=pixels if name == "albedo" else pixels[..., : colour_channels(pixels)], encoding=encoding
    )


def _read_mask(path: Path) -> Pixels:
    """The shade of grey as stored, with no curve. Transparent counts as black."""
    picture = read(path)
    if picture.pixels.shape[2] == 1 and not picture.encoding.is_float:
        return picture.pixels[..., 0]
    shades = picture.encoding.plain.decode(picture.pixels)
    colours = colour_channels(shades)
    return shades[..., :colours].mean(axis=2) * shades[..., colours:].prod(axis=2)


def _header_if_image(path: Path) -> Header | None:
    try:
        return read_header(path)
    except UnshadeError:
        return None


def _stamp_of(path: Path) -> Stamp | None:
    header = _header_if_image(path)
    return header.stamp if header else None
