"""What Unshade keeps in a .blend file, beside ordinary images and nodes."""

# Blender declares a property with a call in an annotation.
# mypy: disable-error-code="valid-type"

from collections.abc import Callable

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Image, Node, PropertyGroup

from ..errors import UnshadeError

FORMAT = 2
"""The version of the records below. 2 added roles and options to 1. A record with 0 has never been written."""

RELIEF_MAPS = ("normal", "height")
MATERIAL_MAPS = ("roughness", *RELIEF_MAPS)
LAYER_MAPS = ("shading", "shadow")
MAPS = ("albedo", *MATERIAL_MAPS, *LAYER_MAPS)


def _calling(method: str) -> Callable[["NodeRecord", Context], None]:
    """An update function that calls this method of the node's chain."""

    def update(record: "NodeRecord", _context: Context) -> None:
        from .nodes.photo_nodes import Chain

        node = next(node for node in record.id_data.nodes if getattr(node, "unshade", None) == record)
        if chain := Chain.around(node):
            getattr(chain, method)()

    return update


def _option_changed(options: "Options", _context: Context) -> None:
    if isinstance(options, SceneRecord):
        options.format = FORMAT


class ImageRecord(PropertyGroup):
    format: IntProperty()
    role: StringProperty(description='"mask", or the name of a map, such as "albedo"')
    packed_size: StringProperty(description="As made. Blender compresses when it packs, so a saved retouch changes it")

    # A custom property, because Blender 5.0 leaves an image's PointerProperty dangling when its target is deleted.
    @property
    def photo(self) -> Image | None:
        """The image that this one was made for."""
        return self.id_data.get("unshade_photo")

    @photo.setter
    def photo(self, image: Image) -> None:
        self.id_data["unshade_photo"] = image


class NodeRecord(PropertyGroup):
    format: IntProperty()
    role: StringProperty(description='"photo", "mask", or the name of a map, such as "albedo"')
    key: StringProperty(description="Shared by the nodes of one photo, so that they can be renamed")
    muted: StringProperty(description="Of a map, during Show Original: a line for each input that the user had muted")
    strength: FloatProperty(
        name="Strength",
        description="How much of the light to remove",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=_calling("update_blend"),
    )
    show_photo: BoolProperty(
        name="Show Original",
        description="Compare with the photo. This affects renders too",
        options=set(),
        update=_calling("update_comparison"),
    )


class Options:
    """The panel's choices, which are each operator's arguments too. They apply the next time that one runs."""

    model: EnumProperty(
        name="Model",
        items=[
            ("surface", "Surface", "A texture, seen face on: a wall, the ground, bark"),
            ("scene", "Scene", "A street photo. Its shading and shadows arrive as layers with sliders"),
        ],
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    whole_material: BoolProperty(
        name="Whole Material",
        description="Also make roughness, normal and displacement, where the material has none of its own",
        default=True,
        options={"SKIP_SAVE"},
        update=_option_changed,
    )
    tileable: BoolProperty(
        name="Tileable",
        description="Keep a tiling texture seamless. Applies the next time you de-light",
        options={"SKIP_SAVE"},
        update=_option_changed,
    )


class SceneRecord(Options, PropertyGroup):
    format: IntProperty(description="Written with the first option that differs from its default")


def mark(owner: Image | Node, role: str, **fields: object) -> None:
    for name, value in {"format": FORMAT, "role": role, **fields}.items():
        setattr(owner.unshade, name, value)


def check_format(owner: Image | Node) -> None:
    if owner.unshade.format > FORMAT:
        raise UnshadeError(f"{owner.name} was made by a newer Unshade; update the add-on")


def photo_behind(image: Image) -> Image:
    """The photo that `image` was made for, else `image` itself. Starting there, nothing is de-lit twice."""
    check_format(image)
    if image.unshade.format and not image.unshade.photo:
        raise UnshadeError(f"the photo behind {image.name} was deleted; open it again and de-light that")
    return image.unshade.photo or image


def map_of(photo: Image, role: str) -> Image | None:
    local = (image for image in bpy.data.images if not image.library)
    return next((image for image in local if image.unshade.photo == photo and image.unshade.role == role), None)


@bpy.app.handlers.persistent
def keep_brush_strokes(_path: str) -> None:
    """Saving a .blend leaves out what was painted since an image was last packed."""
    for image in bpy.data.images:
        if image.unshade.format and image.is_dirty and (image.packed_file or not image.filepath):
            image.pack()
