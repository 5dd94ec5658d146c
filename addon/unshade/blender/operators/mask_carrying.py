"""Keeping a painted mask on the same stones when the maps are cut anew."""

import bpy
import numpy as np
from bpy.types import Image

from ...material.perspective import UNIT_SQUARE, project
from ..packing import pack_pixels
from ..properties import map_of, mark
from ..worker.protocol import Outcome


def carry_masks_over(photo: Image, outcome: Outcome) -> None:
    """Call it while the photo still has its earlier maps. What they did not show is de-lit."""
    if photo.source in ("TILED", "SEQUENCE") or not (albedo := map_of(photo, "albedo")):
        return
    for mask in [image for image in bpy.data.images if image.unshade.role == "mask" and image.unshade.photo == photo]:
        if mask.users and not mask.library and min(mask.size):
            _carry(mask, albedo, outcome)


def _carry(mask: Image, albedo: Image, outcome: Outcome) -> None:
    size = np.array(mask.size)
    old = np.reshape(albedo.unshade.to_photo, (3, 3)) * [*(albedo.size / size), 1]
    new = np.reshape(outcome.to_photo, (3, 3)) * [*([outcome.width, outcome.height] / size), 1]
    to_old = np.linalg.inv(old) @ new
    if np.allclose(project(to_old, UNIT_SQUARE * size), UNIT_SQUARE * size, atol=0.25):  # only the resolution changed
        return
    places = np.floor(project(to_old, np.indices(mask.size[:]).T + 0.5))
    is_inside = ((places >= 0) & (places < size)).all(2)
    before, after = np.ones((2, *size[::-1], 4), np.float32)
    mask.pixels.foreach_get(before.ravel())
    columns, rows = places[is_inside].astype(int).T
    after[::-1][is_inside] = before[::-1][rows, columns]

    # A new image, because an undo does not bring back the pixels of one that was changed.
    name, mask.name, mask.unshade.role = mask.name, f"{mask.name} (earlier)", "painted"
    carried = bpy.data.images.new(name, *size, is_data=True)
    carried.pixels.foreach_set(after.ravel())
    pack_pixels(carried)
    mark(carried, "mask", photo=albedo.unshade.photo)
    mask.user_remap(carried)
