"""Keeping Unshade's images in the .blend, and out of each other's way when they are unpacked."""

import re
from pathlib import Path
from secrets import token_hex

import bpy
from bpy.types import Image

UNIQUE_FILE = re.compile(r"-[0-9a-f]{8}\.")


@bpy.app.handlers.persistent
def keep_brush_strokes(_path: str) -> None:
    """Saving a .blend leaves out what was painted since an image was last packed."""
    for image in bpy.data.images:
        if image.unshade.format and image.is_dirty and (image.packed_file or not image.filepath):
            pack_pixels(image)


@bpy.app.handlers.persistent
def rename_older_files(_path: str) -> None:
    """Up to format 2, the maps of photos with one name all unpacked to one file."""
    for image in bpy.data.images:
        is_older = 0 < image.unshade.format < 3 and not UNIQUE_FILE.search(image.filepath)
        if is_older and image.packed_file and not image.library:
            name_file(image, image.name, Path(image.filepath).suffix or ".png")


def pack_pixels(image: Image) -> None:
    image.pack()
    name_file(image, image.name, ".exr" if image.is_float else ".png")


def name_file(image: Image, name: str, suffix: str) -> None:
    """Where the packed pixels go if the user unpacks them.

    Unpack Resources prefers a file that is there already, so no other pixels, earlier or later, may get this name.
    """
    tile = ".<UDIM>" if image.source == "TILED" else ""
    image.filepath_raw = f"//textures/{bpy.path.clean_name(name)}-{token_hex(4)}{tile}{suffix}"
    for packed in image.packed_files:
        packed.filepath = image.filepath_raw.replace("<UDIM>", str(packed.tile_number))
