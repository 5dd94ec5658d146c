"""Finding a photo's node again after the user has edited, deleted or undone things."""

from dataclasses import dataclass

import bpy
from bpy.types import ID, Image, Node

from ..nodes.targets import Target
from ..uids import find


@dataclass(frozen=True)
class Bookmark:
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


def nodes_of(bookmarks: list[Bookmark], photo: Image) -> list[Node]:
    return [node for each in bookmarks if each.photo_uid == photo.session_uid and (node := each.node())]
