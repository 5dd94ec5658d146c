"""Handing a photo to the worker.

Blender would freeze while it decoded a file, so the worker reads files itself. Pixels that exist only in memory
are written out a slice at a time: each `yield` lets the interface run.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Library

from ...errors import UnshadeError
from ..uids import find
from ..worker.protocol import Reading

SLICE_BYTES = 1 << 24
BLENDER_DECODES = {".bw", ".cin", ".dds", ".dpx", ".j2c", ".jp2", ".psd", ".rgb", ".rgba", ".sgi"}
"""Formats that the worker cannot read."""
TIFF = (".tif", ".tiff")
FRAME_NUMBER = re.compile(r"(.*?)\d+(\D*)")
GREY_RAMP = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + bytes([128, 128, 128, 127, 128, 128, 128, 128])
"""A picture of two pixels, 0.25 and 0.5."""


@dataclass(frozen=True)
class Source:
    files: dict[str, Path]
    """By the result's name: a frame's own, or one that ends in the number of a UDIM tile."""
    colour_space: str
    """Empty if Blender has yet to pick its default for the file, as it then does for the result."""
    alpha_mode: str

    def for_worker(self, upright: bool = False) -> dict[str, Any]:
        """The worker's arguments `files` and `reading`, the second of which holds a `Reading`'s fields."""
        linear = is_linear(self.colour_space) if self.colour_space else None
        return {"files": self.files, "reading": asdict(Reading(linear, self.alpha_mode, upright))}


def path_of(image: Image) -> Path:
    return absolute(image.filepath, image.library)


def absolute(path: str, library: Library | None = None) -> Path:
    """The worker has a current folder of its own, and so has Blender's file reading on Windows."""
    return Path(bpy.path.abspath(path, library=library)).absolute()


def export(image: Image, folder: Path) -> Generator[None, None, Source]:
    """The files that hold `image` as Blender shows it now, written into `folder` where none exist.

    An undo can free `image` at any `yield`, so it is never used after one without being looked up again.
    """
    colour_space, alpha_mode = image.colorspace_settings.name, image.alpha_mode
    unsaved = image.is_dirty or not (image.filepath or image.packed_file) or image.source == "GENERATED"
    if image.source in ("MOVIE", "VIEWER"):
        raise UnshadeError("it is a movie or a render; save it as images first")
    if image.source == "SEQUENCE":
        files = _frames(image)
    elif image.source == "TILED" and unsaved:
        files = _save_tiles(image, folder)
    elif unsaved or path_of(image).suffix.lower() in BLENDER_DECODES:
        return (yield from _export_pixels(image, folder / "pixels.npy"))
    elif image.packed_file:
        files = yield from _unpack(image, folder)
    elif image.source == "TILED":
        files = {tile_name(tile.number): _existing(_tile_path(image, tile.number)) for tile in image.tiles}
    else:
        files = {tile_name(1001): _existing(path_of(image))}
    if alpha_mode == "PREMUL" and all(file.suffix.lower() in TIFF for file in files.values()):
        alpha_mode = "STRAIGHT"  # Blender calls any 16-bit TIFF premultiplied, but the file itself says what it is
    return Source(files, colour_space, alpha_mode)


def is_linear(colour_space: str) -> bool:
    """Whether twice the value is twice the light. OCIO configs share no names, so this asks Blender to convert."""
    ramp = bpy.data.images.new("Unshade ramp", 2, 1)
    try:
        ramp.pack(data=GREY_RAMP, data_len=len(GREY_RAMP))
        ramp.source = "FILE"
        ramp.colorspace_settings.name = colour_space
        return bool(np.isclose(ramp.pixels[5], 2 * ramp.pixels[1], rtol=0.02))
    finally:
        bpy.data.images.remove(ramp)


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise UnshadeError(f"{path} is missing; find it with File > External Data > Find Missing Files")
    return path


def tile_name(number: int) -> str:
    return f"tile.{number}"


