"""From photos on disk to maps on disk: reading, de-lighting and writing, side by side."""

from collections import deque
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
from .fingerprints import model_digest, version
from .maps import DATA_MAPS
from .network import MODELS, load
from .outputs import Outputs
from .parallel import CORES
from .picture import Picture
from .reading import read
from .writing import Files, encoding_for, write

Outcome: TypeAlias = list[Path] | UnshadeError
"""The files that were written for a photo, which are none if it was up to date; or why it failed."""


@dataclass(frozen=True)
class Settings:
    model: str
    strength: float
    tileable: bool
    mask: Path | None
    device: str


class Batch(Outputs):
    """The photos of one command."""

    def __init__(
        self, photos: list[Path], folder: Path | None, maps: list[str], settings: Settings, overwrite: bool
    ) -> None:
        super().__init__(photos, folder, maps, overwrite)
        self.settings = settings
        self.mask = _read_mask(settings.mask) if settings.mask else None
        self.protect(settings.mask)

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
