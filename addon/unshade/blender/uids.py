"""An undo invalidates every Python reference to Blender's data. A session UID survives that, and renaming too."""

from collections.abc import Iterable

import bpy
from bpy.types import ID


def find(collection: Iterable[ID], uid: int) -> ID | None:
    return next((block for block in collection if block.session_uid == uid), None)


def remove_image(uid: int) -> None:
    if image := find(bpy.data.images, uid):
        bpy.data.images.remove(image)