def _tile_path(image: Image, number: int) -> Path:
    path = path_of(image)
    v, u = divmod(number - 1001, 10)
    return path.with_name(path.name.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{u + 1}_v{v + 1}"))


def _frames(image: Image) -> dict[str, Path]:
    if image.is_dirty:
        raise UnshadeError("a frame has unsaved paint; use Image > Save Sequence first")
    first = path_of(image)
    frames = []
    if (parts := FRAME_NUMBER.fullmatch(first.stem)) and first.parent.is_dir():
        pattern = re.compile(rf"{re.escape(parts[1])}\d+{re.escape(parts[2] + first.suffix)}")
        frames = sorted(path for path in first.parent.iterdir() if pattern.fullmatch(path.name))
    return {frame.stem: frame for frame in frames or [_existing(first)]}


def _save_tiles(image: Image, folder: Path) -> dict[str, Path]:
    """`pixels` holds the first tile only, so Blender has to save these itself."""
    filepath = image.filepath_raw
    try:
        with bpy.context.temp_override(edit_image=image):
            bpy.ops.image.save_as(filepath=str(folder / "tile.<UDIM>.png"), copy=True, save_as_render=False)
    except RuntimeError as error:
        raise UnshadeError("its tiles could not be read; fill or remove the empty ones") from error
    finally:
        image.filepath_raw = filepath  # saving a copy of tiles repoints the image all the same
    return {path.stem: path for path in sorted(folder.iterdir())}


def _unpack(image: Image, folder: Path) -> Generator[None, None, dict[str, Path]]:
    suffix = path_of(image).suffix
    contents = {tile_name(packed.tile_number): packed.packed_file.data for packed in image.packed_files}
    files = {name: folder / f"{name}{suffix}" for name in contents}
    for name, content in contents.items():
        with files[name].open("wb") as file:
            for start in range(0, len(content), SLICE_BYTES):
                yield
                file.write(memoryview(content)[start : start + SLICE_BYTES])
    return files


def _export_pixels(image: Image, path: Path) -> Generator[None, None, Source]:
    if not image.has_data and image.source == "FILE" and not image.packed_file:
        _existing(path_of(image))
    width, height = image.size
    if not width:
        raise UnshadeError("Blender cannot read it; replace the file")
    settings, is_float = image.colorspace_settings, image.is_float
    colour_space, alpha_mode = settings.name, image.alpha_mode
    if is_float and not settings.is_data:  # Blender has converted and premultiplied these
        colour_space = _working_space()
        alpha_mode = "PREMUL" if alpha_mode == "STRAIGHT" else alpha_mode
    pixels = np.empty((height, width, image.channels), np.float32)
    uid, values, step = image.session_uid, pixels.reshape(-1), SLICE_BYTES // pixels.itemsize
    for start in range(0, values.size, step):  # the copy cannot be split, but most of its cost is fresh memory
        values[start : start + step] = 0
        yield
    image = find(bpy.data.images, uid)
    if not image or (*image.size, image.is_float) != (width, height, is_float):
        raise UnshadeError("it was changed while it was being read; try again")
    image.pixels.foreach_get(values)
    yield from _save_array(pixels[::-1], np.dtype(np.float32 if is_float else np.uint8), path)
    return Source({tile_name(1001): path}, colour_space, alpha_mode)


def _save_array(pixels: np.ndarray, dtype: np.dtype, path: Path) -> Iterator[None]:
    rows = max(1, SLICE_BYTES // pixels[0].nbytes)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": pixels.shape})
        for top in range(0, len(pixels), rows):
            yield
            band = pixels[top : top + rows]
            file.write(np.ascontiguousarray(band if dtype.kind == "f" else band * 255 + 0.5, dtype).data)


def _working_space() -> str:
    if bpy.app.version >= (5, 0):  # from here on each file chooses its own
        return "scene_linear"
    blank = bpy.data.images.new("Unshade blank", 1, 1, float_buffer=True)
    name: str = blank.colorspace_settings.name
    bpy.data.images.remove(blank)
    return name
