"""The De-light button: `bpy.ops.unshade.delight()`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import ClassVar

import bpy
from bpy.types import ID, Context, Image, Node, Operator

from ..client.delighting import Result, Settings, delight
from ..client.job import Job
from ..client.results import drop_unused
from ..nodes import material
from ..nodes.photo_nodes import Chain
from ..nodes.targets import Target, active_chain, active_targets, selected_targets
from ..properties import MAPS, MATERIAL_MAPS, Options
from ..uids import find
from .modal import SteppingOperator, Steps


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
        owner = next((each for each in bpy.data.materials if each.node_tree == tree), tree)
        return cls(target.photo.session_uid, owner.session_uid, target.node.name)

    def node(self) -> Node | None:
        owner: ID = self.owner_uid and find((*bpy.data.materials, *bpy.data.node_groups), self.owner_uid)
        node = getattr(owner, "node_tree", owner).nodes.get(self.node_name) if owner else None
        image = getattr(node, "image", None)
        return node if image and (image.unshade.photo or image).session_uid == self.photo_uid else None


class WithSettings(Options, SteppingOperator):
    def settings(self) -> Settings:
        """The arguments that were given, and the panel's choices for the rest."""
        given, panel = self.properties.is_property_set, bpy.context.scene.unshade
        return Settings(*(getattr(self if given(field.name) else panel, field.name) for field in fields(Settings)))


class _Delight(WithSettings):
    targets: Callable[[Context], Iterable[Target]]

    @classmethod
    def require(cls, context: Context) -> None:
        cls.targets(context)

    def steps(self, job: Job) -> Steps:
        bookmarks = [Bookmark.of(target) for target in dict.fromkeys(self.targets(bpy.context))]
        photo_uids = list(dict.fromkeys(bookmark.photo_uid for bookmark in bookmarks))
        done, kept = 0, []
        for result in (yield from delight(job, photo_uids, self.settings())):
            uses = [bookmark for bookmark in bookmarks if bookmark.photo_uid == result.photo.session_uid]
            nodes = [node for bookmark in uses if (node := bookmark.node())]
            is_loose = uses[0].owner_uid is None
            if nodes or is_loose:
                result.keep()
                result.images["albedo"].use_fake_user |= is_loose  # or Blender would not save it
                for node in nodes:
                    kept += wire(node, result)
                _show_in_editor(result.photo, result.images["albedo"])
                drop_unused(result.photo)
                done += 1
        own = f"; kept your own {' and '.join(dict.fromkeys(kept))}" if kept else ""
        return f"De-lit {done} photo{'s' if done > 1 else ''}{own}" if done else ""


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


class RemoveMaps(Operator):
    """Take Unshade's roughness, normal and displacement out of this material, and keep the albedo"""

    bl_idname = "unshade.remove_maps"
    bl_label = "Remove Maps"
    bl_options: ClassVar[set[str]] = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The material has no maps from Unshade")
        return bool((chain := active_chain(context)) and any(map(chain.twin, MATERIAL_MAPS)))

    def execute(self, context: Context) -> set[str]:
        chain = active_chain(context)
        assert chain
        chain.remove_maps(MATERIAL_MAPS)
        drop_unused(chain.photo.image)
        return {"FINISHED"}


def wire(node: Node, result: Result) -> list[str]:
    """Put `result` in the place of the photo's `node`. Returns what the material had of its own."""
    chain = Chain.around(node)
    if not chain and node.image.unshade.role in MAPS:  # the photo's node was deleted; this one has its new image
        return []
    chain = chain or Chain.create(node, result.images["albedo"])
    chain.show(result.images)
    if "shading" in result.images:  # what the other model made belongs to the albedo that has just been replaced
        chain.remove_maps(MATERIAL_MAPS)
        chain.add_layers(result.images)
    else:
        chain.remove_layers()
        chain.remove_stale_maps()
    return material.wire(chain, result.images, result.outcome) if "normal" in result.images else []


def _show_in_editor(photo: Image, albedo: Image) -> None:
    space = bpy.context.space_data
    if space and space.type == "IMAGE_EDITOR" and space.image == photo:
        space.image = albedo
