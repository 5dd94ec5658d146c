"""Turning the worker's files into images of the .blend. No pixel is decoded here."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from string import digits

import bpy
from bpy.types import Image

from ...errors import UnshadeError
from ...maps import MAPS
from ..packing import name_file
from ..properties import IDENTITY, map_of, mark
from .sources import Source, path_of

LONGEST_NAME = 59  # Blender allows 63 bytes, and adds ".001" to a name that is taken
COPY_NUMBER = re.compile(r"\.\d{3}$")


def stem_of(photo: Image) -> str:
    name = COPY_NUMBER.sub("", photo.name) if photo.filepath else photo.name
    stem = bpy.path.display_name_from_filepath(name) if photo.filepath else name
    return str(stem.replace("<UDIM>", "").replace("<UVTILE>", "").strip("._"))


def name_for(photo: Image, role: str) -> str:
    return f"{stem_of(photo).encode()[: LONGEST_NAME - len(role) - 1].decode(errors='ignore')}_{role}"


def new_frames_folder(sequence: Image, role: str) -> Path:
    """Blender cannot pack a sequence. Each run gets a new folder beside the frames, so an undo finds the last run's."""
    first = path_of(sequence)
    name = f"{first.stem.rstrip(digits).rstrip('._- ') or 'frames'}_{role}"
    folders = (first.with_name(name if number == 1 else f"{name}_{number}") for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    try:
        folder.mkdir()
    except OSError as error:
        raise UnshadeError(f"cannot make {folder} ({error.strerror}); copy the frames to a writable folder") from error
    return folder


def load(files: list[Path], photo: Image, source: Source, role: str) -> Image:
    """Blender reads colours the way it reads `photo`, and any other map as plain numbers."""
    image = bpy.data.images.load(str(files[0]))
    if MAPS[role].content == "colour":
        if source.colour_space:
            image.colorspace_settings.name = source.colour_space
        image.alpha_mode = source.alpha_mode
    else:
        image.colorspace_settings.is_data = True
    if photo.source == "SEQUENCE":
        image.source = "SEQUENCE"
        if photo.filepath.startswith("//") and not photo.library:
            image.filepath_raw = bpy.path.relpath(image.filepath)
        return image

    if photo.source == "TILED":
        image.source = "TILED"
        set_tiles(image, [int(file.stem.rpartition(".")[2]) for file in files])
    image.pack()
    name_file(image, name_for(photo, role), files[0].suffix)
    return image


def set_tiles(image: Image, numbers: list[int]) -> None:
    for number in numbers:
        if not image.tiles.get(number):
            image.tiles.new(number)
    for number in {tile.number for tile in image.tiles} - set(numbers):
        image.tiles.remove(image.tiles.get(number))


def adopt(
    image: Image,
    photo: Image,
    role: str,
    aspect: float = 0,
    to_photo: Sequence[float] = IDENTITY,
    corners: Sequence[float] | None = None,
) -> None:
    """Make `image` the photo's one map of this kind, wherever an earlier one was used."""
    name = name_for(photo, role)
    if earlier := map_of(photo, role):
        name = earlier.name
        earlier.user_remap(image)
        _retire(earlier)
    image.name = name
    mark(image, role, photo=photo, packed_size=_packed_size(image), aspect=aspect, to_photo=to_photo)
    image.unshade.corners = corners or [0] * 8


def drop_unused(photo: Image) -> None:
    """Remove the photo's maps that no node shows."""
    for role in MAPS:
        if role != "albedo" and (image := map_of(photo, role)) and not image.users:
            _retire(image)


def _retire(image: Image) -> None:
    if image.is_dirty or _packed_size(image) not in ("0", image.unshade.packed_size):  # the user retouched it
        image.name, image.unshade.role, image.use_fake_user = f"{image.name} (painted)", "painted", True
    else:
        bpy.data.images.remove(image)


def _packed_size(image: Image) -> str:
    """As text, because an IntProperty stops at 2 GB."""
    return str(sum(tile.packed_file.size for tile in image.packed_files))
