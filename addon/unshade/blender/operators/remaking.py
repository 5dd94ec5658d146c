"""What the operators that de-light have in common: their arguments, and putting the maps in place."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty
from bpy.types import Image

from ..client import previews
from ..client.delighting import delight
from ..client.job import Job
from ..client.recipe import CHOICES, Recipe
from ..client.results import drop_unused
from ..nodes import wiring
from ..nodes.photo_nodes import PhotoNodes
from ..properties import OptionProperties
from ..worker.protocol import Outcome
from . import placement
from .bookmarks import Bookmark, nodes_of
from .mask_carrying import carry_masks_over
from .modal import SteppingOperator

EACH_CLICK = ("model", "whole_material", "tileable")
"""These follow the panel at each click. The other choices stay with a photo once it has maps."""


class WithRecipe(OptionProperties, SteppingOperator):
    corners: FloatVectorProperty(
        name="Corners",
        description="x and y of four points, in the photo's pixels, clockwise from the top left; all 0 for none",
        size=8,
        options={"SKIP_SAVE", "HIDDEN"},
    )
    auto_corners: BoolProperty(
        name="Straighten",
        description="Find the plane from the photo's lines, and show it face on",
        options={"SKIP_SAVE"},
    )

    def recipe(self, earlier: Recipe | None = None) -> Recipe:
        panel = {name: getattr(bpy.context.scene.unshade, name) for name in (EACH_CLICK if earlier else CHOICES)}
        return replace(earlier or Recipe(), **panel | self.arguments())

    def arguments(self) -> dict[str, Any]:
        """Those that were given, as fields of a recipe."""
        given = {name: getattr(self, name) for name in CHOICES if self.properties.is_property_set(name)}
        if self.auto_corners:
            return given | {"corners": "auto"}
        if self.properties.is_property_set("corners"):
            return given | {"corners": tuple(self.corners) if any(self.corners) else None}
        return given


def remake(
    job: Job, bookmarks: list[Bookmark], recipes: dict[int, Recipe], adds_maps: bool = True
) -> Generator[None, None, tuple[int, list[str]]]:
    """Make the photos' maps and wire them. Returns how many were done, and what the materials had of their own."""
    done, kept = 0, []
    for result in (yield from delight(job, recipes, partial(_show_preview, bookmarks))):
        photo, images = result.photo, result.images
        nodes = nodes_of(bookmarks, photo)
        is_loose = any(each.photo_uid == result.photo_uid and each.owner_uid is None for each in bookmarks)
        if nodes or is_loose:
            carry_masks_over(photo, result.outcome)
            result.keep()
            images["albedo"].use_fake_user |= is_loose  # or Blender would not save it
            placement.fit_planes(photo, result.outcome)
            for node in nodes:
                kept += wiring.wire(node, images, adds_maps)
            wiring.update_others(nodes, images)
            _show_in_editor(photo, images["albedo"])
            drop_unused(photo)
            done += 1
    return done, list(dict.fromkeys(kept))


def _show_preview(bookmarks: list[Bookmark], photo: Image, coarse: Outcome, load: Callable[[str], Image]) -> None:
    for node in nodes_of(bookmarks, photo):
        nodes = PhotoNodes.around(node)
        for role in coarse.files if nodes else ["albedo"]:
            texture = nodes.texture(role) if nodes else node
            if texture and texture.image and (not nodes or texture.image.unshade.role == role):
                previews.cover_image(texture, load(role))


def _show_in_editor(photo: Image, albedo: Image) -> None:
    space = bpy.context.space_data
    if space and space.type == "IMAGE_EDITOR" and space.image == photo:
        space.image = albedo
