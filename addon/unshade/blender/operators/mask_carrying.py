"""Keeping a mask on the same stones when the maps are cut anew."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Image, Node, NodeSocket

from ...maps import MAPS
from ...material.perspective import UNIT_SQUARE, project
from ..client.results import name_for
from ..nodes.appearance import coordinates
from ..nodes.photo_nodes import all_in
from ..packing import pack_pixels
from ..properties import map_of, mark
from ..worker.protocol import Outcome

BAND = 256  # rows, so that a large mask takes little more memory than its pixels


def carry_masks_over(photo: Image, outcome: Outcome) -> None:
    """Call it while the photo still has its earlier maps. What they did not show is de-lit."""
    if photo.source in ("TILED", "SEQUENCE") or not (albedo := map_of(photo, "albedo")):
        return
    own = [image for image in bpy.data.images if image.unshade.role == "mask" and image.unshade.photo == photo]
    own = [mask for mask in own if mask.users and not mask.library]
    picked = {node: node.image for node in _mask_nodes(photo) if node.image not in own}
    for mask in own:
        if carried := _carried(mask, albedo, outcome):
            name, mask.name, mask.unshade.role = mask.name, f"{mask.name} (earlier)", "painted"
            carried.name = name
            pack_pixels(carried)
            mask.user_remap(carried)
    for mask in dict.fromkeys(picked.values()):  # the user's, which may serve elsewhere too
        if carried := _carried(mask, albedo, outcome):
            pack_pixels(carried)
            for node in (node for node, image in picked.items() if image == mask):
                node.image = carried
            if not mask.users and not mask.library:
                mask.use_fake_user = True  # or Blender would drop it on saving


def _mask_nodes(photo: Image) -> Iterator[Node]:
    """Those that lie as the albedo does. The photo's own maps are cut anew anyway."""
    trees = (material.node_tree for material in bpy.data.materials if material.node_tree)
    for nodes in (nodes for tree in trees for nodes in all_in(tree)):
        if nodes.photo_image == photo and nodes.blend and not nodes.tree.library:
            for node in _textures_before(nodes.blend.inputs["Mask"]):
                is_map = node.image.unshade.photo == photo and node.image.unshade.role in MAPS
                is_still = node.image.source in ("FILE", "GENERATED")
                if is_still and not is_map and node != nodes.photo and coordinates(node) == coordinates(nodes.albedo):
                    yield node


def _textures_before(socket: NodeSocket) -> list[Node]:
    found = [link.from_node for link in socket.links]
    for node in found:
        if node.type != "TEX_IMAGE":
            found += {link.from_node for each in node.inputs for link in each.links} - set(found)
    return [node for node in found if node.type == "TEX_IMAGE" and node.image]


def _carried(mask: Image, albedo: Image, outcome: Outcome) -> Image | None:
    """None if nothing moves. A new image, because an undo does not bring back the pixels of one that was changed."""
    if not (size := np.array(mask.size)).all():
        return None
    old = np.reshape(albedo.unshade.to_photo, (3, 3)) * [*(albedo.size / size), 1]
    new = np.reshape(outcome.to_photo, (3, 3)) * [*([outcome.width, outcome.height] / size), 1]
    to_old = np.linalg.inv(old) @ new
    if np.allclose(project(to_old, UNIT_SQUARE * size), UNIT_SQUARE * size, atol=0.25):  # only the resolution changed
        return None
    before, after = np.ones((2, *size[::-1], 4), np.float32)
    mask.pixels.foreach_get(before.ravel())
    for top in range(0, len(after), BAND):
        band = after[::-1][top : top + BAND]
        places = np.floor(project(to_old, np.indices(band.shape[1::-1]).T + np.array([0.5, top + 0.5])))
        is_inside = ((places >= 0) & (places < size)).all(2)
        columns, rows = places[is_inside].astype(int).T
        band[is_inside] = before[::-1][rows, columns]

    photo, space = albedo.unshade.photo, mask.colorspace_settings
    layout = {"alpha": bool(after[..., 3].min() < 1), "float_buffer": mask.is_float, "is_data": space.is_data}
    carried = bpy.data.images.new(name_for(photo, "mask"), *size, **layout)
    if not mask.is_float:  # Blender has converted floats, and gives bytes as they are stored
        carried.colorspace_settings.name, carried.alpha_mode = space.name, mask.alpha_mode
    carried.pixels.foreach_set(after.ravel())
    mark(carried, "mask", photo=photo)
    return carried
