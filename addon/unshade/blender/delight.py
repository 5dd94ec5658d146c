"""The De-light button: `bpy.ops.unshade.delight()`."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import bpy
from bpy.props import BoolProperty
from bpy.types import ID, Context, Event, Image, Node, Operator

from ..errors import UnshadeError
from .chain import Chain
from .job import Job
from .stepping import SteppingOperator, Steps
from .targets import Target, active_targets, selected_targets
from .uids import find


@dataclass(frozen=True)
class Bookmark:
    """A target that can be found again after the user has edited, deleted or undone things."""

    photo_uid: int
    owner_uid: int | None
    node_name: str

    @classmethod
    def of(cls, target: Target) -> "Bookmark":
        if not target.node:
            return cls(target.photo.session_uid, None, "")
        tree = target.node.id_data
        owner = next((material for material in bpy.data.materials if material.node_tree == tree), tree)
        return cls(target.photo.session_uid, owner.session_uid, target.node.name)

    def node(self) -> Node | None:
        owner: ID = self.owner_uid and find((*bpy.data.materials, *bpy.data.node_groups), self.owner_uid)
        node = getattr(owner, "node_tree", owner).nodes.get(self.node_name) if owner else None
        image = getattr(node, "image", None)
        return node if image and (image.unshade.photo or image).session_uid == self.photo_uid else None


class _Delight(SteppingOperator):
    targets: Callable[[Context], Iterable[Target]]

    tileable: BoolProperty(name="Tileable", description="Keep a tiling texture seamless", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls: type[Operator], context: Context) -> bool:
        try:
            if SteppingOperator.running:
                raise UnshadeError("Unshade is at work; wait, or press Esc")
            cls.targets(context)
        except UnshadeError as reason:
            cls.poll_message_set(str(reason))
            return False
        return True

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return self.start(context)

    def steps(self, job: Job) -> Steps:
        bookmarks = [Bookmark.of(target) for target in dict.fromkeys(self.targets(bpy.context))]
        is_set = self.properties.is_property_set("tileable")
        tileable = self.tileable if is_set else bpy.context.scene.unshade.tileable
        photo_uids = list(dict.fromkeys(bookmark.photo_uid for bookmark in bookmarks))
        done = 0
        for result in (yield from job.run(photo_uids, tileable)):
            uses = [bookmark for bookmark in bookmarks if bookmark.photo_uid == result.photo.session_uid]
            nodes = [node for bookmark in uses if (node := bookmark.node())]
            is_loose = uses[0].owner_uid is None
            if nodes or is_loose:
                job.keep(result)
                result.albedo.use_fake_user |= is_loose  # or Blender would not save it
                for node in nodes:
                    _wire(node, result.albedo)
                _show_in_editor(result.photo, result.albedo)
                done += 1
        return done


class Delight(_Delight):
    """Remove the sunlight and shadows from this photo, and use the result in its place"""

    bl_idname = "unshade.delight"
    bl_label = "De-light"
    targets = staticmethod(active_targets)


class DelightSelected(_Delight):
    """De-light the Base Color photos of all selected objects, each photo once"""

    bl_idname = "unshade.delight_selected"
    bl_label = "De-light Selected Objects"
    targets = staticmethod(selected_targets)


def _wire(node: Node, albedo: Image) -> None:
    if node.image != albedo:  # an albedo node whose photo node was deleted has its new image already
        (Chain.around(node) or Chain.create(node, albedo)).show(albedo)


def _show_in_editor(photo: Image, albedo: Image) -> None:
    space = bpy.context.space_data
    if space and space.type == "IMAGE_EDITOR" and space.image == photo:
        space.image = albedo
