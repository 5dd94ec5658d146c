"""An undo invalidates every Python reference to Blender's data. A session UID survives that, and renaming too."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Object


def find(collection: Iterable[ID], uid: int) -> ID | None:
    return next((block for block in collection if block.session_uid == uid), None)


def find_objects(uids: Iterable[int]) -> list[Object]:
    found = {item.session_uid: item for item in bpy.data.objects}
    return [found[uid] for uid in uids if uid in found]


def remove_image(uid: int) -> None:
    if image := find(bpy.data.images, uid):
        bpy.data.images.remove(image)
